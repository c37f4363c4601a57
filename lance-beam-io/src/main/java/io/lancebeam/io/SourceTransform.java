package io.lancebeam.io;

import io.lancebeam.core.job.BadRowPolicy;
import java.util.function.UnaryOperator;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PInput;
import org.joda.time.Duration;

/**
 * A transform that takes rows from a source: the collection that it is applied to, or a {@link
 * DataSource}.
 *
 * <pre>{@code p.apply(LanceIO.write(items).from(DataSource.csv("new.csv")).withBadRowsTo("bad"));}
 * </pre>
 *
 * @param <T> the transform's own type, which each option returns
 */
public abstract class SourceTransform<T extends SourceTransform<T>>
    extends CommitTransform<PInput, T> {
  private static final long serialVersionUID = 1L;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  protected SourceTransform() {}

  /** Takes the source's rows from files or a table. Apply the transform to the pipeline then. */
  public abstract T from(DataSource source);

  /**
   * Accepts an unbounded input, and commits it in batches, each at most this long after its first
   * row came. Every element takes effect exactly once, and each batch gives a report. A bounded
   * input still makes one commit. The first batch of a write may create the table. In an update or
   * a merge, keys that repeat within a batch need {@code keepingGreatest}.
   */
  public T withTriggeringFrequency(Duration frequency) {
    return withOptions(options().withTriggeringFrequency(frequency));
  }

  /**
   * Sends the source's bad rows to the handler, and goes on without them. A row is bad if it cannot
   * be read, or if a value does not fit its column.
   */
  public T withErrorHandler(ErrorHandler<BadRecord, ?> handler) {
    return withBadRows(policy -> policy.withHandler(handler));
  }

  /**
   * As {@link #withErrorHandler}, but writes each bad row's place and cause into a folder, as JSON
   * Lines.
   */
  public T withBadRowsTo(String folder) {
    return withBadRows(policy -> policy.withFolder(folder));
  }

  /**
   * Commits only if at most this share of the source's rows is bad. By default the job fails if all
   * are, or over a tenth of 100 or more. A stream has no limit.
   */
  public T withMaxBadRowShare(double share) {
    return withBadRows(policy -> policy.withMaxShare(share));
  }

  /**
   * A copy with another policy for bad rows.
   *
   * @hidden
   */
  @Internal
  protected abstract T withBadRows(UnaryOperator<BadRowPolicy> change);
}
