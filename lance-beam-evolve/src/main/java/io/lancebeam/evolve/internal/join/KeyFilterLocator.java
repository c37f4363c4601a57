package io.lancebeam.evolve.internal.join;

import com.google.common.collect.Lists;
import io.lancebeam.io.internal.format.OpenSource;
import io.lancebeam.io.internal.lance.KeyScan;
import io.lancebeam.io.internal.report.Plan;
import io.lancebeam.io.internal.row.ByteWriter;
import io.lancebeam.io.internal.row.Cells;
import io.lancebeam.io.internal.row.RowCursor;
import io.lancebeam.io.internal.row.Split;
import io.lancebeam.io.internal.runner.Reducer;
import io.lancebeam.io.internal.table.FragmentState;
import io.lancebeam.io.internal.table.TableState;
import io.lancebeam.io.internal.types.Column;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.apache.beam.sdk.values.PCollection;

/**
 * A broadcast join in which Lance drops the table's other rows: the launcher reads the few keys of
 * the source, and workers look them up in an index, or else filter their scan by them. The rows
 * that are found are joined like any others, so Lance may give too many.
 */
record KeyFilterLocator(Plan.Step describe, Locator broadcast) implements Locator {
  private static final int MAX_KEYS = 16_384;
  private static final int MAX_KEY_BYTES = 1 << 20;

  /** Lance parses a key in the time that filtering saves on so many rows. */
  private static final long ROWS_PER_FILTERED_KEY = 128;

  /**
   * Each segment of an index reads a page for each key, in the time that a filter takes for so many
   * rows.
   */
  private static final long ROWS_PER_INDEXED_KEY = 4096;

  /** Lance prepares all keys of a filter anew for each page of an index. */
  private static final int KEYS_PER_PROBE = 64;

  private static final int PROBES_PER_TASK = 8;

  /** The least rows of a task that filters, for parsing its keys to be a small part of it. */
  private static final long ROWS_PER_TASK = 2_000_000;

  static Optional<Locator> attempt(KeyedJob job) {
    TableState table = job.table();
    Column key = job.keys().table().get(0);
    if (job.keys().table().size() > 1 || !KeyScan.suits(table, key)) {
      return Optional.empty();
    }
    long most = mostKeysFiltered(table.rows());
    return job.stored()
        .flatMap(source -> readKeys(job, source, most))
        .map(keys -> plan(job, key, keys));
  }

  /** The cells of the source's keys that can match, in order, unless it has too many rows. */
  private static Optional<List<byte[]>> readKeys(KeyedJob job, OpenSource source, long most) {
    if (most == 0 || source.splits().stream().mapToLong(Split::rows).sum() > most) {
      return Optional.empty();
    }
    ByteWriter records = new ByteWriter();
    long rows = 0;
    for (Split split : source.splits()) {
      try (RowCursor cursor = job.keysOf(split).open()) {
        while (cursor.next(records)) {
          if (++rows > most || records.size() > MAX_KEY_BYTES) {
            return Optional.empty();
          }
        }
      }
    }
    Set<byte[]> keys = new TreeSet<>(new KeyOrder(job.keys().table()));
    for (Records record = new Records(records.array(), 0, records.size()); record.next(); ) {
      if (!record.hasNullKey() && record.bytes[record.key] == Cells.VALUE) {
        keys.add(record.copyOfKey());
      }
    }
    return Optional.of(List.copyOf(keys));
  }

  private static Locator plan(KeyedJob job, Column key, List<byte[]> keys) {
    TableState table = job.table();
    Set<Integer> indexed = worthProbing(table, key, keys.size());
    List<Split> splits = new ArrayList<>(probes(table, key, keys, indexed, job.tableRecordBytes()));
    splits.addAll(filtered(table, key, keys, id -> !indexed.contains(id), job.tableRecordBytes()));
    Join join = job.join(splits);
    return new KeyFilterLocator(
        indexed.isEmpty()
            ? join.describe("filter", "the scan keeps only the source's " + keys.size() + " keys")
            : join.describe(
                "index",
                "%d keys are looked up in the index of %d of %d fragments"
                    .formatted(keys.size(), indexed.size(), table.fragments().size())),
        new BroadcastLocator(join));
  }

  /** Up to how many keys a filter is quicker than a plain scan of so many rows. */
  static long mostKeysFiltered(long rows) {
    return Math.min(MAX_KEYS, rows / ROWS_PER_FILTERED_KEY);
  }

  /** The fragments in whose index so many keys are found sooner than by a filter. */
  static Set<Integer> worthProbing(TableState table, Column key, long keys) {
    Set<Integer> covered = KeyScan.indexedFragments(table, key);
    long segments = table.indexesOn(table.column(key.name())).size();
    return keys * segments * ROWS_PER_INDEXED_KEY <= table.rowsIn(covered) ? covered : Set.of();
  }

  /** The records that the index of these fragments has for the keys. */
  static List<Split> probes(
      TableState table, Column key, List<byte[]> keys, Set<Integer> indexed, long recordBytes) {
    List<Integer> fragments = List.copyOf(indexed);
    return indexed.isEmpty()
        ? List.of()
        : Lists.partition(KeyScan.filters(key, keys, KEYS_PER_PROBE), PROBES_PER_TASK).stream()
            .<Split>map(
                probes ->
                    new Found(
                        new KeyScan(table.snapshot(), key, fragments, List.copyOf(probes), true),
                        Math.min(keys.size(), probes.size() * KEYS_PER_PROBE)
                            * ROWS_PER_INDEXED_KEY
                            * recordBytes))
            .toList();
  }

  /** The records of some fragments that pass a filter of the keys. */
  static List<Split> filtered(
      TableState table, Column key, List<byte[]> keys, IntPredicate wanted, long recordBytes) {
    List<Split> splits = new ArrayList<>();
    List<String> filter = KeyScan.filters(key, keys, MAX_KEYS);
    List<Integer> together = new ArrayList<>();
    long rows = 0;
    Iterator<FragmentState> fragments =
        table.fragments().values().stream().filter(each -> wanted.test(each.id())).iterator();
    while (fragments.hasNext()) {
      FragmentState fragment = fragments.next();
      together.add(fragment.id());
      rows += fragment.physicalRows();
      if (rows >= ROWS_PER_TASK || !fragments.hasNext()) {
        splits.add(
            new Found(
                new KeyScan(table.snapshot(), key, List.copyOf(together), filter, false),
                rows * recordBytes));
        together.clear();
        rows = 0;
      }
    }
    return splits;
  }

  @Override
  public PCollection<Located> locate() {
    return broadcast.locate();
  }

  @Override
  public Reducer<Located> deferred() {
    return broadcast.deferred();
  }

  /**
   * The records of the rows that a scan finds.
   *
   * @param bytes the work of finding them, as the bytes of a plain scan
   */
  private record Found(KeyScan scan, long bytes) implements Split {
    @Override
    public long rows() {
      return -1;
    }

    @Override
    public RowCursor open() {
      RowCursor rows = scan.open();
      ByteWriter row = new ByteWriter();
      return new RowCursor() {
        @Override
        public boolean next(ByteWriter out) {
          row.clear();
          if (!rows.next(row)) {
            return false;
          }
          int address = row.size() - Long.BYTES;
          out.writeSized(row.array(), 0, row.array()[0] == Cells.NULL ? 0 : address);
          out.writeSized(row.array(), address, Long.BYTES);
          return true;
        }

        @Override
        public String position() {
          return rows.position();
        }

        @Override
        public void close() {
          rows.close();
        }
      };
    }
  }
}
