package io.lancebeam.evolve.internal.compute;

import io.lancebeam.io.internal.cells.In;
import io.lancebeam.io.internal.cells.Out;
import java.io.Serializable;

/** A function from rows of input cells to rows of output cells. One thread uses it at a time. */
public interface Evaluator extends Serializable {
  default void setUp() throws Exception {}

  /**
   * Reads {@code count} rows and appends as many, in the types of the table's columns. If it
   * throws, what it appended is dropped.
   */
  void evaluate(In rows, int count, Out results) throws Exception;

  default void tearDown() throws Exception {}

  /** Whether it takes rows one by one, so that a failure is always that of a single row. */
  default boolean isRowByRow() {
    return false;
  }
}
