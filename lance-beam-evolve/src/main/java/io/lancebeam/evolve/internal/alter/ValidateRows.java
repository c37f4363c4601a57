package io.lancebeam.evolve.internal.alter;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Validation;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Constraints;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.FieldMetadata;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Kind;
import io.lancebeam.evolve.internal.fragment.FragmentTask;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Tests every row against new constraints, and stops the commit if one breaks any.
 *
 * @param required the columns that become NOT NULL
 * @param shown the columns that identify a row in a message
 */
record ValidateRows(JobContext job, List<Column> required, List<Column> shown, RowChecks checks)
    implements FragmentTask, Validation {

  static ValidateRows of(JobContext job, Constraints constraints) {
    TableState table = job.state();
    List<Column> declared = table.tableColumns().stream().map(TableColumn::declared).toList();
    List<String> key =
        FieldMetadata.keyFields(declared).stream().map(FieldPath::columnOf).distinct().toList();
    ValidateRows rows =
        new ValidateRows(
            job,
            table.columns(constraints.required()),
            List.copyOf(RowChecks.identifying(table.columns(), key)),
            RowChecks.ofNew(constraints.addedChecks(), table.columns(), key, table.table()));
    Scanners.check(new Scan(table.snapshot(), rows.columns(), null));
    return rows;
  }

  private List<Column> columns() {
    List<Column> columns = new ArrayList<>();
    for (Column column : required) {
      // A blob's descriptor tells whether it is NULL, so its bytes need not be read.
      columns.add(
          column.type().kind() == Kind.BLOB ? column.withType(BeamTypes.BLOB_DESCRIPTOR) : column);
    }
    return Stream.of(columns, shown, checks.inputs()).flatMap(List::stream).toList();
  }

  List<String> reads() {
    return Stream.concat(Column.names(required).stream(), checks.readsBeside(List.of()).stream())
        .distinct()
        .toList();
  }

  Plan.Step describe() {
    return new Plan.Step(Plan.Stage.DECIDE, "validate", "every row, in " + Errors.quote(reads()));
  }

  @Override
  public TaskResult run(int fragment) {
    List<String> examples = new ArrayList<>();
    long[] broken = {0};
    Consumer<Supplier<String>> violations =
        example -> {
          if (broken[0]++ < TaskResult.MAX_EXAMPLES) {
            examples.add(example.get());
          }
        };
    RowChecks.Batch batch =
        checks.new Batch((check, row) -> violations.accept(() -> row.get() + " breaks " + check));
    List<Column> columns = columns();
    int firstInput = columns.size() - checks.inputs().size();
    ByteWriter cells = new ByteWriter();
    try (LiveRows rows = new LiveRows(job.state(), job.state().fragment(fragment), columns)) {
      for (ScanCursor cursor = rows.cursor(); cursor.advance(); cells.clear()) {
        for (int i = 0; i < required.size(); i++) {
          if (cursor.isNull(i)) {
            Column column = required.get(i);
            violations.accept(
                () -> show(rows.cursor()) + " is NULL in " + Errors.quote(column.name()));
          }
        }
        if (!checks.checks().isEmpty()) {
          cursor.write(firstInput, columns.size(), cells);
          batch.add(cursor.address(), cells);
        }
      }
    }
    batch.flush();
    return TaskResult.ofExamples(examples).plus(Count.BAD_ROWS, broken[0]);
  }

  private String show(ScanCursor row) {

    ByteWriter cells = new ByteWriter();
    row.write(required.size(), required.size() + shown.size(), cells);
    return "the row at address "
        + Addresses.show(row.address())
        + (shown.isEmpty() ? "" : " with " + RowKeys.show(shown, new ByteReader(cells.array())));
  }

  @Override
  public TaskResult validate(TaskResult total) {
    Errors.require(
        total.get(Count.BAD_ROWS) == 0,
        "Cannot add the constraints to %s: its rows break them %s time(s). Correct or delete those rows first. Among them:\n  %s",
        job.table(),
        total.get(Count.BAD_ROWS),
        String.join("\n  ", total.examples()));
    return total;
  }
}
