package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Steps through the rows of a part that are to be computed. */
final class ChosenRows implements AutoCloseable {
  private final ScanCursor cursor;
  private final Outputs outputs;
  private final int inputCount;
  private final RowLimitShare share;
  private final @Nullable Set<Long> addresses;
  private final RoaringBitmap answered;
  private final boolean all;
  private final ByteWriter cells = new ByteWriter();
  private final ByteReader in = new ByteReader();
  private long place;
  private long chosen;

  /** Of the spec's rows in the part, takes those with these addresses, or else all. */
  ChosenRows(ComputeSpec spec, Part part, @Nullable Set<Long> addresses) {
    this.cursor =
        new ScanCursor(spec.scan(), part.share().taken() == 0 ? List.of() : part.slices());
    this.outputs = spec.outputs();
    this.inputCount = outputs.inputs().size();
    this.share = part.share();
    this.addresses = addresses;
    this.answered = part.answered();
    this.all =
        addresses == null
            && answered.isEmpty()
            && share.remaining() == 0
            && spec.scan().filter() == null
            && spec.scan().columns().size() == inputCount;
  }

  /** The offsets of a part's chosen rows. */
  static RoaringBitmap offsets(ComputeSpec spec, Part part) {
    RoaringBitmap offsets = new RoaringBitmap();
    try (ChosenRows rows = new ChosenRows(spec, part, null)) {
      while (rows.advance()) {
        offsets.add((int) Addresses.offset(rows.cursor.address()));
      }
    }
    return offsets;
  }

  /** How many of a part's rows were not chosen, once all have been read. */
  long skipped(Part part) {
    return all ? 0 : part.rows() - chosen;
  }

  ScanCursor cursor() {
    return cursor;
  }

  /** Whether every scanned row is chosen, so that the caller may move the cursor itself. */
  boolean takesAll() {
    return all;
  }

  boolean advance() {
    while (cursor.advance()) {
      if (all
          || (!answered.contains((int) Addresses.offset(cursor.address()))
              && (outputs.onlyStale() ? isStale() : outputs.mode() != Mode.FILL || hasNullOutput())
              && share.takes(place++)
              && (addresses == null || addresses.contains(cursor.address())))) {
        chosen++;
        return true;
      }
    }
    return false;
  }

  private boolean hasNullOutput() {
    for (int i = 0; i < outputs.columns().size(); i++) {
      if (cursor.isNull(inputCount + i)) {
        return true;
      }
    }
    return false;
  }

  /** Whether an output has another fingerprint than it would get now. Each follows its output. */
  private boolean isStale() {
    cells.clear();
    cursor.write(0, inputCount, cells);
    long hash = requireNonNull(outputs.fingerprint()).hash(cells.array(), 0, cells.size());
    for (int output = inputCount; output < inputCount + 2 * outputs.columns().size(); output += 2) {
      cells.clear();
      cursor.write(output + 1, output + 2, cells);
      if (in.at(cells.array(), 0).readByte() == Cells.NULL
          || in.readZigzag() != Fingerprint.stored(hash, cursor.isNull(output))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    cursor.close();
  }
}
