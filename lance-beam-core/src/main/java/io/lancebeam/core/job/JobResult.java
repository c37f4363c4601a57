package io.lancebeam.core.job;

import io.lancebeam.core.Errors;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A job that is planned, and ready to run. Reports are JSON.
 *
 * @param outcome gives the report once the pipeline has ended, or throws the job's error
 * @param cancel keeps this JVM from committing the job, and gives the report if it has committed
 * @param unmatched plans the steps that give the source's unmatched rows
 * @param refresh which indexes are still to be refreshed after the job
 */
public record JobResult(
    JobContext job,
    Plan plan,
    Flow<String> report,
    Supplier<String> outcome,
    Supplier<Optional<String>> cancel,
    Supplier<Rows> unmatched,
    RefreshMode refresh) {
  /** Chunks of rows, and the columns of those. */
  public record Rows(Flow<byte[]> chunks, List<Column> columns) {}

  public JobResult(
      JobContext job,
      Plan plan,
      Flow<String> report,
      Supplier<String> outcome,
      Supplier<Optional<String>> cancel) {
    this(
        job,
        plan,
        report,
        outcome,
        cancel,
        () -> {
          throw Errors.invalid(
              "The job (%s) matches no bounded source by key, so it has no unmatched source rows.",
              plan.job());
        },
        RefreshMode.NEVER);
  }

  /** A job whose last step is a {@link CommitStep}. */
  JobResult(JobContext job, Plan plan, Flow<String> report) {
    this(job, plan, report, () -> Reports.outcome(job), () -> Reports.cancel(job));
  }

  public JobResult withUnmatched(Supplier<Rows> rows) {
    return new JobResult(job, plan, report, outcome, cancel, rows, refresh);
  }

  JobResult refreshing(RefreshMode mode) {
    return new JobResult(job, plan, report, outcome, cancel, unmatched, mode);
  }
}
