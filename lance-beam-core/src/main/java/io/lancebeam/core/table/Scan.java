package io.lancebeam.core.table;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What to read from a snapshot.
 *
 * @param columns the columns as they are read: a blob column of the type {@code blob} gives bytes,
 *     and otherwise descriptors; the fields of {@link Addresses} may be among them. One that the
 *     snapshot lacks is NULL
 */
public record Scan(Snapshot snapshot, List<Column> columns, @Nullable SqlText filter)
    implements Serializable {
  /** A scan reads ahead, so this bounds its native memory. */
  private static final long SLICE_BYTES = 32 << 20;

  /** The bytes that a scan reads in the time that it takes to fetch one row by its address. */
  private static final long SEEK_ON_DISK = 6 << 10;

  private static final long SEEK_IN_A_STORE = 64 << 10;
  private static final int MAX_OFFSETS = 4096;

  /** All tasks of a scan must see one {@code now()}, so it is fixed here if no job has done so. */
  public Scan {
    filter = filter == null || filter.now() != null ? filter : filter.at(filter.time());
  }

  /**
   * Whole fragments, or a range of one. A range counts live rows, or physical rows under a filter.
   *
   * @param rows the live rows in it before any filter
   * @param offsets if there are any, the only rows to read of the one fragment
   */
  public record Slice(
      List<Integer> fragments,
      long start,
      long end,
      boolean whole,
      long rows,
      List<Integer> offsets)
      implements Serializable {
    public Slice(List<Integer> fragments, long start, long end, boolean whole, long rows) {
      this(fragments, start, end, whole, rows, List.of());
    }

    /** Just the rows at these offsets. */
    public static Slice at(int fragment, List<Integer> offsets) {
      return new Slice(List.of(fragment), 0, 0, true, offsets.size(), List.copyOf(offsets));
    }
  }

  /** The names of the table's columns that the result depends on. */
  public Set<String> reads(TableState table) {
    return Stream.concat(
            columns.stream(),
            filter == null ? Stream.empty() : filter.columnsAmong(table.columns()).stream())
        .map(Column::name)
        .filter(name -> table.find(name).isPresent())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Whether it reads the bytes of any blob. */
  public boolean fetchesBlobs() {
    return columns.stream().anyMatch(column -> column.type().kind() == Kind.BLOB);
  }

  /** About how many bytes Lance scans for a row, or with blobs, how many the row holds. */
  public long rowBytes(TableState table, FragmentState fragment, boolean withBlobs) {
    long fixed = 1;
    Set<FragmentState.File> files = new HashSet<>();
    for (Column column : columns) {
      fixed += column.type().estimatedBytes();
      boolean blob = column.type().kind() == Kind.BLOB;
      if (blob ? withBlobs : !column.type().hasFixedSize()) {
        table.find(column.name()).ifPresent(stored -> files.addAll(fragment.filesOf(stored)));
      }
    }
    long stored = files.stream().mapToLong(FragmentState.File::bytes).sum();
    return Math.max(fixed, stored / Math.max(1, fragment.physicalRows()));
  }

  /** Cuts a fragment into slices of bounded bytes, and of at most this many rows. */
  public List<Slice> slices(TableState table, FragmentState fragment, long maxRows) {
    long total = filter == null ? fragment.liveRows() : fragment.physicalRows();
    long most = Math.max(1, Math.min(maxRows, SLICE_BYTES / rowBytes(table, fragment, false)));
    long count = (total + most - 1) / most;
    List<Slice> slices = new ArrayList<>();
    for (long i = 0; i < count; i++) {
      long start = total * i / count;
      long end = total * (i + 1) / count;
      long rows = count == 1 ? fragment.liveRows() : end - start;
      slices.add(new Slice(List.of(fragment.id()), start, end, count == 1, rows));
    }
    return slices;
  }

  /** Up to how many rows of a fragment are fetched sooner than all are scanned. */
  public long maxRowsFetched(TableState table, FragmentState fragment) {
    long seek = Storage.isLocal(table.table().uri()) ? SEEK_ON_DISK : SEEK_IN_A_STORE;
    return fragment.physicalRows() * rowBytes(table, fragment, false) / seek;
  }

  /** Slices of a scan with no filter that hold the rows at these offsets, and perhaps others. */
  public List<Slice> slicesAt(TableState table, FragmentState fragment, RoaringBitmap offsets) {
    if (offsets.getLongCardinality() > maxRowsFetched(table, fragment)) {
      return slices(table, fragment, Long.MAX_VALUE);
    }
    return slicesOnlyAt(table, fragment, offsets);
  }

  /** Slices that hold just the rows at these offsets. */
  public List<Slice> slicesOnlyAt(TableState table, FragmentState fragment, RoaringBitmap offsets) {
    int most =
        (int) Math.max(1, Math.min(MAX_OFFSETS, SLICE_BYTES / rowBytes(table, fragment, false)));
    return Lists.partition(Ints.asList(offsets.toArray()), most).stream()
        .map(some -> Slice.at(fragment.id(), some))
        .toList();
  }

  /** Slices some of a table's fragments, with small ones together. */
  public List<Slice> slices(TableState table, IntPredicate wanted) {
    List<Slice> slices = new ArrayList<>();
    List<Integer> together = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (FragmentState fragment : table.fragments().values()) {
      if (!wanted.test(fragment.id())) {
        continue;
      }
      long size = fragment.physicalRows() * rowBytes(table, fragment, true);
      boolean small = size < SLICE_BYTES / 32;
      if (!together.isEmpty() && (!small || bytes > SLICE_BYTES / 8 || together.size() == 64)) {
        slices.add(new Slice(List.copyOf(together), 0, 0, true, rows));
        together.clear();
        rows = 0;
        bytes = 0;
      }
      if (small) {
        together.add(fragment.id());
        rows += fragment.liveRows();
        bytes += size;
      } else {
        slices.addAll(slices(table, fragment, Long.MAX_VALUE));
      }
    }
    if (!together.isEmpty()) {
      slices.add(new Slice(together, 0, 0, true, rows));
    }
    return slices;
  }
}
