package io.lancebeam.benchmarks.data;

import java.util.Set;

/** The systems that run side by side. */
public enum Contender implements Labelled {
  LANCE_BEAM,
  /** The lance-beam of another checkout, such as that before a change. */
  BASELINE,
  LANCE_SPARK,
  LANCE_SPARK_MERGE,
  LANCE_NATIVE,
  PYLANCE,
  DUCKDB,
  DELTA,
  DELTA_DV,
  FLOOR;

  public boolean runs(Workload workload) {
    boolean sparse = workload == Workload.SPARSE_UPDATE || workload == Workload.SPARSE_INDEXED;
    return switch (this) {
      case LANCE_BEAM, BASELINE -> true;
      // It has no statement for a vector index.
      case LANCE_SPARK -> workload != Workload.INDEX_IVF_PQ;
      case LANCE_SPARK_MERGE -> sparse;
      // A merge adds no column.
      case LANCE_NATIVE ->
          sparse
              || workload == Workload.JOIN_UPDATE
              || workload == Workload.UPSERT
              || workload.isUpkeep();
      case PYLANCE ->
          Set.of(
                  Workload.DERIVE_SQL,
                  Workload.JOIN_ADD,
                  Workload.JOIN_UPDATE,
                  Workload.SPARSE_UPDATE,
                  Workload.UPSERT)
              .contains(workload);
      case DUCKDB -> workload == Workload.JOIN_ADD;
      case DELTA, DELTA_DV, FLOOR -> !workload.needsLance();
    };
  }

  /**
   * Whether it is lance-beam or lance-spark, whose times lie so close that a machine's drift can
   * swap them. These start cold in every round, and no figure of theirs serves two workloads.
   */
  public boolean isClose() {
    return this == LANCE_BEAM || this == BASELINE || family() == LANCE_SPARK;
  }

  /** The system of which this one is a variant, or itself. */
  public Contender family() {
    return switch (this) {
      case LANCE_SPARK_MERGE -> LANCE_SPARK;
      case DELTA_DV -> DELTA;
      default -> this;
    };
  }
}
