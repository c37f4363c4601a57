package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.row.VectorReader;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * A function's results.
 *
 * @param columns read the vectors in the types of the table's columns
 * @param converts whether one of those readers converts values, and so may refuse a row
 * @param owners the batches that hold their memory
 */
public record ResultBatch(
    LoadedBatch vectors,
    List<VectorReader> columns,
    boolean converts,
    List<VectorSchemaRoot> owners)
    implements AutoCloseable {
  /** Appends a row's cells. */
  void write(int row, ByteWriter out) {
    for (VectorReader column : columns) {
      column.write(row, out);
    }
  }

  void writeAll(int count, ByteWriter out) {
    for (int row = 0; row < count; row++) {
      write(row, out);
    }
  }

  @Override
  public void close() {
    owners.forEach(VectorSchemaRoot::close);
  }
}
