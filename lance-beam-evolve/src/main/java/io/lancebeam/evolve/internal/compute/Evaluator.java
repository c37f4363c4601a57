package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.LoadedBatch;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A function from rows of input cells to rows of output cells. One thread uses it at a time. */
public interface Evaluator extends Serializable {
  default void setUp() throws Exception {}

  /**
   * Reads {@code count} rows and appends as many, in the types of the table's columns. If it
   * throws, what it appended is dropped, and unless that is a {@link WrongShape}, one of the rows
   * is bad.
   */
  void evaluate(ByteReader rows, int count, ByteWriter results) throws Exception;

  /**
   * Evaluates a range of a batch that Lance read, without turning its rows into cells. Returns null
   * if it cannot take its inputs from that batch.
   */
  default @Nullable ResultBatch evaluateScanned(LoadedBatch batch, int first, int count)
      throws Exception {
    return null;
  }

  default void tearDown() throws Exception {}

  /** Whether it takes rows one by one, so that a failure is always that of a single row. */
  default boolean isRowByRow() {
    return false;
  }
}
