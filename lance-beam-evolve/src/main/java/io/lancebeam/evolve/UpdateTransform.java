package io.lancebeam.evolve;

import io.lancebeam.evolve.internal.merge.SourceJob;
import java.util.List;

/**
 * A transform that gives the rows of a table values from a source.
 *
 * <pre>{@code events.apply(LanceEvolve.upsert(stock).matchingOn("sku").keepingGreatest("seq"));}
 * </pre>
 *
 * @param <T> the transform's own type, which each option returns
 */
public abstract class UpdateTransform<T extends UpdateTransform<T>> extends KeyedWriteTransform<T> {
  private static final long serialVersionUID = 1L;

  UpdateTransform(SourceJob job) {
    super(job);
  }

  /**
   * Of the rows with one key, keeps that with the greatest value of these columns, the first of
   * which counts most; NULL is least. If the table has the columns, its row takes part too, and
   * stays if its value is greater.
   */
  public T keepingGreatest(String... columns) {
    return with(job.withMatching(matching -> matching.keepingGreatest(columns)));
  }

  /** Commits only if at least this share of the table's rows match: 0 (the default) to 1. */
  public T withMinimumCoverage(double share) {
    return with(job.withMinimumCoverage(share));
  }

  /**
   * States the table's columns that the input's values were computed from, where this pipeline did
   * not read them itself. Another writer's change to one of them is then a conflict.
   */
  public T withColumnsRead(String... columns) {
    return with(job.withReads(List.of(columns)));
  }

  /**
   * Lets a rerun reuse the fragments that a failed run finished, where their values are the same.
   *
   * @param location a folder that all workers reach, with the table's storage options
   * @param sourceVersion any text; change it to ignore earlier checkpoints
   */
  public T withCheckpoints(String location, String sourceVersion) {
    return with(job.withCheckpoints(location, sourceVersion));
  }
}
