package io.lancebeam.core.job;

import io.lancebeam.core.Failure;
import io.lancebeam.core.plan.Flow;
import java.util.Optional;

/** The commit step: one finalizer takes all results, and gives the report as JSON. */
record CommitStep<T>(JobContext job, Flow.Fn<Iterable<T>, String> finalizer)
    implements Flow.Fn<Iterable<T>, String> {
  static <T> Flow<String> after(
      Flow<T> results, JobContext job, Flow.Fn<Iterable<T>, String> finalizer) {
    return results.gather("Commit", new CommitStep<>(job, finalizer));
  }

  @Override
  public String apply(Iterable<T> results) {
    // If an earlier attempt failed for good, the runner's retry must not turn that into a success.
    Optional<Failure> earlier = job.outcomes().finalizerFailure(job.run()).filter(Failure::isFinal);
    if (earlier.isPresent()) {
      throw earlier.get().toException();
    }
    String report;
    try {
      report = finalizer.apply(results);
    } catch (RuntimeException e) {
      throw job.outcomes().failed(job.run(), e);
    } finally {
      job.deleteStaging();
    }
    job.outcomes().succeeded(job.run(), report);
    return report;
  }
}
