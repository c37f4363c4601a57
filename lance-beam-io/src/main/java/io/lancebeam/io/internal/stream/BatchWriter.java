package io.lancebeam.io.internal.stream;

import io.lancebeam.io.internal.job.Commit;
import io.lancebeam.io.internal.job.Input;
import io.lancebeam.io.internal.job.Job;
import io.lancebeam.io.internal.report.Plan;
import io.lancebeam.io.internal.report.TaskResult;
import java.io.Serializable;
import java.util.List;

/** Writes one batch of a stream. It is called again, on a newer version, after a conflict. */
@FunctionalInterface
public interface BatchWriter extends Serializable {
  /** The files of a batch, and how to commit them. */
  record Result(List<Plan.Step> steps, TaskResult written, Commit commit) {}

  /**
   * Plans the batch on the job's snapshot, and writes its files on this thread.
   *
   * @param first whether it is the stream's first batch
   */
  Result write(Job job, Input.Batch batch, boolean first);
}
