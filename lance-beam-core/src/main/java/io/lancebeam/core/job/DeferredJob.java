package io.lancebeam.core.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.runner.ElementCoder;
import io.lancebeam.core.runner.Lineages;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.transforms.Wait;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;

/**
 * The stages of a {@link Maintenance} job: one worker plans, all run its tasks, and one finalizer
 * commits. The plan reaches the finalizer as the result of an extra task, since a runner may
 * compute twice what is consumed twice.
 */
public final class DeferredJob {
  /** The index of the extra task. Its result is a {@link Finish}. */
  private static final long FINISH = -1;

  /** A task. A retried planner may have pinned another version, so each plan has an id. */
  private record Assigned(UUID plan, long index, JobContext job, Work.Task<Serializable> task)
      implements Serializable {
    Result run() {
      return new Result(plan, index, task.run(job));
    }
  }

  private record Result(UUID plan, long index, Serializable value) implements Serializable {}

  /** Takes the results of a plan's tasks in their order, and gives the report. */
  private interface Finish extends Flow.Fn<List<Serializable>, String> {}

  private DeferredJob() {}

  /**
   * Adds a job that starts with the pipeline, or else when its input is complete. In the first case
   * it is also validated now.
   *
   * @param operation the job's name in its report
   */
  public static JobResult expand(
      JobInput input, String operation, JobOptions options, Maintenance maintenance) {
    PipelineContext tables = input.pipeline();
    tables.reach(options.table());
    TableRef table = options.table().locate();
    Storage.checkScheme(table.uri());
    tables.reportThrough(table);
    Snapshot stated = options.table().namedVersion(table).orElse(Snapshot.absent(table));
    JobContext job = tables.newJob(stated, operation, options);
    Flow<String> start = Flow.of("Start", List.of(""));
    Plan plan = Job.plan(job, List.of(), Map.of());
    if (input.rows().isPresent()) {
      Errors.require(
          !input.isUnbounded(),
          "The %s of %s cannot wait for an unbounded input. Run it in a pipeline of its own.",
          operation,
          table);
      start = waiting(start, input.rows().get());
    } else if (earlier(job).isEmpty()) {
      JobContext pinned = pin(job, maintenance);
      plan = Job.plan(pinned, List.of(maintenance.plan(pinned).describe()), Map.of());
    }
    return new JobResult(job, plan, stages(start, job, any -> maintenance))
        .refreshing(options.indexRefresh());
  }

  private static Flow<String> waiting(Flow<String> start, PCollection<?> signal) {
    return new BeamFlow<>(
        graph ->
            graph
                .add(start)
                .apply(
                    "Wait", Wait.on(signal.apply("InOneWindow", Window.into(new GlobalWindows()))))
                .setCoder(new ElementCoder<>()));
  }

  /**
   * Adds a job that is made of another's report, and whose own report stands for both. To cancel it
   * cancels both.
   *
   * @param name that of its stages
   */
  public static JobResult after(
      JobResult first, String name, JobContext job, Flow.Fn<String, Maintenance> maintenance) {
    return new JobResult(
            job,
            first.plan(),
            first.report().stage(name, report -> stages(report, job, maintenance)),
            () -> maintenance.apply(first.outcome().get()).outcome(job),
            () -> {
              // What counts is whether the first job has committed.
              var unused = Reports.cancel(job);
              return first.cancel().get();
            })
        .withUnmatched(first.unmatched());
  }

  /** The stages of a job that is made of its trigger's one element. */
  private static Flow<String> stages(
      Flow<String> trigger, JobContext job, Flow.Fn<String, Maintenance> maintenance) {
    Flow<Assigned> tasks =
        trigger.flatMap(
            "Plan",
            (element, out) -> {
              Maintenance made = maintenance.apply(element);
              explained(made, () -> plan(job, made)).forEach(out);
            });
    Flow<Result> results =
        Flow.group(
            "RunTasks",
            tasks,
            Assigned.class,
            Assigned::index,
            (group, out) -> group.forEach(task -> out.accept(task.run())));
    return CommitStep.after(results, job, DeferredJob::finish);
  }

  /** Plans a job, runs its tasks and commits it, all on this thread. Returns its report. */
  public static String runInProcess(JobContext unpinned, Maintenance maintenance) {
    JobContext job = pin(unpinned, maintenance);
    Work<?> work = maintenance.plan(job);
    List<Serializable> results =
        work.tasks(job).stream().<Serializable>map(task -> task.run(job)).toList();
    return maintenance.report(commit(job, work, results));
  }

  private static Optional<String> earlier(JobContext job) {
    return Reports.replay(job, () -> OpenTable.newest(job.table()));
  }

  /** The job on its stated version, or else on the newest. */
  public static JobContext pin(JobContext job, Maintenance maintenance) {
    JobContext pinned = job.pin().exists() ? job : job.at(OpenTable.pin(job.table()));
    PipelineContext.existing(pinned.pin());
    maintenance.check(pinned);
    return pinned;
  }

  private static List<Assigned> plan(JobContext unpinned, Maintenance maintenance) {
    // The finalizer searches the versions after the pin, so the search here must come after it.
    JobContext job = pin(unpinned, maintenance);
    UUID plan = UUID.randomUUID();
    String replayed = earlier(job).map(maintenance::report).orElse(null);
    if (replayed != null) {
      return List.of(new Assigned(plan, FINISH, job, any -> (Finish) none -> replayed));
    }
    Lineages.add(Lineage.getSources(), job.table().uri());
    Work<?> work = maintenance.plan(job);
    Job.logged(Job.plan(job, List.of(work.describe()), Map.of()));
    List<Assigned> tasks = new ArrayList<>();
    for (Work.Task<? extends Serializable> task : work.tasks(job)) {
      tasks.add(
          new Assigned(
              plan, tasks.size(), job, worker -> explained(maintenance, () -> task.run(worker))));
    }
    int expected = tasks.size();
    Finish finish =
        results -> {
          if (results.size() != expected) {
            throw maintenance.explain(
                new IllegalStateException(
                    "The runner lost a worker, and planned the job on %s twice. Nothing was committed. Run it again."
                        .formatted(job.table())));
          }
          return explained(maintenance, () -> maintenance.report(commit(job, work, results)));
        };
    tasks.add(new Assigned(plan, FINISH, job, any -> finish));
    return tasks;
  }

  private static String finish(Iterable<Result> results) {
    List<Result> all = Lists.newArrayList(results);
    UUID plan =
        all.stream().filter(result -> result.index() == FINISH).findFirst().orElseThrow().plan();
    Map<Long, Serializable> values = new TreeMap<>();
    all.stream()
        .filter(result -> result.plan().equals(plan))
        .forEach(result -> values.put(result.index(), result.value()));
    Finish finish = (Finish) requireNonNull(values.remove(FINISH));
    return finish.apply(List.copyOf(values.values()));
  }

  @SuppressWarnings("unchecked") // The results are those of this work's own tasks.
  private static <R extends Serializable> String commit(
      JobContext job, Work<R> work, List<Serializable> ofTasks) {
    List<R> results = (List<R>) ofTasks;
    Plan plan = Job.plan(job, List.of(work.describe()), work.details(results));
    return new CommitFinalizer(job, plan, Commit.of(written -> work.operation(job, results)))
        .finish(Staged.of(job, List.of(work.count(results))));
  }

  private static <T> T explained(Maintenance maintenance, Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      throw maintenance.explain(e);
    }
  }
}
