package io.lancebeam.core.lance;

import com.google.common.collect.FluentIterable;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Scan.Slice;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.IntPredicate;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/** Reads slices of a scan that passed {@link Scanners#check}, in the order of their addresses. */
public final class ScanCursor implements RowCursor {
  private final OpenTable table;
  private final Scan scan;
  private final Iterator<ScanOptions.Builder> scans;
  private final boolean fetchesBlobs;
  private final VectorReader[] readers;
  private final IntPredicate[] nulls;
  private final List<BlobReader> blobReaders = new ArrayList<>();
  private Projections.@Nullable Projection projection;
  private @Nullable BatchReader batches;
  private long[] addresses = new long[0];
  private final List<FieldVector> vectors = new ArrayList<>();
  private @Nullable LoadedBatch loaded;

  /** The rows of the current slice that pass the filter, by fragment, if there is a filter. */
  private @Nullable SortedMap<Integer, RoaringBitmap> passing;

  private int batchesRead;
  private int index;

  public ScanCursor(Scan scan, List<Slice> slices) {
    this(OpenTable.shared(scan.snapshot()), scan, slices);
  }

  /** Reads through a handle that the caller keeps open. */
  public ScanCursor(OpenTable table, Scan scan, List<Slice> slices) {
    this.table = table;
    this.scan = scan;
    // This is lazy, so a slice is filtered only once those before it have been read.
    this.scans =
        FluentIterable.from(slices)
            .transformAndConcat(this::filtered)
            .transformAndConcat(part -> Scanners.of(table.state(), projection(), scan, part))
            .iterator();
    this.fetchesBlobs = scan.fetchesBlobs();
    this.readers = new VectorReader[scan.columns().size()];
    this.nulls = new IntPredicate[readers.length];
  }

  /** Moves to the next row, without reading its values. */
  public boolean advance() {
    boolean found = step();
    while (found && passing != null && !passes(passing.get(Addresses.fragment(address())))) {
      found = step();
    }
    return found;
  }

  private boolean passes(@Nullable RoaringBitmap offsets) {
    return offsets != null && offsets.contains((int) Addresses.offset(address()));
  }

  private boolean step() {
    if (++index < addresses.length) {
      return true;
    }
    try {
      return nextBatch();
    } catch (Exception e) {
      throw explain(e);
    }
  }

  public long address() {
    return addresses[index];
  }

  /**
   * How many rows of this batch, from the current one, lie before an offset, if no address between
   * them is missing; otherwise 1.
   */
  int adjacentRows(long endOffset) {
    int count = (int) Math.min(addresses.length - index, endOffset - Addresses.offset(address()));
    return count > 1 && addresses[index + count - 1] - address() == count - 1 ? count : 1;
  }

  /** How many rows this batch has from the current one on. */
  public int rowsLeft() {
    return addresses.length - index;
  }

  /** The addresses of so many rows of this batch, from the current one on. */
  public void copyAddresses(long[] to, int count) {
    System.arraycopy(addresses, index, to, 0, count);
  }

  /** The stored columns of the current batch. */
  public LoadedBatch batch() {
    if (loaded == null) {
      loaded = new LoadedBatch(vectors);
    }
    return loaded;
  }

  /** Moves on within the batch, and returns where in it the cursor was. */
  public int skip(int rows) {
    index += rows;
    return index - rows;
  }

  /** Goes back to before the first row, if that is still loaded. Returns whether it did. */
  public boolean rewind() {
    boolean possible = batchesRead == 1 && batches != null && !fetchesBlobs;
    index = possible ? -1 : index;
    return possible;
  }

  public boolean isNull(int column) {
    return nulls[column].test(index);
  }

  /** Appends the current row's cells of a range of the scan's columns. */
  public void write(int firstColumn, int endColumn, ByteWriter out) {
    try {
      for (int column = firstColumn; column < endColumn; column++) {
        readers[column].write(index, out);
      }
    } catch (Exception e) {
      throw explain(e);
    }
  }

