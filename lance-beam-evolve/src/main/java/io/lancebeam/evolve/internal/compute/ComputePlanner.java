package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.Commit;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobPlan;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Validation;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.catchup.Rounds;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import io.lancebeam.evolve.internal.fragment.Coverage;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;

/** Validates a {@link ComputeJob} against its table, and plans its steps and its commit. */
public final class ComputePlanner {
  private final Job job;
  private final ComputeJob settings;
  private final ComputeSpec spec;
  private final Commit commit;

  public static JobResult expand(JobInput input, ComputeJob settings) {
    return expand(input, settings, planner -> planner.commit(ComputeStep::compute));
  }

  static JobResult expand(
      JobInput input, ComputeJob settings, Function<ComputePlanner, JobResult> steps) {
    JobOptions options = settings.options().describedBy(settings.parameters());
    return Job.expand(
        input, "compute", options, job -> steps.apply(new ComputePlanner(job, settings)));
  }

  private ComputePlanner(Job job, ComputeJob settings) {
    this.job = job;
    this.settings = settings;
    validate(settings);
    TableState table = job.table();
    Instant now = job.context().now();
    SqlText filter = Optional.ofNullable(settings.filter()).map(sql -> sql.at(now)).orElse(null);
    Outputs outputs = Outputs.of(table, settings, settings.inputColumns(table));
    ColumnTarget target = new ColumnTarget(job.context(), outputs.written(), outputs.mode());
    target.validate();
    List<Column> updated = outputs.mode() == Mode.ADD ? List.of() : outputs.columns();
    RowChecks checks = RowChecks.ofUpdates(table, updated, List.of());
    Set<String> reads = new Scan(table.snapshot(), outputs.inputs(), filter).reads(table);
    reads.addAll(checks.readsBeside(outputs.columns()));
    // This text goes into the names of checkpoints, and so is a stored format.
    String key =
        Arrays.asList(
                Column.names(outputs.inputs()),
                filter == null ? null : filter.text(),
                settings.expressionText())
            + checks.checkpointKey()
            + (settings.version() == null ? "" : " stale: " + settings.version())
            + (settings.rowLimit() == 0 ? "" : " limit: " + settings.rowLimit());
    boolean allowsBadRows = !settings.badRows().equals(BadRowPolicy.NONE);
    Double share = allowsBadRows ? settings.badRows().maxShare() : Double.valueOf(0);
    BadRowLimit limit =
        new BadRowLimit(
            target, settings.names(), share, settings.resumes(), settings.rowLimit() > 0);
    this.spec =
        new ComputeSpec(
            target,
            outputs,
            new Scan(table.snapshot(), outputs.scanned(), filter),
            settings.rowLimit(),
            settings.callsFunction(),
            outputs.evaluator(settings.computation(), now),
            settings.calls(),
            settings.rowsPerBatch(),
            settings.partRows() > 0
                ? settings.partRows()
                : Part.defaultRows(table.rows(), settings.checkpoint() != null),
            allowsBadRows ? limit.mostBadRows() : -1,
            checks,
            target.checkpoints(Optional.ofNullable(settings.checkpoint()), reads, key));
    this.commit =
        Commit.of(outputs.operation(table))
            .with(new Rounds(spec.carry(), target, checks, true, settings.skipsConflicts()))
            .reading(reads)
            .withCheckpoints(spec.checkpoints().folders())
            .validating(limit)
            .validating(new Coverage(table.table(), table.rows(), 0))
            .validating(
                settings.resumes()
                    ? total -> total.plus(Count.ROWS_REMAINING, total.get(Count.BAD_ROWS))
                    : Validation.NONE);
  }

  private static void validate(ComputeJob settings) {
    Errors.require(
        settings.badRows().handler() != null || settings.badRecordColumns().isEmpty(),
        "`withBadRecordColumns` needs `withErrorHandler`, which gets the records.");
    Errors.require(
        settings.rowLimit() == 0 || settings.resumes(),
        "With a row limit (`withRowLimit`), a rerun could compute the same rows again. Add `onlyWhereStale` or `onlyWhereNull`.");
    Errors.require(
        !settings.skipsConflicts() || settings.resumes(),
        "`skipConflicts` leaves rows for a rerun to find, so it needs `onlyWhereStale` or `onlyWhereNull`.");
  }

  ComputeSpec spec() {
    return spec;
  }

  /** Plans the commit alone, for a caller that only wants the {@link #spec}. */
  JobResult commitNothing() {
    return job.commit(JobPlan.of(commit));
  }

  /** Commits what the steps write. A dry run of a function only counts the rows instead. */
  JobResult commit(Function<ComputeSpec, Flow<FinishedPart>> steps) {
    JobContext context = job.context();
    Flow<FinishedPart> finished =
        (spec.onlyCounts() ? ComputeStep.count(spec) : steps.apply(spec)).named("Write");
    ErrorHandler<BadRecord, ?> handler = settings.badRows().handler();
    String folder = settings.badRows().folder();
    List<Column> named = job.table().columns(settings.badRecordColumns());
    Scanners.check(new Scan(context.pin(), named, null));
    Flow<FinishedPart> reported =
        handler == null ? finished : new ToBadRecords(spec, named).sendTo(handler, finished);
    String detail =
        "%s, in tasks of at most %d rows"
            .formatted(Errors.quote(settings.computation().name()), spec.partRows());
    return job.commit(
        new JobPlan(
            List.of(new Plan.Step(Plan.Stage.DECIDE, "compute", detail), spec.target().describe()),
            reported.map("Count", part -> part.report(folder, context)),
            spec.onlyCounts()
                ? commit
                : commit.validating(total -> total.plus(Count.ROWS_CHANGED, 0))));
  }
}
