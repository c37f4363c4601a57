package io.lancebeam.io.internal.job;

import com.google.common.base.Suppliers;
import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.report.Plan;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * A job that has been added to a pipeline. Reports are JSON.
 *
 * @param outcome gives the report once the pipeline has ended, or throws the job's error
 * @param cancel keeps this JVM from committing the job, and gives the report if it has committed
 * @param unmatched adds the stages that give the source's unmatched rows
 * @param refresh what a refresh of indexes after the job needs, unless none may follow
 */
public record JobResult(
    Plan plan,
    PCollection<String> report,
    Supplier<String> outcome,
    Supplier<Optional<String>> cancel,
    Supplier<PCollection<Row>> unmatched,
    Optional<Refresh> refresh) {
  /** The user's choice, and the job that is followed. */
  public record Refresh(RefreshMode mode, JobContext job) implements Serializable {}

  public JobResult(
      Plan plan,
      PCollection<String> report,
      Supplier<String> outcome,
      Supplier<Optional<String>> cancel) {
    this(
        plan,
        report,
        outcome,
        cancel,
        () -> {
          throw Errors.invalid(
              "The job (%s) matches no bounded source by key, so it has no unmatched source rows.",
              plan.job());
        },
        Optional.empty());
  }

  public JobResult withUnmatched(Supplier<PCollection<Row>> rows) {
    return new JobResult(plan, report, outcome, cancel, Suppliers.memoize(rows::get), refresh);
  }

  JobResult refreshing(RefreshMode mode, JobContext job) {
    return new JobResult(
        plan,
        report,
        outcome,
        cancel,
        unmatched,
        Optional.of(new Refresh(mode, job))
            // A stream refreshes by itself, after each commit.
            .filter(any -> report.isBounded() == PCollection.IsBounded.BOUNDED)
            .filter(any -> mode != RefreshMode.NEVER && job.execution() == Execution.COMMIT));
  }
}
