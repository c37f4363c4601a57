package io.lancebeam.io.internal.write;

import io.lancebeam.io.internal.job.Commit;
import io.lancebeam.io.internal.job.Input;
import io.lancebeam.io.internal.job.Job;
import io.lancebeam.io.internal.job.JobOptions;
import io.lancebeam.io.internal.job.JobResult;
import io.lancebeam.io.internal.stream.BatchWriter;
import io.lancebeam.io.internal.stream.StreamJob;
import io.lancebeam.io.internal.table.Snapshot;
import java.util.Map;

/**
 * Appends each batch of a stream.
 *
 * @param creates whether the first batch makes the table
 */
public record AppendStream(WriteRows rows, boolean creates) implements BatchWriter {
  /** Validates the stream against the table as it is now, and adds its stages. */
  public JobResult expand(Job job, JobOptions options, Input.Opener from) {
    Snapshot pin = job.context().pin();
    // A job that is restored from a checkpoint finds the table that it made.
    WriteRows.Planned planned =
        plan(job, from, pin.exists() && creates && StreamJob.wasMadeOtherwise(pin.table()));
    return StreamJob.expand(job, options, planned.input(), planned.steps(), this);
  }

  private WriteRows.Planned plan(Job job, Input.Opener from, boolean first) {
    if (!creates) {
      return rows.append(job, from);
    }
    return first || !job.context().pin().exists()
        ? rows.create(job, from)
        : new WriteRows(null, Map.of(), rows.rowsPerFragment(), false).append(job, from);
  }

  @Override
  public Result write(Job job, Input.Batch batch, boolean first) {
    WriteRows.Planned planned = plan(job, (request, keys) -> batch, first);
    try (NewFragments fragments = new NewFragments(planned.target(), 0)) {
      fragments.addAll(batch.rows(planned.shape()));
      return new Result(planned.steps(), fragments.finish(), Commit.of(planned.operation()));
    }
  }
}
