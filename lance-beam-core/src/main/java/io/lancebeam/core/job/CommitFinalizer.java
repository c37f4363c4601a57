package io.lancebeam.core.job;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.commit.CommitLoop;
import io.lancebeam.core.commit.Committed;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.runner.Lineages;
import io.lancebeam.core.table.NewFile;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.metrics.Metrics;

/**
 * Validates a job's results, catches up with other writers, and commits its files. Any number of
 * these may run at once for one job, and they commit at most once.
 */
record CommitFinalizer(JobContext job, Plan plan, Commit commit) implements Serializable {
  private static final int MAX_ROUNDS = 50;

  /** Takes the workers' files and counts, and returns the report as JSON. */
  String finish(Staged staged) {
    if (job.isDryRun()) {
      return Reports.draft(
          job, plan, commit.validation().validate(staged.total().withFiles(List.of())));
    }
    String report =
        catchUpAndCommit(new Staged(staged.base(), validated(staged.total()), staged.superseded()));
    commit.checkpoints().forEach(job.table().storage()::deleteFolderQuietly);
    Lineages.add(Lineage.getSinks(), job.table().uri());
    return report;
  }

  private TaskResult validated(TaskResult total) {
    try {
      return commit.validation().validate(total);
    } catch (InvalidInput e) {
      // No finalizer can commit these files. With checkpoints, a rerun may.
      if (commit.checkpoints().isEmpty()) {
        job.discard(total);
      }
      throw e;
    }
  }

  private String catchUpAndCommit(Staged first) {
    Staged staged = first;
    for (int round = 0; ; round++) {
      try {
        return commit(staged);
      } catch (RuntimeException e) {
        if (!Errors.isConflict(e) || round == MAX_ROUNDS) {
          throw e;
        }
        staged = commit.catchUp().round(staged, commit).orElseThrow(() -> e);
      }
    }
  }

  private String commit(Staged staged) {
    TaskResult total = staged.total();
    Operation operation = commit.operation().of(total.written());
    if (operation.isEmpty()) {
      return Reports.draft(job, plan, total);
    }
    Committed committed =
        new CommitLoop(
                staged.base(),
                job.id(),
                operation,
                commit.footprint(total),
                (base, appended) ->
                    Reports.stored(
                        job,
                        plan,
                        total.plus(Count.ROWS_APPENDED_MEANWHILE, appended),
                        base.snapshot().version(),
                        operation.indexesLosingCoverage(base)))
            .run(job.outcomes().cancellation());
    Metrics.counter("lance-beam", "commits").inc();
    if (!staged.superseded().isEmpty()) {
      discardUnused(staged.superseded(), committed.version());
    }
    return Reports.withUnmatchedKeys(Reports.of(committed), total);
  }

  /** The commit may be that of another finalizer, which had no need to replace these files. */
  private void discardUnused(List<NewFile> files, long version) {
    try (OpenTable made = OpenTable.at(job.table(), version).orElse(null)) {
      if (made != null) {
        Set<String> used = made.state().dataFiles();
        job.discard(
            TaskResult.of(files.stream().filter(file -> !used.contains(file.name())).toList()));
      }
    } catch (StorageFailure unreachable) {
      // The job has committed, and a cleanup will remove the files.
    }
  }
}
