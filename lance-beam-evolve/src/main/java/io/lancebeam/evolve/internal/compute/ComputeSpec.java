package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.catchup.Carry;
import io.lancebeam.evolve.internal.catchup.Rule;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.evolve.internal.fragment.CheckedRows;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.io.Serializable;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker needs to compute a job's columns.
 *
 * @param rowLimit 0 for none
 * @param calls null to call the evaluator on the task's own thread
 * @param maxBadRows more of them in one part fail the job at once; -1 if the first does
 */
record ComputeSpec(
    ColumnTarget target,
    Outputs outputs,
    Scan scan,
    long rowLimit,
    boolean callsFunction,
    Evaluator evaluator,
    @Nullable CallLimits calls,
    int batchRows,
    long partRows,
    long maxBadRows,
    RowChecks checks,
    Checkpoints checkpoints)
    implements Serializable {

  JobContext job() {
    return target.job();
  }

  List<Column> inputs() {
    return outputs.inputs();
  }

  /** A dry run does not call a user's function, which may be slow or paid for. */
  boolean onlyCounts() {
    return callsFunction && job().isDryRun();
  }

  /** The start of an error's message. */
  String cannotCompute() {
    return "Cannot compute "
        + Errors.quote(Column.names(outputs.columns()))
        + " of "
        + job().table();
  }

  /** Writes a fragment's results, in one pass over them. */
  TaskResult write(int fragment, Supplier<SortedRows> results) {
    return target
        .writer()
        .write(fragment, () -> CheckedRows.of(target, checks, fragment, results.get()));
  }

  /** Writes a fragment's results from where its parts have staged them. */
  TaskResult write(int fragment, List<Run> staged) {
    return write(fragment, () -> Run.merge(staged, job().staging().storage()));
  }

  /** Validates the scan, and cuts every fragment into tasks. */
  List<Part> parts() {
    Scanners.check(scan);
    TableState table = job().state();
    return table.fragments().values().stream()
        .flatMap(fragment -> Part.of(scan, table, fragment, partRows).stream())
        .toList();
  }

  /** The join that finds a moved row again, by its inputs and the columns of the filter. */
  Carry carry() {
    List<Column> filtered =
        scan.filter() == null ? List.of() : scan.filter().columnsAmong(job().state().columns());
    return Carry.of(
        Stream.concat(inputs().stream(), filtered.stream()).distinct().toList(),
        target,
        Rule.BY_INPUTS);
  }
}
