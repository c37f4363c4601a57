package io.lancebeam.evolve;

import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.evolve.internal.join.Matching;
import io.lancebeam.evolve.internal.merge.SourceJob;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.SourceTransform;
import java.util.function.UnaryOperator;

/**
 * A transform that matches the rows of a source to those of a table by key.
 *
 * <pre>
 * {@code p.apply(LanceEvolve.upsert(items).matchingOn("sku").from(DataSource.csv("new.csv")));}
 * </pre>
 *
 * @param <T> the transform's own type, which each option returns
 */
public abstract class KeyedTransform<T extends KeyedTransform<T>> extends SourceTransform<T> {
  private static final long serialVersionUID = 1L;

  final SourceJob job;

  KeyedTransform(SourceJob job) {
    this.job = job;
  }

  /** Matches rows on these columns, by the rules of {@link JoinByBizKey}. */
  public T matchingOn(String... keys) {
    return with(job.withMatching(matching -> matching.on(keys)));
  }

  @Override
  public T from(DataSource source) {
    return with(job.withSource(source.spec()));
  }

  /** See {@link JoinByBizKey#withSourceKeys}. */
  public T withSourceKeys(String... keys) {
    return with(job.withMatching(matching -> matching.withSourceKeys(keys)));
  }

  /** See {@link JoinByBizKey#withStrategy}. */
  public T withStrategy(JoinStrategy strategy) {
    Matching.Strategy chosen = Matching.Strategy.valueOf(strategy.name());
    return with(job.withMatching(matching -> matching.withStrategy(chosen)));
  }

  /** See {@link JoinByBizKey#withSourceSizeHint}. A {@link DataSource} needs none. */
  public T withSourceSizeHint(long bytes) {
    return with(job.withMatching(matching -> matching.withSourceBytes(bytes)));
  }

  /**
   * Accepts a source of which no row matches, which otherwise fails a job that cannot insert. A
   * merge that deletes unmatched rows then accepts an empty source too.
   */
  public T allowingNoMatches() {
    return with(job.withMatching(Matching::allowingNoMatches));
  }

  /**
   * Writes {@link io.lancebeam.io.WriteResult#getUnmatchedSourceRows} as Parquet files, also in a
   * dry run, and before a failed validation ends the job.
   *
   * @param folder one that is empty, or holds only such files, which are replaced; for a dry run,
   *     an empty one
   */
  public T withUnmatchedSourceRowsTo(String folder) {
    return with(job.withUnmatchedFolder(folder));
  }

  @Override
  protected final T withBadRows(UnaryOperator<BadRowPolicy> change) {
    return with(job.withBadRows(change.apply(job.badRows())));
  }

  @Override
  protected final JobOptions options() {
    return job.options();
  }

  @Override
  protected final T withOptions(JobOptions options) {
    return with(job.withOptions(any -> options));
  }

  abstract T with(SourceJob changed);
}
