package io.lancebeam.core.source;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A Lance table as a source. */
public final class LanceSource {
  private static final int SAMPLE_ROWS = 256;
  private static final int SAMPLE_BYTES = 4 << 20;

  /** A slice of a scan. */
  public record TableSplit(Scan scan, Scan.Slice slice, long bytes) implements Split {
    @Override
    public long rows() {
      return scan.filter() == null ? slice.rows() : -1;
    }

    @Override
    public ScanCursor open() {
      return new ScanCursor(scan, List.of(slice));
    }

    @Override
    public Split select(List<Column> columns, List<Integer> places) {
      return reading(places.stream().map(scan.columns()::get).toList());
    }

    /** The same rows with other columns. */
    public TableSplit reading(List<Column> columns) {
      return new TableSplit(new Scan(scan.snapshot(), columns, scan.filter()), slice, bytes);
    }
  }

  private LanceSource() {}

  /** Splits a scan by fragment, and by row range inside large fragments. */
  public static List<TableSplit> splits(Scan scan) {
    return splits(scan, fragment -> true);
  }

  /** The same for some of the fragments. */
  public static List<TableSplit> splits(Scan scan, IntPredicate fragments) {
    Scanners.check(scan);
    TableState table = OpenTable.shared(scan.snapshot()).state();
    return splits(scan, scan.slices(table, fragments));
  }

  /** The same for slices of a scan that has been checked. */
  public static List<TableSplit> splits(Scan scan, List<Scan.Slice> slices) {
    TableState table = OpenTable.shared(scan.snapshot()).state();
    List<TableSplit> splits = new ArrayList<>();
    for (Scan.Slice slice : slices) {
      long rowBytes = scan.rowBytes(table, table.fragment(slice.fragments().get(0)), true);
      splits.add(new TableSplit(scan, slice, slice.rows() * rowBytes));
    }
    return splits;
  }

  /** Blob columns give their bytes. */
  public static OpenSource open(
      TableState table, SourceRequest request, @Nullable SqlText filter, Consumer<Scan> onScan) {
    String name = table.table().toString();
    List<String> present = Column.names(table.columns());
    NameMatcher.Names names =
        new NameMatcher(request.names(), request.known().keySet()).new Names();
    List<String> matched;
    try {
      matched = names.matchAll(present);
    } catch (InvalidInput e) {
      throw Errors.at(name, e);
    }
    List<String> stored = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (String wanted : request.names().isEmpty() ? matched : request.names()) {
      if (!request.leavesOut(wanted)) {
        String own = names.nameOf(wanted).orElseThrow(() -> Column.missing(wanted, name, present));
        stored.add(own);
        columns.add(table.column(own).declared().withName(wanted));
      }
    }
    Scan scan = new Scan(table.snapshot(), Column.select(table.columns(), stored, name), filter);
    onScan.accept(scan);
    List<TableSplit> planned = splits(scan);
    // File sizes say little about compressed values, and nothing about large blobs.
    long sampled = planned.isEmpty() ? 0 : sampleRowBytes(planned.get(0));
    List<Split> splits = new ArrayList<>();
    for (TableSplit split : planned) {
      long bytes = Math.max(split.bytes(), split.slice().rows() * sampled);
      splits.add(new TableSplit(scan, split.slice(), bytes));
    }
    String identity = table.snapshot() + (filter == null ? "" : " where " + filter.text());
    return new OpenSource(name, columns, splits, identity, List.of(), table.schemaMetadata());
  }

  private static long sampleRowBytes(Split split) {
    ByteWriter rows = new ByteWriter();
    int count = 0;
    try (RowCursor cursor = split.open()) {
      while (count < SAMPLE_ROWS && rows.size() < SAMPLE_BYTES && cursor.next(rows)) {
        count++;
      }
    }
    return rows.size() / Math.max(1, count);
  }
}
