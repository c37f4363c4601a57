package io.lancebeam.core.job;

import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import java.io.Serializable;
import java.util.List;

/**
 * A job's finished work, ready for its commit.
 *
 * @param base the version whose fragments the files fit: the pin, or one that the job has caught up
 *     with
 * @param superseded the job's files that a catch-up has replaced
 */
public record Staged(Snapshot base, TaskResult total, List<NewFile> superseded)
    implements Serializable {
  /** The work that was done on the pin. */
  public static Staged of(JobContext job, Iterable<TaskResult> results) {
    return new Staged(job.pin(), TaskResult.sum(results), List.of());
  }
}
