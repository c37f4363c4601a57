package io.lancebeam.benchmarks.files;

import io.lancebeam.benchmarks.data.Column;
import java.io.IOException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Arrow batches whose cells come from a function. */
final class GeneratedBatches extends ArrowReader {
  private static final int BATCH_BYTES = 16 << 20;

  /** The value of a column at a position. */
  interface Cells {
    @Nullable Object at(Column column, int position);
  }

  private final List<Column> columns;
  private final Cells cells;
  private final int end;
  private int next;

  GeneratedBatches(List<Column> columns, int start, int end, Cells cells) {
    super(Vectors.ALLOCATOR);
    this.columns = columns;
    this.cells = cells;
    this.next = start;
    this.end = end;
  }

  /** Where the given one of several equal parts begins. */
  static int startOf(int part, int parts, int rows) {
    return (int) ((long) rows * part / parts);
  }

  @Override
  public boolean loadNextBatch() throws IOException {
    int rows = Math.min(end - next, BATCH_BYTES / columns.stream().mapToInt(Column::bytes).sum());
    if (rows == 0) {
      return false;
    }
    VectorSchemaRoot batch = getVectorSchemaRoot();
    for (Column column : columns) {
      FieldVector vector = batch.getVector(column.label());
      vector.setInitialCapacity(rows);
      vector.allocateNew();
      for (int row = 0; row < rows; row++) {
        Vectors.set(vector, row, cells.at(column, next + row));
      }
    }
    batch.setRowCount(rows);
    next += rows;
    return true;
  }

  @Override
  public long bytesRead() {
    return 0;
  }

  @Override
  protected void closeReadSource() {}

  @Override
  protected Schema readSchema() {
    return new Schema(columns.stream().map(Vectors::field).toList());
  }
}
