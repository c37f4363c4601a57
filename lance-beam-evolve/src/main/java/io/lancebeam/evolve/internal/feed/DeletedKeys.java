package io.lancebeam.evolve.internal.feed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterators;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.ForwardingOperation;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind.Family;
import java.io.IOException;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * The deletes that a version remembers. As JSON in its table metadata, this record is a stored
 * format.
 *
 * <p>Each commit adds a file, and merges it with the last ones until it is less than half as large
 * as the one before. So there are few files, and a tombstone is rewritten only a few times.
 *
 * @param columns the names of the key's columns, and then of the sequence's with their kinds of
 *     type
 * @param commits how many commits of change feeds there have been
 */
public record DeletedKeys(
    int format, String salt, List<String> columns, long commits, List<TombstoneFile> files)
    implements Serializable {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  /** Those of a version, which must be of the same key and sequence. */
  public static DeletedKeys of(Snapshot version, List<Column> key, List<Column> sequence) {
    List<String> columns = new ArrayList<>(Column.names(key));
    for (Column column : sequence) {
      Family family = column.type().family();
      boolean anyWidth = family == Family.INTEGER || family == Family.TEXT;
      columns.add(
          column.name()
              + ": "
              + (anyWidth ? family.name().toLowerCase(Locale.ROOT) : column.type()));
    }
    Optional<DeletedKeys> stored = stored(version);
    if (stored.isEmpty() || stored.get().files.isEmpty()) {
      long commits = stored.map(DeletedKeys::commits).orElse(0L);
      return new DeletedKeys(FORMAT, UUID.randomUUID().toString(), columns, commits, List.of());
    }
    Errors.require(
        stored.get().columns.equals(columns),
        "Cannot apply changes by %s: %s remembers the deletes of a feed by %s. Use the same key and sequence, or remove the table metadata %s to forget those deletes.",
        Errors.quote(columns),
        version.table(),
        Errors.quote(stored.get().columns),
        TableFiles.DELETED_KEYS);
    return stored.get();
  }

  private static Optional<DeletedKeys> stored(Snapshot version) {
    String json = Manifests.metadata(version, TableFiles.DELETED_KEYS).orElse(null);
    if (json == null) {
      return Optional.empty();
    }
    try {
      if (JSON.readTree(json).path("format").asInt() == FORMAT) {
        return Optional.of(JSON.readValue(json, DeletedKeys.class));
      }
    } catch (IOException damaged) {
      // Refused below.
    }
    throw Errors.invalid(
        "Cannot read the deletes that %s remembers: they are damaged, or of a newer release of lance-beam. Use that release, or remove the table metadata %s to forget them.",
        version.table(), TableFiles.DELETED_KEYS);
  }

  /** The tombstone that a delete would leave. */
  public Tombstone tombstone(byte[] key, int start, int end, byte[] sequence, Instant now) {
    Hasher salted = Hashing.sha256().newHasher().putString(salt, UTF_8);
    ByteReader hash = new ByteReader(salted.putBytes(key, start, end - start).hash().asBytes());
    return new Tombstone(hash.readLong(), hash.readLong(), sequence, now.getEpochSecond());
  }

  public boolean remembersNone() {
    return files.isEmpty();
  }

  /** Whether a delete of the same key is remembered that is no older. */
  public boolean covers(Snapshot version, Tombstone event, Comparator<ByteReader> order) {
    return files.stream()
        .flatMap(file -> file.find(version, event).stream())
        .anyMatch(found -> !event.follows(found, order));
  }

  /**
   * Writes a file with more tombstones. Those from before the horizon are forgotten if they are in
   * a file that is merged into the new one, or in a file that has no later ones.
   */
  private DeletedKeys with(
      Snapshot version, List<byte[]> chunks, Comparator<ByteReader> order, Instant horizon) {
    long oldest = horizon.getEpochSecond();
    List<TombstoneFile> kept = new ArrayList<>(files);
    kept.removeIf(file -> file.newest() < oldest);
    List<Tombstone> added =
        chunks.parallelStream()
            .flatMap(chunk -> Tombstone.readAll(chunk).stream())
            .sorted(Tombstone.BY_HASH)
            .toList();
    List<Iterator<Tombstone>> merged = new ArrayList<>(List.of(added.iterator()));
    for (long count = added.size();
        !kept.isEmpty() && kept.get(kept.size() - 1).count() <= 2 * count; ) {
      TombstoneFile last = kept.remove(kept.size() - 1);
      merged.add(Iterators.filter(last.read(version), tombstone -> tombstone.second() >= oldest));
      count += last.count();
    }
    if (!added.isEmpty()) {
      Iterator<Tombstone> sorted = Iterators.mergeSorted(merged, Tombstone.BY_HASH);
      kept.add(TombstoneFile.write(version.table(), Iterators.peekingIterator(sorted), order));
    }
    return new DeletedKeys(FORMAT, salt, columns, commits + 1, kept);
  }

  /**
   * An operation that also remembers more deletes. It can follow no other feed's commit, whose
   * deletes and inserts it has not seen.
   */
  public Operation remembering(
      Operation rows,
      Snapshot pin,
      List<byte[]> chunks,
      Comparator<ByteReader> order,
      Instant horizon) {
    Supplier<String> after =
        Suppliers.memoize(() -> JSON.valueToTree(with(pin, chunks, order, horizon)).toString());
    return new ForwardingOperation() {
      @Override
      public Operation delegate() {
        return rows;
      }

      @Override
      public boolean isEmpty() {
        return rows.isEmpty() && chunks.isEmpty();
      }

      @Override
      public Optional<String> validate(TableState base) {
        return stored(base.snapshot()).equals(stored(pin))
            ? rows.validate(base)
            : Optional.of("Another job has applied changes meanwhile.");
      }

      @Override
      public LanceOperation build(TableState base) {
        return rows.build(base).setting(TableFiles.DELETED_KEYS, after.get());
      }
    };
  }
}
