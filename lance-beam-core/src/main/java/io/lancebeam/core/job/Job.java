package io.lancebeam.core.job;

import com.google.common.collect.Iterables;
import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.WithNewColumns;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.Schemas;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.OneTask;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One writing transform under construction: from its pin to its commit step. */
public record Job(JobInput input, JobContext context) {
  private static final Logger LOG = LoggerFactory.getLogger(Job.class);

  /** The operations for which a namespace declares a table that it does not know. */
  private static final Set<String> CREATING = Set.of("create", "overwrite", "create-or-append");

  /** A job that a worker plans and runs by itself, as a stream does for each batch. */
  public static Job inProcess(PipelineContext tables, JobContext context) {
    return new Job(new JobInput(tables, Optional.empty()), context);
  }

  /**
   * Builds a job's stages, unless a commit with the user's operation id exists.
   *
   * @param operation the job's name in its report
   */
  public static JobResult expand(
      JobInput input, String operation, JobOptions options, Function<Job, JobResult> stages) {
    Errors.require(
        options.operationId() == null || !options.streams(input),
        "A stream into %s gives each commit an operation id of its own. Leave `withOperationId` out.",
        options.table());
    PipelineContext tables = input.pipeline();
    tables.reach(options.table());
    TableRef table = locate(options, operation, tables);
    Storage.checkScheme(table.uri());
    tables.claim(table);

    // The finalizer searches the versions after the pin, so a search up to the pin is enough.
    Snapshot newest = options.baseVersion() > 0 ? OpenTable.newest(table) : tables.pin(table);
    JobContext atNewest = tables.newJob(newest, operation, options);
    Optional<String> earlier = Reports.replay(atNewest, () -> newest);
    if (earlier.isPresent()) {
      String report = earlier.get();
      String done =
          "%s on %s: committed already under this operation id".formatted(operation, table);
      return new JobResult(
              atNewest.at(OpenTable.newest(table)),
              logged(new Plan(done, List.of())),
              Flow.of("ReportEarlierCommit", List.of(report)),
              () -> report,
              () -> Optional.of(report))
          // The earlier run may have ended before its refresh.
          .refreshing(options.indexRefresh());
    }
    if (options.baseVersion() > 0) {
      tables.pinAt(table, options.baseVersion());
    }
    Snapshot pin = tables.pin(table);
    TableChecks.run(pin, options.execution(), tables);
    JobResult result = stages.apply(new Job(input, atNewest.at(pin)));
    // A stream refreshes by itself, after each commit.
    return options.streams(input) ? result : result.refreshing(options.indexRefresh());
  }

  private static TableRef locate(JobOptions options, String operation, PipelineContext tables) {
    TableName name = options.table();
    if (!CREATING.contains(operation)) {
      return name.locate();
    } else if (options.execution() == Execution.COMMIT) {
      return name.locateOrDeclare();
    }
    // A dry run declares nothing, so the table's name stands in for the location that it would get.
    return name.find()
        .orElseGet(
            () -> {
              TableRef undeclared = new TableRef(name.path(), name.branch(), name.storage());
              tables.pinAbsent(undeclared);
              return undeclared;
            });
  }

  /** The plan of a job with these steps, and then its commit. */
  public static Plan plan(
      JobContext job, List<Plan.Step> steps, Map<String, List<String>> details) {
    Plan.Step last =
        job.execution() == Execution.COMMIT
            ? new Plan.Step(Plan.Stage.COMMIT, "atomic", "at most one new version")
            : new Plan.Step(Plan.Stage.COMMIT, "none", "since this is a dry run");
    return new Plan(
        job.operation()
            + " on "
            + job.table()
            + (job.pin().exists() ? " at version " + job.pin().version() : ""),
        Stream.concat(steps.stream(), Stream.of(last)).toList(),
        details);
  }

  public static Plan logged(Plan plan) {
    LOG.info("Plan: {}", plan.toString().replace("\n  ", "; "));
    return plan;
  }

  public PipelineContext tables() {
    return input.pipeline();
  }

  /** The columns that the pipeline's scans have read from the pinned version. */
  public Set<String> reads() {
    return tables().reads(context.pin());
  }

  /** The pinned version of a table that must exist, and that we can edit. */
  public TableState table() {
    TableState table = PipelineContext.existing(context.pin());
    table.checkEditable();
    return table.adding(context.added());
  }

  /** The job on its table with more columns. {@link #withAddedColumns} has its commit add them. */
  public Job adding(List<Column> given) {
    TableState table = table();
    for (Column column : given) {
      Errors.require(
          !column.type().contains(type -> type.kind() == Kind.NULL),
          "Cannot add column %s to %s: the source has no value that tells its type. State that with `withType`.",
          Errors.quote(column.name()),
          table.table());
    }
    if (given.isEmpty()) {
      return this;
    }
    List<Column> columns = given.stream().map(table::asNewColumn).toList();
    Schemas.check(columns, table.format(), table.table());
    tables()
        .note(
            "The job adds the columns %s to %s."
                .formatted(Errors.quote(Column.names(columns)), table.table()));
    return new Job(input, context.with(context.pin(), Schemas.added(table, columns)));
  }

  /** An operation that also adds this job's new columns, if it has any. */
  public Operation.Factory withAddedColumns(Operation.Factory operation) {
    List<Column> added = context.added().stream().map(TableColumn::column).toList();
    return added.isEmpty()
        ? operation
        : written -> new WithNewColumns(operation.of(written), added);
  }

  /** Ends the plan with its commit step. */
  public JobResult commit(JobPlan steps) {
    JobContext job = context;
    Plan plan = logged(plan(job, steps.steps(), steps.details()));
    Commit commit = steps.commit().reading(reads());
    CommitFinalizer finalizer = new CommitFinalizer(job, plan, commit);
    Optional<Flow<Staged>> caughtUp = commit.catchUp().firstRound(steps.results(), commit);
    Staged nothing = Staged.of(job, List.of());
    Flow<String> report =
        caughtUp.isPresent()
            ? CommitStep.after(
                caughtUp.get(),
                job,
                staged -> finalizer.finish(Iterables.getFirst(staged, nothing)))
            : CommitStep.after(
                steps.results(), job, results -> finalizer.finish(Staged.of(job, results)));
    return new JobResult(job, plan, report);
  }

  /**
   * Runs and commits the plan on this thread, and returns the report. A conflict leaves no file
   * behind.
   */
  public String runNow(JobPlan plan) {
    TaskResult written =
        TaskResult.sum(OneTask.run(plan.results(), context.outcomes(), context.memoryBudget()));
    try {
      return new CommitFinalizer(
              context, plan(context, plan.steps(), plan.details()), plan.commit())
          .finish(Staged.of(context, List.of(written)));
    } catch (RuntimeException e) {
      if (Errors.isConflict(e)) {
        context.discard(written);
      }
      throw e;
    }
  }
}
