package io.lancebeam.core.job;

import java.io.Serializable;

/**
 * A job that is planned when it runs, on the version that is the newest by then. So it can follow
 * another job in its pipeline.
 */
@FunctionalInterface
public interface Maintenance extends Serializable {

  /** Refuses a table that the job cannot work on at all. */
  default void check(JobContext job) {
    TableChecks.run(job.pin(), job.execution(), PipelineContext.standalone());
    job.state().checkEditable();
  }

  /** Refuses what is wrong, and says what there is to do. It reads little, and writes nothing. */
  Work<?> plan(JobContext job);

  /** The error for the user, given that of any step. */
  default RuntimeException explain(RuntimeException error) {
    return error;
  }

  /** The report for the user, given the job's own. */
  default String report(String own) {
    return own;
  }

  /** How the job ended, for the launcher of a job that follows another. */
  default String outcome(JobContext job) {
    return Reports.outcome(job);
  }
}
