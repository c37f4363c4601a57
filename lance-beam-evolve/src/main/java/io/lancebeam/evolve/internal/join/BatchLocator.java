package io.lancebeam.evolve.internal.join;

import static java.util.Objects.requireNonNull;

import io.lancebeam.io.internal.lance.KeyScan;
import io.lancebeam.io.internal.row.ByteReader;
import io.lancebeam.io.internal.row.ByteWriter;
import io.lancebeam.io.internal.row.Cells;
import io.lancebeam.io.internal.row.RowCursor;
import io.lancebeam.io.internal.row.Split;
import io.lancebeam.io.internal.source.LanceSource;
import io.lancebeam.io.internal.table.Addresses;
import io.lancebeam.io.internal.table.FragmentState;
import io.lancebeam.io.internal.table.Scan;
import io.lancebeam.io.internal.table.TableState;
import io.lancebeam.io.internal.types.Column;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Locates the rows of one batch after another, within a worker. An index answers for the fragments
 * that it covers. A stream also leaves small fragments that none covers, more with each commit; so
 * the hashes of their keys are kept, and only those that may hold a key of the batch are read.
 */
public final class BatchLocator {
  private static final long SMALL_FRAGMENT_ROWS = 1 << 16;

  /** All that decides which keys a fragment has. */
  private record Content(
      int fragment, String deletions, List<Column> key, List<Map<String, List<Integer>>> files) {}

  private final long budget;

  /** Sorted, and without NULL keys, which match nothing. */
  private final Map<Content, long[]> hashes = new HashMap<>();

  /** Keeps at most about so many bytes between batches. */
  public BatchLocator(long budget) {
    this.budget = budget;
  }

  /** Joins a chunk of the source's records with the table. */
  public void locate(TableState table, KeySpec keys, byte[] records, Consumer<Located> out) {
    KeyTable source = KeyTable.of(keys, List.of(records));
    Prober prober = new Prober(source);
    Set<byte[]> cells = new TreeSet<>(new KeyOrder(keys.table()));
    LongStream.Builder wanted = LongStream.builder();
    Column key = keys.table().get(0);
    boolean named = keys.table().size() == 1 && KeyScan.suits(table, key);
    for (Records record = new Records(records, 0, records.length); record.next(); ) {
      wanted.add(record.hash());
      if (named && !record.hasNullKey() && record.bytes[record.key] == Cells.VALUE) {
        cells.add(record.copyOfKey());
      }
    }
    List<byte[]> distinct = List.copyOf(cells);
    Set<Integer> indexed =
        named ? KeyFilterLocator.worthProbing(table, key, distinct.size()) : Set.of();
    Set<Integer> large =
        table.fragments().values().stream()
            .filter(
                fragment ->
                    fragment.physicalRows() > SMALL_FRAGMENT_ROWS
                        && !indexed.contains(fragment.id()))
            .map(FragmentState::id)
            .collect(Collectors.toSet());
    Consumer<Records> probe = record -> prober.probe(record, out);
    read(KeyFilterLocator.probes(table, key, distinct, indexed, 1), probe);
    read(
        named && distinct.size() <= KeyFilterLocator.mostKeysFiltered(table.rowsIn(large))
            ? KeyFilterLocator.filtered(table, key, distinct, large::contains, 1)
            : allKeys(table, keys, large),
        probe);
    readSmall(
        table,
        keys,
        id -> !indexed.contains(id) && !large.contains(id),
        wanted.build().sorted().toArray(),
        probe);
    prober.flush(out);
    out.accept(new Located.UnmatchedSourceRows(0, source.unmatchedRows(prober.matched())));
    out.accept(new Located.Counts(source.count(prober.matched())));
  }

  private void readSmall(
      TableState table, KeySpec keys, IntPredicate small, long[] wanted, Consumer<Records> probe) {
    Map<Integer, Content> contents = new HashMap<>();
    table.fragments().values().stream()
        .filter(fragment -> small.test(fragment.id()))
        .forEach(
            fragment ->
                contents.put(
                    fragment.id(),
                    new Content(
                        fragment.id(),
                        fragment.deletions(),
                        keys.table(),
                        keys.table().stream()
                            .map(part -> fragment.fieldsOf(table.column(part.name())))
                            .toList())));
    hashes.keySet().removeIf(content -> !content.equals(contents.get(content.fragment())));
    long room =
        budget
            - hashes.values().stream().mapToLong(known -> (long) Long.BYTES * known.length).sum();
    Set<Integer> toRead = new HashSet<>();
    Map<Integer, LongStream.Builder> learning = new HashMap<>();
    for (Content content : contents.values()) {
      long[] known = hashes.get(content);
      long bytes = Long.BYTES * table.fragment(content.fragment()).liveRows();
      if (known == null || intersect(known, wanted)) {
        toRead.add(content.fragment());
      }
      if (known == null && bytes <= room) {
        learning.put(content.fragment(), LongStream.builder());
        room -= bytes;
      }
    }
    ByteReader address = new ByteReader();
    read(
        allKeys(table, keys, toRead),
        probe.andThen(
            record -> {
              LongStream.Builder found =
                  record.hasNullKey()
                      ? null
                      : learning.get(
                          Addresses.fragment(address.at(record.bytes, record.payload).readLong()));
              if (found != null) {
                found.add(record.hash());
              }
            }));
    learning.forEach(
        (id, found) ->
            hashes.put(requireNonNull(contents.get(id)), found.build().sorted().toArray()));
  }

  private static boolean intersect(long[] first, long[] second) {
    return first.length > second.length
        ? intersect(second, first)
        : Arrays.stream(first).anyMatch(hash -> Arrays.binarySearch(second, hash) >= 0);
  }

  private static List<TableKeys> allKeys(TableState table, KeySpec keys, Set<Integer> fragments) {
    return LanceSource.splits(new Scan(table.snapshot(), keys.table(), null), fragments::contains)
        .stream()
        .map(TableKeys::new)
        .toList();
  }

  private static void read(List<? extends Split> splits, Consumer<Records> visitor) {
    ByteWriter row = new ByteWriter();
    Records record = new Records(row.array(), 0, 0);
    for (Split split : splits) {
      try (RowCursor cursor = split.open()) {
        for (; cursor.next(row); row.clear()) {
          visitor.accept(record.of(row));
        }
      }
    }
  }
}
