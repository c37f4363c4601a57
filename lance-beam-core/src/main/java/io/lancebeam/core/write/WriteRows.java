package io.lancebeam.core.write;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.ReplaceTable;
import io.lancebeam.core.commit.UpdateFragments;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.Commit;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobPlan;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.Schemas;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.table.Check;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stages of a create, append or overwrite.
 *
 * @param format the format that the user asked for
 * @param types the types that the user stated for a new table's columns
 */
public record WriteRows(
    @Nullable Format format,
    Map<String, Type> types,
    int rowsPerFragment,
    boolean stableRowIds,
    boolean evolvesSchema,
    BadRowPolicy badRows)
    implements Serializable {
  /** What is read, where it goes, and what commits it. */
  public record Planned(Input input, NewFragments.Target target, Operation.Factory operation) {
    public Planned {
      Errors.require(
          !target.columns().isEmpty(),
          "There are no columns in %s to write to %s.",
          input.name(),
          target.job().table());
    }

    Shape shape() {
      return Shape.converting(input.columns(), target.columns());
    }

    List<Plan.Step> steps() {
      return List.of(
          new Plan.Step(
              Plan.Stage.WRITE,
              "fragments",
              "%s in format %s, from %s"
                  .formatted(
                      Errors.quote(Column.names(target.columns())),
                      target.format(),
                      input.name())));
    }
  }

  public Planned append(Job pinned, Input.Opener from) {
    TableState table = pinned.table();
    checkRowIds(table);
    Errors.require(
        format == null || format.equals(table.format()),
        "Cannot append to %s in format %s: the table is in format %s. Leave the format out.",
        table.table(),
        format,
        table.format());
    Errors.require(
        types.isEmpty(),
        "An append writes the types that the columns of %s have. Leave `withColumnType` out.",
        table.table());
    Input input =
        from.open(
            new SourceRequest(List.of(), table.types()).withImplicitOnly(List.of()), List.of());
    List<Column> lacking =
        input.columns().stream().filter(column -> table.find(column.name()).isEmpty()).toList();
    if (!evolvesSchema && !lacking.isEmpty()) {
      throw Errors.invalid(
          "%s To add it, set `withSchemaEvolution`.",
          Column.missing(
                  lacking.get(0).name(), table.table().toString(), Column.names(table.columns()))
              .getMessage());
    }
    Job job = pinned.adding(lacking);
    List<Column> columns = job.table().targetsOf(input.columns());
    table.checkInsertable(Column.names(columns));
    return new Planned(
        input,
        new NewFragments.Target(
            job.context(),
            table.format(),
            columns,
            rowsPerFragment,
            RowChecks.ofInserts(table, List.of())),
        job.withAddedColumns(UpdateFragments.appending(columns)));
  }

  /** Appends if there is a table, whatever the options for a new one say. */
  public Planned createOrAppend(Job job, Input.Opener from) {
    return job.context().pin().exists()
        ? new WriteRows(null, Map.of(), rowsPerFragment, false, evolvesSchema, badRows)
            .append(job, from)
        : overwrite(job, from);
  }

  public Planned create(Job job, Input.Opener from) {
    Errors.require(
        !job.context().pin().exists(),
        "Cannot create %s: it exists already. Append to it or overwrite it instead.",
        job.context().table());
    return overwrite(job, from);
  }

  public Planned overwrite(Job job, Input.Opener from) {
    Snapshot pin = job.context().pin();
    Errors.require(
        pin.exists() || pin.table().branch().isEmpty(),
        "There is no %s. Create the branch with Lance first.",
        pin.table());
    Input input = from.open(new SourceRequest(List.of(), types), List.of());
    TableState old = pin.exists() ? job.context().state() : TableState.absent(pin.table());
    checkRowIds(old);
    Format chosen =
        format != null
            ? format
            : pin.exists() && old.format().isWritable()
                ? old.format()
                : Format.defaultFor(
                    Stream.concat(
                        input.columns().stream().map(Column::type), types.values().stream()));
    Column.select(input.columns(), List.copyOf(types.keySet()), input.name());
    List<Column> columns = new ArrayList<>();
    for (Column given : input.columns()) {
      Column column = given.withType(types.getOrDefault(given.name(), given.type()));
      Compatibility.checkConvertible(given.type(), column, pin.table().toString());
      chosen.checkNewColumn(column, pin.table());
      columns.add(column);
    }
    NewSchema schema = NewSchema.of(columns, input.metadata(), old, job.tables()::warn);
    Schemas.check(schema.columns(), chosen, pin.table());
    RowChecks checks =
        RowChecks.of(
            Check.in(schema.metadata(), pin.table()), schema.columns(), List.of(), pin.table());
    return new Planned(
        input,
        new NewFragments.Target(job.context(), chosen, schema.columns(), rowsPerFragment, checks),
        ReplaceTable.with(schema.columns(), schema.metadata(), chosen, stableRowIds));
  }

  private void checkRowIds(TableState table) {
    Errors.require(
        !stableRowIds || table.stableRowIds() || !table.snapshot().exists(),
        "Cannot give %s stable row ids: only a new table can get them. Copy it into one.",
        table.table());
  }

  /**
   * Plans the steps that write the rows. Those of files or a table are written where they are read.
   */
  public JobPlan plan(Planned planned) {
    NewFragments.Target target = planned.target();
    Input input = badRows.screen(planned.input(), List.of(), "ScreenRows");
    Flow<TaskResult> written =
        input instanceof Input.FromSource files
            ? RowRange.write(
                target,
                RowRange.cut(files.splits(planned.shape()), rowsPerFragment),
                files.location())
            : input.read(planned.shape()).mapBundles("Write", () -> new NewFragments(target, 0));
    return badRows.addTo(
        new JobPlan(planned.steps(), written, Commit.of(planned.operation())),
        input,
        target.job(),
        Count.ROWS_INSERTED);
  }
}