  @Override
  public boolean next(ByteWriter out) {
    boolean found = advance();
    if (found) {
      write(0, readers.length, out);
    }
    return found;
  }

  @Override
  public String position() {
    return "row " + Addresses.show(address()) + " of " + scan.snapshot().table();
  }

  private boolean nextBatch() throws Exception {
    closeBlobs();
    while (true) {
      if (batches == null || !batches.next()) {
        closeScan();
        if (!scans.hasNext()) {
          return false;
        }
        batches = new BatchReader(projection().dataset(), scans.next());
      } else if (batches.root().getRowCount() > 0) {
        bind(batches);
        return true;
      }
    }
  }

  /** The parts of a slice that must be read, given the filter. */
  private List<Slice> filtered(Slice slice) {
    // A slice of offsets has rows that were chosen already.
    passing =
        scan.filter() == null || !slice.offsets().isEmpty()
            ? null
            : FilterScan.of(scan).offsets(slice);
    return passing == null ? List.of(slice) : Scanners.holding(table.state(), scan, slice, passing);
  }

  private Projections.Projection projection() {
    if (projection == null) {
      projection = Projections.of(table, scan, false);
    }
    return projection;
  }

  private void bind(BatchReader batch) throws IOException {
    VectorSchemaRoot root = batch.root();
    ArrowBuf buffer = batch.numbers(Addresses.ROW_ADDRESS.name()).getDataBuffer();
    addresses = addresses.length == root.getRowCount() ? addresses : new long[root.getRowCount()];
    buffer
        .nioBuffer(0, 8 * addresses.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(addresses);
    index = 0;
    batchesRead++;
    vectors.clear();
    loaded = null;
    for (int i = 0; i < readers.length; i++) {
      Column column = scan.columns().get(i);
      Optional<TableColumn> source = table.state().find(column.name());
      FieldVector vector = root.getVector(column.name());
      nulls[i] = row -> false;
      if (column.equals(Addresses.ROW_ID)) {
        readers[i] = batch.cells(column.withType(Type.of(Kind.UINT64)));
      } else if (source.isEmpty() && Addresses.isAddressField(column.name())) {
        int shift = column.equals(Addresses.FRAGMENT_ID) ? 32 : 0;
        readers[i] =
            (row, out) -> {
              out.writeByte(Cells.VALUE);
              out.writeZigzag(addresses[row] >>> shift);
            };
      } else if (source.isEmpty()) {
        nulls[i] = row -> true;
        readers[i] = (row, out) -> out.writeByte(Cells.NULL);
      } else if (source.get().column().type().kind() == Kind.BLOB) {
        BlobReader blobs =
            new BlobReader(table, column, vector, root.getVector("_rowid"), row -> addresses[row]);
        vectors.add(vector);
        blobReaders.add(blobs);
        readers[i] = blobs;
        nulls[i] = blobs::isNull;
      } else {
        vectors.add(vector);
        readers[i] = batch.cells(column);
        nulls[i] = vector::isNull;
      }
    }
  }

  private RuntimeException explain(Exception e) {
    return explain(scan.snapshot(), e);
  }

  static RuntimeException explain(Snapshot snapshot, Exception e) {
    if (!(e instanceof InvalidInput)) {
      // Throws the better explanation if the version is gone.
      OpenTable.reopen(snapshot).close();
    }
    return OpenTable.shared(snapshot).readFailure(e);
  }

  private void closeBlobs() throws Exception {
    AutoCloseables.close(blobReaders);
    blobReaders.clear();
  }

  private void closeScan() throws Exception {
    BatchReader open = batches;
    batches = null;
    AutoCloseables.close(open);
  }

  @Override
  public void close() {
    try {
      closeBlobs();
      closeScan();
    } catch (Exception e) {
      throw explain(e);
    }
  }
}
