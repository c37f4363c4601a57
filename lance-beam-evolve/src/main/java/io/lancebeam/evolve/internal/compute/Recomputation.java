package io.lancebeam.evolve.internal.compute;

import com.google.common.collect.Lists;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.compute.CallPool.Outcome;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** Computed columns that a merge keeps current. */
public record Recomputation(ComputeJob definition) implements Serializable {

  /** Resolves its columns, which must exist. */
  public Bound bind(JobContext job) {
    TableState table = job.state();
    List<Column> inputs = table.columns(Column.names(definition.inputColumns(table)));
    Outputs outputs = Outputs.of(table, definition, inputs);
    Errors.require(
        outputs.written().stream().allMatch(column -> table.find(column.name()).isPresent()),
        "`recomputing` keeps columns current that exist, and %s lacks some of %s. Run the same computation as a job of its own first.",
        table.table(),
        Errors.quote(Column.names(outputs.written())));
    Evaluator evaluator = outputs.evaluator(definition.computation(), job.now());
    return new Bound(job, definition, inputs, outputs.written(), evaluator);
  }

  /** A recomputation on one version. */
  public record Bound(
      JobContext job,
      ComputeJob settings,
      List<Column> inputs,
      List<Column> outputs,
      Evaluator evaluator)
      implements Serializable {

    /** Whether it gives results. A dry run calls no function. */
    public boolean computes() {
      return !settings.callsFunction() || !job.isDryRun();
    }

    /** The results of rows whose inputs start at these positions. */
    public ByteReader evaluate(byte[] rows, List<Integer> starts) {
      List<List<Integer>> batches =
          Lists.partition(starts, evaluator.isRowByRow() ? 1 : settings.rowsPerBatch());
      CallLimits calls = settings.calls();
      List<Future<Outcome>> pooled = new ArrayList<>();
      if (calls != null) {
        CallPool pool = CallPool.of(job, evaluator, calls);
        batches.forEach(batch -> pooled.add(pool.submit(rows, batch.get(0), batch.size())));
      }
      ByteWriter results = new ByteWriter();
      try {
        for (int i = 0; i < batches.size(); i++) {
          List<Integer> batch = batches.get(i);
          Outcome outcome =
              calls == null
                  ? WarmEvaluators.with(
                      job, evaluator, warm -> Outcome.of(warm, rows, batch.get(0), batch.size()))
                  : CallPool.await(pooled.get(i));
          if (outcome.failure() != null) {
            throw failure(new ByteReader().at(rows, batch.get(0)), batch.size(), outcome.failure());
          }
          results.write(outcome.results().array(), 0, outcome.results().size());
        }
      } finally {
        pooled.forEach(call -> call.cancel(true));
      }
      return new ByteReader(results.toArray());
    }

    private InvalidInput failure(ByteReader rows, int count, Exception cause) {
      String where = count == 1 ? "in the row where" : "in the batch that starts with";
      String start =
          "Cannot compute %s of %s, %s %s"
              .formatted(
                  Errors.quote(outputs.get(0).name()),
                  job.table(),
                  where,
                  RowKeys.show(inputs, rows));
      return BadRows.failure(start, settings.callsFunction(), cause);
    }

    /** Tears the function down, once the job has ended. */
    public TaskResult release(TaskResult total) {
      WarmEvaluators.release(job);
      return total;
    }
  }
}
