package io.lancebeam.core.lance.workaround;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.table.TableState.Index;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides what each index segment covers after a commit, so that no version answers a filter or a
 * search wrongly. Lance 7 cannot do it: it drops the indexes whose format is newer, and lets those
 * that hold addresses claim rows that have moved.
 *
 * <p>A reader scans the fragments that no segment covers. A segment that would give wrong answers
 * is therefore emptied: it covers nothing, and stays only so that a refresh knows what to build.
 *
 * @param removed the segments that the commit removes
 * @param moved for the first data file of each fragment of moved rows, the fragments that they left
 * @param updatedFields the fields in which moved rows have new values
 */
public record IndexCoverage(
    Set<UUID> removed, Map<String, Set<Integer>> moved, Set<Integer> updatedFields) {
  /** For a commit that removes no segment and moves no row. */
  public static final IndexCoverage UNMOVED = removing(Set.of());

  public static IndexCoverage removing(Set<UUID> segments) {
    return new IndexCoverage(segments, Map.of(), Set.of());
  }

  /** The segments of a new manifest: those of the one that it derives from, and then its own. */
  List<IndexSegment> segments(ProtoMessage before, ProtoMessage after) {
    List<IndexSegment> old = IndexSegment.of(before);
    Set<UUID> known = old.stream().map(IndexSegment::id).collect(Collectors.toSet());
    List<IndexSegment> added =
        IndexSegment.of(after).stream().filter(segment -> !known.contains(segment.id())).toList();
    return old.isEmpty() ? added : new Change(before, after, old).apply(added);
  }

  /** The two manifests, as the rules need them. */
  private final class Change {
    private final List<IndexSegment> old;
    private final Map<Integer, ProtoMessage> before;
    private final Map<Integer, ProtoMessage> after;
    private final Map<Integer, Integer> parents = new HashMap<>();
    private final boolean stableRowIds;
    private final boolean reusesFragments;
    private final List<Integer> changedFragments = new ArrayList<>();

    /** For each new fragment of moved rows, the fragments that they left. */
    private final Map<Integer, RoaringBitmap> origins = new HashMap<>();

    Change(ProtoMessage earlier, ProtoMessage later, List<IndexSegment> old) {
      this.old = old;
      before = Manifests.fragments(earlier);
      after = Manifests.fragments(later);
      for (ProtoMessage field : later.all(Table.FIELDS)) {
        parents.put(ManifestFields.idOf(field), ManifestFields.parentOf(field));
      }
      stableRowIds = (earlier.number(Table.READER_FLAGS) & KnownFeatures.STABLE_ROW_IDS) != 0;
      reusesFragments =
          old.stream()
              .anyMatch(segment -> segment.name().equals(KnownFeatures.FRAGMENT_REUSE_INDEX));
      for (int id : after.keySet()) {
        ProtoMessage now = fragment(after, id);
        if (!before.containsKey(id)) {
          Set<Integer> left = moved.get(now.all(DataFragment.FILES).get(0).text(FileEntry.PATH));
          if (left != null) {
            origins.put(id, RoaringBitmap.bitmapOfUnordered(Ints.toArray(left)));
          }
        } else if (!fragment(before, id).hasSameBytes(now)) {
          changedFragments.add(id);
        }
      }
    }

    List<IndexSegment> apply(List<IndexSegment> added) {
      List<IndexSegment> segments = new ArrayList<>();
      for (IndexSegment segment : old) {
        if (!removed.contains(segment.id()) && parents.keySet().containsAll(segment.fields())) {
          segments.add(segment.isSystem() ? segment : narrowed(segment));
        }
      }
      segments.addAll(added);
      // Of an index whose segments are all empty, one is enough.
      Set<String> listed =
          segments.stream()
              .filter(segment -> !isEmpty(segment))
              .map(IndexSegment::name)
              .collect(Collectors.toSet());
      segments.removeIf(segment -> isEmpty(segment) && !listed.add(segment.name()));
      return segments;
    }

    private boolean isEmpty(IndexSegment segment) {
      return !segment.isSystem() && segment.fragments().filter(RoaringBitmap::isEmpty).isPresent();
    }

    private IndexSegment narrowed(IndexSegment segment) {
      Index index = KnownFeatures.describe(segment);
      Set<Integer> fields = withDescendants(segment.fields());
      RoaringBitmap rewritten = new RoaringBitmap();
      changedFragments.stream()
          .filter(
              id ->
                  !filesOf(fields, fragment(before, id))
                      .equals(filesOf(fields, fragment(after, id))))
          .forEach(rewritten::add);
      IndexSegment emptied = segment.covering(new RoaringBitmap());
      RoaringBitmap covered = segment.fragments().orElse(null);
      // Through the fragment reuse index, a segment covers fragments that it does not name.
      if (covered == null || (reusesFragments && !covered.stream().allMatch(before::containsKey))) {
        if (!rewritten.isEmpty() || (covered == null && !origins.isEmpty())) {
          return emptied;
        }
        return segment;
      }
      // With stable row ids, readers up to Lance 7 search all of a segment's entries, covered or
      // not.
      boolean keepsOldValues =
          index.entries() == Index.Entries.UNKNOWN || (stableRowIds && index.isForSearch());
      // Once another segment of a full-text index covers the fragment, pylance 15 finds this one's
      // entries for it again. Its optimize_indices brings that about if there are several segments.
      keepsOldValues |=
          index.type().equals("INVERTED")
              && old.stream().filter(other -> other.name().equals(segment.name())).count() > 1;
      if (keepsOldValues && RoaringBitmap.intersects(covered, rewritten)) {
        return emptied;
      }
      RoaringBitmap now = RoaringBitmap.andNot(covered, rewritten);
      for (Map.Entry<Integer, RoaringBitmap> move : origins.entrySet()) {
        if (!stableRowIds || !RoaringBitmap.intersects(covered, move.getValue())) {
          continue;
        }
        // An entry with a row id still finds a row that has moved. One with an address does not.
        if (index.entries() == Index.Entries.ROW_IDS
            && covered.contains(move.getValue())
            && Collections.disjoint(fields, updatedFields)) {
          now.add(move.getKey());
        } else if (index.entries() != Index.Entries.ADDRESSES) {
          return emptied;
        }
        move.getValue().stream().filter(id -> !after.containsKey(id)).forEach(now::remove);
      }
      return now.stream().anyMatch(after::containsKey) ? segment.covering(now) : emptied;
    }

    private Set<Integer> withDescendants(List<Integer> fields) {
      return parents.keySet().stream()
          .filter(id -> ancestors(id).anyMatch(fields::contains))
          .collect(Collectors.toSet());
    }

    /** A field, and those above it. */
    private Stream<Integer> ancestors(int field) {
      return Stream.iterate(
          field, parents::containsKey, id -> parents.getOrDefault(id, SchemaField.NO_PARENT));
    }

    /** The file that holds each field. A packed struct's file names only the struct. */
    private Map<Integer, String> filesOf(Set<Integer> fields, ProtoMessage fragment) {
      Map<Integer, String> all = new HashMap<>();
      for (ProtoMessage file : fragment.all(DataFragment.FILES)) {
        String path = file.text(FileEntry.PATH);
        file.integers(FileEntry.FIELDS).forEach(id -> all.put(id, path));
      }
      Map<Integer, String> files = new HashMap<>();
      fields.forEach(
          id ->
              ancestors(id)
                  .map(all::get)
                  .filter(Objects::nonNull)
                  .findFirst()
                  .ifPresent(path -> files.put(id, path)));
      return files;
    }

    private static ProtoMessage fragment(Map<Integer, ProtoMessage> fragments, int id) {
      return requireNonNull(fragments.get(id));
    }
  }
}
