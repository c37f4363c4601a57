package io.lancebeam.core.stream;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.Committed;
import io.lancebeam.core.commit.OperationIds;
import io.lancebeam.core.commit.SafetyCheck;
import io.lancebeam.core.index.RefreshAfterJob;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.JobPlan;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.job.RefreshMode;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.util.BackOff;
import org.apache.beam.sdk.util.BackOffUtils;
import org.apache.beam.sdk.util.FluentBackoff;
import org.apache.beam.sdk.util.Sleeper;
import org.joda.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a batch exactly once, however often the runner delivers it. The table's history tells
 * whether that has happened, and a conflict has the batch written again on the newest version.
 */
record BatchCommit(
    JobContext stream, List<Column> columns, BatchPlanner planner, RefreshMode refresh)
    implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(BatchCommit.class);
  private static final FluentBackoff BACKOFF =
      FluentBackoff.DEFAULT
          .withInitialBackoff(Duration.millis(20))
          .withMaxBackoff(Duration.standardSeconds(10));

  /** The report; none if the batch changed nothing when it was first delivered. */
  Optional<String> run(SealedBatch batch, PipelineContext tables) {
    try {

      Optional<String> report =
          untilNoConflict(() -> attempt(batch, tables))
              .map(
                  done ->
                      untilNoConflict(
                          () -> RefreshAfterJob.runInProcess(refresh, done.job(), done.report())));
      report.ifPresent(json -> stream.outcomes().succeeded(stream.run(), json));
      return report;
    } catch (RuntimeException e) {
      throw stream.outcomes().failed(e);
    }
  }

  private record Done(JobContext job, String report) {}

  private Optional<Done> attempt(SealedBatch batch, PipelineContext tables) {
    JobContext job = stream.forBatch(OpenTable.newest(stream.table()), batch.operationId());
    Optional<OperationIds.Entry> last = OperationIds.recorded(job.pin(), batch.stream());
    long lastSequence = last.map(entry -> Long.valueOf(entry.digest())).orElse(-1L);
    Errors.require(
        lastSequence < batch.sequence() || last.orElseThrow().version() > batch.after(),
        "The stream into %s was restored from a checkpoint that is older than its commit of version %s, so it would write rows twice. Restore its newest checkpoint. If the stream had ended or was being drained, there is none: inspect the table, and start a new stream after the last row that it holds.",
        job.table(),
        last.map(OperationIds.Entry::version).orElse(0L));
    if (last.isPresent() && lastSequence < batch.sequence()) {
      return Optional.of(write(Job.inProcess(tables, job), batch));
    }
    boolean superseded = last.isPresent();
    // The commit loop searches the versions after the pin.
    for (long version = job.pin().version(); version > batch.after(); version--) {
      Optional<Committed> commit = commitAt(version, batch);
      long sequence =
          commit.flatMap(found -> batch.sequenceIn(found.properties().operationId())).orElse(-1L);
      if (sequence == batch.sequence()) {
        String report = Reports.of(SafetyCheck.ofFound(job.table(), commit.orElseThrow()));
        return Optional.of(new Done(job, Reports.replayed(report)));
      } else if (sequence >= 0 && sequence < batch.sequence()) {
        break;
      }
      // A batch that made no version must not be applied again, on top of the later ones.
      superseded |= sequence > batch.sequence();
      if (commit.isEmpty() && Manifests.locate(job.table(), version).isEmpty()) {
        if (superseded) {
          break;
        }
        throw Errors.commitUnknown(
            batch.operationId(),
            "It is unknown whether the stream's batch %d is in %s: a cleanup has removed version %d, which may have been its commit. Keep versions for longer than the stream may be down. To go on, inspect the table and start the stream without its checkpoint."
                .formatted(batch.sequence(), job.table(), version));
      }
    }
    return superseded ? Optional.empty() : Optional.of(write(Job.inProcess(tables, job), batch));
  }

  private Optional<Committed> commitAt(long version, SealedBatch batch) {
    return CommitProperties.of(Transactions.read(stream.table(), version))
        .filter(found -> batch.sequenceIn(found.operationId()).isPresent())
        .map(found -> new Committed(version, found));
  }

  private Done write(Job job, SealedBatch batch) {
    JobPlan plan = planner.plan(job, batch.rows(columns), batch.sequence() == 0);
    return new Done(job.context(), job.runNow(plan));
  }

  private <T> T untilNoConflict(Supplier<T> step) {
    BackOff backoff = BACKOFF.backoff();
    while (true) {
      stream.outcomes().cancellation().check();
      try {
        return step.get();
      } catch (RuntimeException e) {
        if (!Errors.isConflict(e)) {
          throw e;
        }
        LOG.info("A conflict has the stream's batch done again. {}", e.getMessage());
        Metrics.counter("lance-beam", "batchConflicts").inc();
      }
      try {
        BackOffUtils.next(Sleeper.DEFAULT, backoff);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IllegalStateException("Interrupted while committing to " + stream.table(), e);
      }
    }
  }
}
