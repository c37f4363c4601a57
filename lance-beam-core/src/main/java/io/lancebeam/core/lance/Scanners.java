package io.lancebeam.core.lance;

import com.google.common.collect.Lists;
import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Scan.Slice;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/** Checks scans, and turns their slices into Lance's scanners. */
public final class Scanners {
  private static final long BATCH_BYTES = 4 << 20;
  private static final int MAX_IDS = 4096;

  private Scanners() {}

  /** Refuses a scan that Lance would reject, or would abort the JVM on. */
  public static void check(Scan scan) {
    TableState state = OpenTable.shared(scan.snapshot()).state();
    for (String name : scan.reads(state)) {
      checkReadable(state, state.column(name));
    }
    if (scan.filter() != null) {
      FilterScan.of(scan);
    }
  }

  private static void checkReadable(TableState state, TableColumn stored) {
    Column column = stored.column();
    Errors.require(
        column.type().kind() == Kind.BLOB
            || !column.type().contains(type -> type.kind() == Kind.BLOB),
        "Column %s of %s has a blob nested inside it, which cannot be read. Leave the column out.",
        Errors.quote(column.name()),
        state.table());
    if (!column.nullable() && !stored.fieldIds().isEmpty() && !state.format().isLegacy()) {
      for (FragmentState fragment : state.fragments().values()) {
        Errors.require(
            !fragment.filesOf(stored).isEmpty(),
            "Column %s of %s is NOT NULL, but fragment %s has no values for it, so Lance cannot read it. Leave the column out, or make it nullable.",
            Errors.quote(column.name()),
            state.table(),
            fragment.id());
      }
    }
  }

  /**
   * Slices that hold the rows which a filter found in a slice, and perhaps others. They are fetched
   * one by one if they are few, and otherwise scanned.
   */
  static List<Slice> holding(
      TableState state, Scan scan, Slice slice, SortedMap<Integer, RoaringBitmap> found) {
    if (found.isEmpty()) {
      return List.of();
    }
    FragmentState first = state.fragment(found.firstKey());
    long fetchable =
        slice.whole()
            ? found.keySet().stream()
                .mapToLong(id -> scan.maxRowsFetched(state, state.fragment(id)))
                .sum()
            : scan.maxRowsFetched(state, first)
                * (slice.end() - slice.start())
                / first.physicalRows();
    if (readsBlobV2(state, scan)
        || found.values().stream().mapToLong(RoaringBitmap::getLongCardinality).sum()
            <= fetchable) {
      return found.entrySet().stream()
          .flatMap(
              rows ->
                  scan.slicesOnlyAt(state, state.fragment(rows.getKey()), rows.getValue()).stream())
          .toList();
    }
    List<Integer> fragments = List.copyOf(found.keySet());
    return List.of(new Slice(fragments, slice.start(), slice.end(), slice.whole(), slice.rows()));
  }

  /** The scans of a slice, to be run one after another. They do not apply a filter. */
  static List<ScanOptions.Builder> of(
      TableState state, Projections.Projection projection, Scan scan, Slice slice) {
    if (!state.stableRowIds() || slice.offsets().isEmpty() || !readsBlobV2(state, scan)) {
      return List.of(rows(options(state, projection, scan, slice.fragments()), state, scan, slice));
    }
    // Lance aborts the JVM if it fetches such a column for the rows that passed a filter. So the
    // filter only finds their ids, and those are fetched as such.
    List<String> ids = new ArrayList<>();
    ByteWriter id = new ByteWriter();
    try (ScanCursor rows =
        new ScanCursor(
            new Scan(scan.snapshot(), List.of(Addresses.ROW_ID), null), List.of(slice))) {
      for (ByteReader in = new ByteReader(); rows.next(id); id.clear()) {
        ids.add(Long.toUnsignedString(in.at(id.array(), 1).readZigzag()));
      }
    }
    return Lists.partition(ids, MAX_IDS).stream()
        .map(some -> "_rowid IN (" + String.join(",", some) + ")")
        .map(filter -> options(state, projection, scan, slice.fragments()).filter(filter))
        .toList();
  }

  private static boolean readsBlobV2(TableState state, Scan scan) {
    return state.format().layout() == ArrowTypes.Layout.BLOB_V2
        && scan.columns().stream()
            .flatMap(column -> state.find(column.name()).stream())
            .anyMatch(column -> column.column().type().kind() == Kind.BLOB);
  }

  static ScanOptions.Builder options(
      TableState state, Projections.Projection projection, Scan scan, List<Integer> fragments) {
    boolean blobs = scan.fetchesBlobs();
    FragmentState first = state.fragment(fragments.get(0));
    long batchRows =
        Math.max(
            1, Math.min(blobs ? 1024 : 32_768, BATCH_BYTES / scan.rowBytes(state, first, false)));
    ScanOptions.Builder options =
        new ScanOptions.Builder()
            .fragmentIds(fragments)
            .withRowAddress(true)
            .withRowId(blobs || scan.columns().contains(Addresses.ROW_ID))
            .batchSize(batchRows)
            .batchReadahead(2);
    projection.names().ifPresent(options::columns);
    return options;
  }

  /** Limits a scan to the slice's rows. */
  private static ScanOptions.Builder rows(
      ScanOptions.Builder options, TableState state, Scan scan, Slice slice) {
    FragmentState first = state.fragment(slice.fragments().get(0));
    if (!slice.offsets().isEmpty()) {
      // Under stable row ids, Lance takes the number in _rowaddr = n for a row id.
      String address = state.stableRowIds() ? "(_rowaddr + 0)" : "_rowaddr";
      options.filter(
          slice.offsets().stream()
              .map(offset -> Long.toString(Addresses.of(first.id(), offset)))
              .collect(Collectors.joining(",", address + " IN (", ")")));
    } else if (scan.filter() != null) {
      range(state, slice).ifPresent(options::filter);
    } else if (!slice.whole()) {
      options.offset(slice.start()).limit(slice.end() - slice.start());
    }
    return options;
  }

  /** The condition for the rows of a slice that is a range of physical rows. */
  static Optional<String> range(TableState state, Slice slice) {
    if (slice.whole()) {
      return Optional.empty();
    }
    FragmentState fragment = state.fragment(slice.fragments().get(0));
    long base = Addresses.of(fragment.id(), 0);
    // The last range is open, since a legacy fragment does not tell its physical rows.
    long end = slice.end() == fragment.physicalRows() ? 1L << 32 : slice.end();
    return Optional.of("_rowaddr >= " + (base + slice.start()) + " AND _rowaddr < " + (base + end));
  }
}
