package io.lancebeam.maintain;

import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.io.CommitTransform;
import org.apache.beam.sdk.transforms.SerializableBiFunction;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PInput;

/**
 * A job of {@link LanceMaintain} that has no options of its own.
 *
 * <pre>{@code p.apply(LanceMaintain.compact(items).withDryRun()).runAndWait();}</pre>
 */
public final class TableJob extends CommitTransform<PInput, TableJob> {
  private static final long serialVersionUID = 1L;

  private final JobOptions options;
  private final String operation;
  private final SerializableBiFunction<JobInput, JobOptions, JobResult> job;

  TableJob(JobOptions options, String operation, Maintenance job) {
    this(options, operation, (input, given) -> DeferredJob.expand(input, operation, given, job));
  }

  TableJob(
      JobOptions options,
      String operation,
      SerializableBiFunction<JobInput, JobOptions, JobResult> job) {
    this.options = options;
    this.operation = operation;
    this.job = job;
  }

  @Override
  protected JobResult plan(JobInput input) {
    return job.apply(input, options);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    options.populate(display);
    display.add(DisplayData.item("operation", operation));
  }

  @Override
  protected String getKindString() {
    return "LanceMaintain." + operation;
  }

  @Override
  protected JobOptions options() {
    return options;
  }

  @Override
  protected TableJob withOptions(JobOptions options) {
    return new TableJob(options, operation, job);
  }
}
