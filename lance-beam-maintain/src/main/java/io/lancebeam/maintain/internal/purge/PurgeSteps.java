package io.lancebeam.maintain.internal.purge;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.index.Rebuild;
import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.Execution;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.job.Work;

/** The three jobs of a purge, each of which starts when the one before has committed. */
public final class PurgeSteps {
  private static final String OPERATION = "purge";

  private PurgeSteps() {}

  public static JobResult expand(JobInput input, JobOptions options) {
    JobResult rewritten = DeferredJob.expand(input, OPERATION, options, new RewriteFragments());
    if (options.execution() == Execution.DRY_RUN) {
      return rewritten;
    }
    JobContext job = rewritten.job();
    JobResult rebuilt =
        DeferredJob.after(
            rewritten, "RebuildIndexes", job.next(OPERATION, null), RebuildIndexes::new);
    return DeferredJob.after(
        rebuilt, "RemoveVersions", job.next(OPERATION, null), RemoveVersions::new);
  }

  /**
   * Replaces every index. No segment can be shown to be free of erased values: another tool's may
   * have been merged from older ones, and the centroids of a vector index come from its rows.
   *
   * @param soFar the report of the step before
   */
  private record RebuildIndexes(String soFar) implements Maintenance {

    @Override
    public Work<?> plan(JobContext job) {
      return Rebuild.all(job.state());
    }

    @Override
    public String report(String own) {
      ObjectNode report = Reports.parse(soFar);
      ObjectNode rebuild = Reports.parse(own);
      return (rebuild.path("committed").asBoolean() ? report.set("indexRefresh", rebuild) : report)
          .toString();
    }
  }
}
