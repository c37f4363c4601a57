package io.lancebeam.maintain.internal.compact;

import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Compactions;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/** Rewrites each group of fragments in a task of its own, and swaps them all in one commit. */
public record CompactWork(List<List<Integer>> groups, long rows, List<String> notes)
    implements Work<CompactWork.Result> {
  /**
   * What became of a group.
   *
   * @param rows 0 if it is left alone
   * @param rewritten null then, and in a dry run
   */
  public record Result(int fragments, long rows, Compactions.@Nullable Rewritten rewritten)
      implements Serializable {}

  static CompactWork of(TableState table, List<List<Integer>> groups, List<String> notes) {
    return new CompactWork(groups, groups.stream().mapToLong(table::rowsIn).sum(), notes);
  }

  /** Rewrites each of these fragments by itself. If it cannot, the reason is its only note. */
  public static CompactWork ofEach(TableState table, Set<Integer> fragments) {
    Optional<String> obstacle = GroupRewriter.obstacle(table).filter(any -> !fragments.isEmpty());
    return of(table, fragments.stream().map(List::of).toList(), obstacle.stream().toList());
  }

  @Override
  public Plan.Step describe() {
    return new Plan.Step(
        Plan.Stage.WRITE,
        "fragments",
        "%d fragments of %d rows become %d"
            .formatted(groups.stream().mapToInt(List::size).sum(), rows, groups.size()));
  }

  @Override
  public List<Task<Result>> tasks(JobContext job) {

    return groups.stream().<Task<Result>>map(group -> worker -> rewrite(worker, group)).toList();
  }

  private static Result rewrite(JobContext job, List<Integer> group) {
    if (GroupRewriter.hasExternalBlobs(job.state(), group)) {
      return new Result(0, 0, null);
    }
    long rows = job.state().rowsIn(group);
    Compactions.Rewritten rewritten = job.isDryRun() ? null : GroupRewriter.rewrite(job, group);
    Metrics.counter("lance-beam", "rowsRead").inc(rows);
    return new Result(group.size(), rows, rewritten);
  }

  @Override
  public TaskResult count(List<Result> results) {
    List<NewFile> files =
        rewritten(results).stream().flatMap(group -> group.files().stream()).toList();
    // Other jobs read from this count that rows have moved.
    return TaskResult.of(Count.ROWS_MOVED, results.stream().mapToLong(Result::rows).sum())
        .plus(Count.FRAGMENTS_REMOVED, results.stream().mapToLong(Result::fragments).sum())
        .plus(Count.FRAGMENTS_WRITTEN, results.stream().filter(result -> result.rows() > 0).count())
        .plus(Count.BYTES_WRITTEN, files.stream().mapToLong(NewFile::bytes).sum());
  }

  @Override
  public Map<String, List<String>> details(List<Result> results) {
    List<String> all = new ArrayList<>(notes);
    if (results.stream().anyMatch(result -> result.rows() == 0)) {
      all.add(
          "Fragments that point to blobs outside the table were left alone, since a copy would take those in.");
    }
    return Map.of("notes", all);
  }

  private static List<Compactions.Rewritten> rewritten(List<Result> results) {
    return results.stream().flatMap(result -> Stream.ofNullable(result.rewritten())).toList();
  }

  @Override
  public Operation operation(JobContext job, List<Result> results) {
    return new ReplaceFragments(job.state(), rewritten(results));
  }
}
