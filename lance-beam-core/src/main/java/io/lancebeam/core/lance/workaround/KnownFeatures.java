package io.lancebeam.core.lance.workaround;

import com.google.common.collect.ImmutableSet;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState.Index;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * The one list of what we know in a manifest, and what a job may do to a table that has anything
 * else. Users' tables are written by a newer Lance than the one that we are built on, so the list
 * names what is understood, never what is feared.
 */
public final class KnownFeatures {
  /** Deletion files, stable row ids, format 2, config, base paths, and no transaction files. */
  private static final long FLAGS = 0b111111;

  static final long STABLE_ROW_IDS = 1 << 1;
  static final long NO_TRANSACTION_FILE = 1 << 5;

  /** A writer flag of Lance 15: the table has stable row ids, yet an index holds addresses. */
  static final long ADDRESS_INDEXES = 1 << 18;

  /** The fields of each message that Lance 7 writes again. Others are copied, or refused. */
  static final IntPredicate MANIFEST_FIELD =
      number -> number <= 21 || number == Table.NEW_TRANSACTION_SECTION;

  static final IntPredicate SCHEMA_FIELD = number -> number <= 15;
  static final IntPredicate DATA_FILE_FIELD = number -> number <= 7;
  private static final int LAST_FRAGMENT_FIELD = 10;

  /**
   * Maps the rows of compacted fragments to their new places, for indexes that were not remapped.
   */
  static final String FRAGMENT_REUSE_INDEX = "__lance_frag_reuse";

  private static final String WRITE_AHEAD_LOG_INDEX = "__lance_mem_wal";

  /**
   * A kind of index.
   *
   * @param lastWithRowIds its last format that holds row ids; the later ones hold addresses
   * @param last its last format that we know
   */
  private record Kind(String name, int lastWithRowIds, int last) {}

  /** By the type of their details, in lower case. */
  private static final Map<String, Kind> INDEXES =
      Map.ofEntries(
          Map.entry("btreeindexdetails", new Kind("BTREE", 0, 1)),
          Map.entry("bitmapindexdetails", new Kind("BITMAP", 0, 1)),
          Map.entry("labellistindexdetails", new Kind("LABEL_LIST", 1, 2)),
          Map.entry("ngramindexdetails", new Kind("NGRAM", 0, 1)),
          Map.entry("rtreeindexdetails", new Kind("RTREE", 0, 1)),
          Map.entry("jsonindexdetails", new Kind("JSON", 0, 1)),
          Map.entry("minhashlshindexdetails", new Kind("MINHASH_LSH", 0, 1)),
          Map.entry("zonemapindexdetails", new Kind("ZONEMAP", -1, 1)),
          Map.entry("bloomfilterindexdetails", new Kind("BLOOM_FILTER", -1, 0)),
          Map.entry("fmindexdetails", new Kind("FM", -1, 10)),
          Map.entry("invertedindexdetails", new Kind("INVERTED", 3, 3)),
          Map.entry("vectorindexdetails", new Kind("VECTOR", 2, 2)));

  /** The compression of a vector index, by the field of its details that describes it. */
  private static final Map<Integer, String> COMPRESSIONS =
      Map.of(4, "PQ", 5, "SQ", 6, "RQ", 8, "FLAT");

  /** The tokenizers that Lance 7 has without a language model on disk. */
  public static final List<String> TOKENIZERS = List.of("simple", "whitespace", "raw", "ngram");

  private static final Set<Access> WRITING =
      EnumSet.of(Access.ADD_FILES, Access.MOVE_ROWS, Access.DELETE_FILES);

  private KnownFeatures() {}

  /** For each kind of access that a version does not allow, a sentence on why, and what to do. */
  public static Map<Access, String> forbidden(Snapshot snapshot) {
    return forbidden(Manifests.read(snapshot));
  }

  static Map<Access, String> forbidden(ProtoMessage manifest) {
    Map<Access, String> reasons = new EnumMap<>(Access.class);
    String version = "Version " + manifest.number(Table.VERSION);
    BiConsumer<Set<Access>, String> forbid =
        (kinds, feature) ->
            kinds.forEach(
                access ->
                    reasons.putIfAbsent(
                        access,
                        "%s uses features of a newer Lance (%s), which this release does not know. Use a newer release of lance-beam."
                            .formatted(version, feature)));
    List<IndexSegment> segments = IndexSegment.of(manifest);
    long readerFlags = manifest.number(Table.READER_FLAGS) & ~FLAGS;
    if (readerFlags != 0) {
      forbid.accept(
          EnumSet.allOf(Access.class),
          "reader feature flags " + Long.toUnsignedString(readerFlags));
    }
    // If we see no index with addresses, the flag is about one that we would take to hold row ids.
    long writerFlags =
        manifest.number(Table.WRITER_FLAGS)
            & ~FLAGS
            & ~(mayHoldAddresses(segments) ? ADDRESS_INDEXES : 0);
    if (writerFlags != 0) {
      forbid.accept(WRITING, "writer feature flags " + Long.toUnsignedString(writerFlags));
    }
    for (IndexSegment segment : segments) {
      if (segment.name().equals(WRITE_AHEAD_LOG_INDEX)) {
        // The log is not part of any version, so it may hold rows at any time.
        String reason =
            version
                + " has a write-ahead log (MemWAL), whose rows lance-beam cannot see. Merge the log into the table and turn it off, or copy the rows to a new table with Lance.";
        Stream.of(Access.values()).forEach(access -> reasons.putIfAbsent(access, reason));
      } else if (segment.isSystem() && !segment.name().equals(FRAGMENT_REUSE_INDEX)) {
        // It may hold addresses, or name files.
        forbid.accept(
            EnumSet.of(Access.MOVE_ROWS, Access.DELETE_FILES),
            "the system index " + Errors.quote(segment.name()));
      }
    }
    if (hasUnknownFields(manifest, MANIFEST_FIELD)) {
      // Such a field is copied, unless it may be the offset of a section, which would move.
      forbid.accept(
          hasUnknownSection(manifest) ? WRITING : Set.of(Access.DELETE_FILES),
          "a field of the manifest");
    }
    if (manifest.all(Table.FRAGMENTS).stream()
        .anyMatch(
            fragment -> hasUnknownFields(fragment, number -> number <= LAST_FRAGMENT_FIELD))) {
      // It may describe the fragment's rows, and be wrong once they change.
      forbid.accept(WRITING, "a field of a fragment");
    }
    return reasons;
  }

