package io.lancebeam.evolve.internal.merge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.join.SourceValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;

/** Binds the clauses for one kind of row, and collects the table's columns that they read. */
final class ClauseBinder {
  private final TableState table;
  private final ColumnTarget.Mode mode;
  private final SourceValues values;
  private final Instant now;

  /** The key's columns, if a row starts with them, and then the source's values if it has any. */
  private final List<Column> inputs;

  private final int keyCount;
  private final Set<Reference.Side> sides;
  private final Map<String, Integer> targetPlaces = new HashMap<>();
  private final Set<String> named = new TreeSet<>();

  /**
   * Binds clauses for rows that have these sides.
   *
   * @param key the key's columns if the rows are new, and otherwise none
   */
  ClauseBinder(
      JobContext job,
      ColumnTarget.Mode mode,
      SourceValues values,
      List<Column> key,
      Set<Reference.Side> sides) {
    this.table = job.state();
    this.now = job.now();
    this.mode = mode;
    this.values = values;
    this.keyCount = key.size();
    this.sides = sides;
    this.inputs = new ArrayList<>(key);
    if (sides.contains(Reference.Side.SOURCE)) {
      inputs.addAll(SourceValue.columns(values.all()));
    }
  }

  /** The table's columns that the expressions name. */
  Set<String> reads() {
    return named;
  }

  /** Binds clauses, of which those that write give a value to each of the outputs. */
  Clauses bind(List<Clause> clauses, List<Column> outputs) {
    List<Clauses.Bound> bound = new ArrayList<>();
    for (Clause clause : clauses) {
      String title =
          clause.action().title()
              + (clause.isUnconditional() ? "" : " on " + Errors.quote(clause.condition()));
      try {
        Value condition =
            clause.isUnconditional()
                ? null
                : expression(
                    clause.condition(),
                    columns -> Expression.filter(clause.condition(), columns, now));
        boolean writes =
            clause.action() == Clause.Action.UPDATE || clause.action() == Clause.Action.INSERT;
        bound.add(
            new Clauses.Bound(
                title, clause.action(), condition, writes ? outputs(clause, outputs) : List.of()));
      } catch (InvalidInput e) {
        InvalidInput failure =
            Errors.invalid(
                "Cannot merge into %s: there is an error in %s. %s%s",
                table.table(),
                clause.action().title(),
                e.getMessage(),
                String.valueOf(e.getMessage()).contains("there is no column")
                    ? " Name a column as source.NAME or target.NAME."
                    : "");
        failure.initCause(e);
        throw failure;
      }
    }
    return new Clauses(table.table().toString(), List.copyOf(inputs), outputs, bound);
  }

  private List<Clauses.Output> outputs(Clause clause, List<Column> outputs) {
    Map<String, List<Clauses.Assignment>> byColumn = new HashMap<>();
    Consumer<Clauses.Assignment> add =
        assignment ->
            byColumn
                .computeIfAbsent(assignment.field().column().name(), any -> new ArrayList<>())
                .add(assignment);
    for (int i = 0; i < keyCount; i++) {
      add.accept(new Clauses.Assignment(table.field(inputs.get(i).name()), input(i), mode));
    }
    values
        .columnsOf(clause)
        .forEach(
            name ->
                add.accept(
                    new Clauses.Assignment(
                        table.field(name), input(keyCount + values.placeOf(name)), mode)));
    clause
        .assignments()
        .forEach(
            (name, sql) -> {
              FieldPath field = table.field(name);
              Value value =
                  expression(
                      sql, columns -> Expression.value(sql, columns, now, field.field().type()));
              Compatibility.checkConvertible(
                  value.type(), field.field().withName(name), table.table().toString());
              add.accept(new Clauses.Assignment(field, value, mode));
            });
    List<Clauses.Output> bound = new ArrayList<>();
    for (Column column : outputs) {
      // A whole struct comes before its fields.
      List<Clauses.Assignment> assignments =
          byColumn.getOrDefault(column.name(), List.of()).stream()
              .sorted(Comparator.comparingInt(assignment -> assignment.field().steps().size()))
              .toList();
      boolean replaced =
          mode != ColumnTarget.Mode.FILL
              && !assignments.isEmpty()
              && assignments.get(0).field().isColumn();
      bound.add(
          new Clauses.Output(
              replaced || !sides.contains(Reference.Side.TARGET) ? -1 : targetPlace(column),
              assignments));
    }
    return bound;
  }

  private Value input(int place) {
    return new Value.Given(place, inputs.get(place).type());
  }

  private int targetPlace(Column column) {
    return targetPlaces.computeIfAbsent(
        column.name(),
        any -> {
          inputs.add(column);
          return inputs.size() - 1;
        });
  }

  /** Binds an expression to the columns that it names, each with its side. */
  private Value expression(String sql, Function<List<Column>, Expression> bind) {
    Map<Column, Integer> places = new LinkedHashMap<>();
    for (Reference reference : Reference.in(new SqlText(sql))) {
      int place = place(reference);
      places.put(
          Column.of(reference.side().qualify(reference.column()), inputs.get(place).type()), place);
    }
    Expression expression = bind.apply(List.copyOf(places.keySet()));
    return new Value.Sql(expression, expression.inputs().stream().map(places::get).toList());
  }

  private int place(Reference reference) {
    Errors.require(
        sides.contains(reference.side()),
        "It cannot use %s: its rows match no row of the %s.",
        Errors.quote(reference.side().qualify(reference.column())),
        reference.side() == Reference.Side.SOURCE ? "source" : "table");
    String name = SourceValues.spelledAsIn(table, reference.column());
    if (reference.side() == Reference.Side.SOURCE) {
      return keyCount + values.placeOf(name);
    }
    named.add(name);
    return targetPlace(table.column(name).column());
  }
}
