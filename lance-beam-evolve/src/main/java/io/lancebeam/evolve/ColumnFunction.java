package io.lancebeam.evolve;

import io.lancebeam.io.ColumnType;
import java.io.Serializable;
import java.util.Map;

/**
 * What {@link RowFunction} and {@link BatchFunction} share. Each worker thread gets a copy of the
 * function, and sets it up once.
 */
public interface ColumnFunction extends Serializable {
  /**
   * The columns that the function computes. Leave it empty to name them with {@link
   * LanceEvolve.ComputeColumns#withOutput} instead.
   */
  default Map<String, ColumnType> outputs() {
    return Map.of();
  }

  /** Runs before the copy's first row: load a model here. A failure fails the job. */
  default void setUp() throws Exception {}

  /** Runs once the job has ended or the copy has been idle for a while, unless the worker dies. */
  default void tearDown() throws Exception {}
}