  private static boolean hasUnknownFields(ProtoMessage message, IntPredicate known) {
    return message.fields().stream().anyMatch(field -> !known.test(field.number()));
  }

  /** Whether the file holds more before the manifest than the indexes and the transaction. */
  private static boolean hasUnknownSection(ProtoMessage manifest) {
    return Stream.of(Table.INDEX_SECTION, Table.TRANSACTION_SECTION, Table.NEW_TRANSACTION_SECTION)
                .flatMap(number -> manifest.field(number).stream())
                .map(ProtoMessage.Field::varint)
                .distinct()
                .mapToLong(offset -> Integer.BYTES + manifest.section(offset).length())
                .sum()
            + Integer.BYTES
        < manifest.start();
  }

  static boolean mayHoldAddresses(List<IndexSegment> segments) {
    return segments.stream()
        .anyMatch(
            segment -> !segment.isSystem() && describe(segment).entries() != Index.Entries.ROW_IDS);
  }

  /**
   * All of a version's segments, also those that Lance 7 leaves out since their format is newer.
   */
  public static List<Index> indexes(Snapshot snapshot) {
    return IndexSegment.of(Manifests.read(snapshot)).stream().map(KnownFeatures::describe).toList();
  }

  static Index describe(IndexSegment segment) {
    ProtoMessage details = segment.details().message(2);
    Optional<Kind> kind = kindOf(segment.details());
    String type =
        kind.map(Kind::name).orElse(segment.details().length() == 0 ? Index.UNTYPED : "UNKNOWN");
    Index.Entries entries =
        type.equals(Index.UNTYPED) ? Index.Entries.ROW_IDS : Index.Entries.UNKNOWN;
    if (kind.isPresent() && segment.format() <= kind.get().last()) {
      entries = holdsRowIds(kind.get(), segment) ? Index.Entries.ROW_IDS : Index.Entries.ADDRESSES;
    }
    return new Index(
        segment.name(),
        Set.copyOf(segment.fields()),
        segment.fragments().map(ImmutableSet::copyOf),
        segment.id(),
        segment.datasetVersion(),
        type.equals("VECTOR") ? vectorType(details) : type,
        entries,
        entries != Index.Entries.UNKNOWN
            && (!type.equals("INVERTED") || hasKnownTokenizer(segment.format(), details)));
  }

  private static Optional<Kind> kindOf(ProtoMessage any) {
    String url = any.text(1).toLowerCase(Locale.ROOT);
    return Optional.of(url)
        .filter(name -> name.matches("[^/]*/lance\\.(table|index|index\\.pb)\\.\\w+"))
        .map(name -> INDEXES.get(name.substring(name.lastIndexOf('.') + 1)));
  }

  /** An index of a JSON path wraps another index, and holds what that one does. */
  private static boolean holdsRowIds(Kind kind, IndexSegment segment) {
    return segment.format() <= kind.lastWithRowIds()
        && (!kind.name().equals("JSON")
            || kindOf(segment.details().message(2).message(2))
                .filter(inner -> inner.lastWithRowIds() >= 0)
                .isPresent());
  }

  private static String vectorType(ProtoMessage details) {
    return COMPRESSIONS.entrySet().stream()
        .filter(compression -> details.has(compression.getKey()))
        .map(compression -> (details.has(3) ? "IVF_HNSW_" : "IVF_") + compression.getValue())
        .findFirst()
        .orElse("VECTOR");
  }

  /**
   * Lance 7 knows the first eleven settings of a full-text index. The block size (12) and the
   * format of postings (15) have their old values up to format 2.
   */
  private static boolean hasKnownTokenizer(int format, ProtoMessage details) {
    return format <= 2
        && (!details.has(1) || TOKENIZERS.contains(details.text(1)))
        && !hasUnknownFields(details, number -> number <= 12 || number == 15);
  }
}
