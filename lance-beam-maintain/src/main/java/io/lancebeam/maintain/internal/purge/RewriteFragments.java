package io.lancebeam.maintain.internal.purge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.SetProperties;
import io.lancebeam.core.index.Rebuild;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.maintain.internal.compact.CompactWork;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * The first step of a purge: it copies the live rows and columns of each fragment that holds
 * anything else. It always makes a version, since the newest one's transaction may hold a value
 * too, such as the filter of another tool's delete.
 */
record RewriteFragments() implements Maintenance {

  @Override
  public Work<?> plan(JobContext job) {
    TableState table = job.state();
    table.require(Access.MOVE_ROWS, "purge");
    table.require(Access.DELETE_FILES, "purge");
    Errors.require(
        Manifests.basePaths(table.snapshot()).isEmpty(),
        "Cannot purge %s: it shares files with another table or branch, and cannot erase those. Copy its rows to a new table; or delete it, and purge the table that it comes from.",
        table.table());
    Set<Integer> stale = new TreeSet<>(table.fragmentsWithUnusedFields());
    table.fragments().values().stream()
        .filter(fragment -> fragment.liveRows() < fragment.physicalRows())
        .forEach(fragment -> stale.add(fragment.id()));
    RemoveVersions.checkNames(
        table,
        table.fragments().values().stream()
            .filter(fragment -> !stale.contains(fragment.id()))
            .flatMap(fragment -> fragment.files().stream())
            .map(file -> "data/" + file.path()));
    // This refuses an index that cannot be built again, before anything is changed.
    var unused = Rebuild.all(table);
    Scanners.check(new Scan(table.snapshot(), table.columns(), null));
    CompactWork copies = CompactWork.ofEach(table, stale);
    Errors.require(
        copies.notes().isEmpty(),
        "Cannot purge %s. %s",
        table.table(),
        String.join(" ", copies.notes()));
    return new Copies(copies);
  }

  /** A compaction that must leave no fragment alone. */
  private record Copies(CompactWork work) implements Work<CompactWork.Result> {
    @Override
    public Plan.Step describe() {
      Plan.Step step = work.describe();
      return new Plan.Step(
          step.stage(),
          step.name(),
          step.detail()
              + "; then all indexes are built anew, and all earlier versions are removed");
    }

    @Override
    public List<Task<CompactWork.Result>> tasks(JobContext job) {
      return work.tasks(job);
    }

    @Override
    public TaskResult count(List<CompactWork.Result> results) {
      Errors.require(
          results.stream().allMatch(result -> result.rows() > 0),
          "Cannot purge the table: a fragment with erased values points to blobs outside the table, which a copy would take in. Compact it with Lance first.");
      return work.count(results);
    }

    @Override
    public Operation operation(JobContext job, List<CompactWork.Result> results) {
      return results.isEmpty() ? new SetProperties(Map.of()) : work.operation(job, results);
    }
  }
}
