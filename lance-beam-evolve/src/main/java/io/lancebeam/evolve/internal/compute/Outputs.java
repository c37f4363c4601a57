package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.UpdateAndAddColumns;
import io.lancebeam.core.commit.UpdateFragments;
import io.lancebeam.core.lance.Expressions;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import java.io.Serializable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns that a computation writes, resolved against a table, and their inputs.
 *
 * @param written the columns of each new file: the outputs, and then their fingerprints, of which
 *     those that the table has come first
 * @param fingerprinted for each fingerprint column, the index of its output
 * @param fingerprint null if the function has no version, so that its rows count as stale
 * @param onlyStale whether stored fingerprints choose the rows
 */
record Outputs(
    List<Column> inputs,
    List<Column> columns,
    List<Column> written,
    List<Integer> fingerprinted,
    @Nullable Fingerprint fingerprint,
    Mode mode,
    boolean onlyStale)
    implements Serializable {

  static Outputs of(TableState table, ComputeJob job, List<Column> inputs) {
    List<String> names = job.names();
    List<Column> declared = declared(table, job, inputs);
    boolean exist = table.find(names.get(0)).isPresent();
    Errors.require(
        names.stream().allMatch(name -> table.find(name).isPresent() == exist),
        "Some of the columns %s exist in %s, and some do not. Add the missing ones with alter first, or compute them in a job of their own.",
        Errors.quote(names),
        table.table());
    Mode mode = !exist ? Mode.ADD : job.onlyNull() ? Mode.FILL : Mode.UPDATE;
    Predicate<Integer> stored = i -> table.find(Fingerprint.columnOf(names.get(i))).isPresent();
    // Any job that replaces the values replaces their fingerprints, or those would vouch for them.
    List<Integer> fingerprinted =
        IntStream.range(0, names.size())
            .boxed()
            .filter(i -> job.version() != null || (mode != Mode.FILL && stored.test(i)))
            .sorted(Comparator.comparing(stored.negate()::test))
            .toList();
    List<Column> columns =
        exist ? table.targetsOf(declared) : declared.stream().map(table::asNewColumn).toList();
    Stream<Column> fingerprints =
        fingerprinted.stream().map(i -> fingerprintColumn(table, columns.get(i).name(), columns));
    return new Outputs(
        inputs,
        columns,
        Stream.concat(columns.stream(), fingerprints).toList(),
        fingerprinted,
        fingerprint(table, job, inputs),
        mode,
        mode == Mode.UPDATE && job.version() != null);
  }

  private static List<Column> declared(TableState table, ComputeJob job, List<Column> inputs) {
    if (job.computation() instanceof Computation.Sql expression) {
      String name = job.names().get(0);
      Type stated = job.types().get(name);
      Type wanted = table.find(name).map(stored -> stored.column().type()).orElse(stated);
      Type computed = Expressions.typeOf(expression.sql(), inputs, wanted);
      return List.of(Column.of(name, stated == null ? computed : stated));
    }
    return job.names().stream()
        .map(name -> Column.of(name, requireNonNull(job.types().get(name))))
        .toList();
  }

  private static Column fingerprintColumn(TableState table, String output, List<Column> outputs) {
    String name = Fingerprint.columnOf(output);
    Column column =
        table.find(name).map(TableColumn::column).orElse(Column.of(name, Fingerprint.TYPE));
    Errors.require(
        column.type().equals(Fingerprint.TYPE)
            && column.nullable()
            && Column.find(outputs, name).isEmpty(),
        "The fingerprints of %s go into the column %s of %s, which is taken for other values. Rename that column.",
        Errors.quote(output),
        Errors.quote(name),
        table.table());
    return column;
  }

  private static @Nullable Fingerprint fingerprint(
      TableState table, ComputeJob job, List<Column> inputs) {
    String version = job.version();
    String sql = job.expressionText();
    if (version == null) {
      return sql == null ? null : Fingerprint.of(sql, inputs);
    }
    Errors.require(
        sql != null || !version.isEmpty(),
        "`onlyWhereStale` needs a version of the function, such as \"v1\". Change it whenever the results change.");
    Errors.require(
        job.names().stream()
            .flatMap(name -> Stream.of(name, Fingerprint.columnOf(name)))
            .allMatch(name -> Column.find(inputs, name).isEmpty()),
        "Cannot keep %s of %s current: an output is among the inputs, so every run would make its rows stale. Compute another column.",
        Errors.quote(job.names()),
        table.table());
    return Fingerprint.of(
        sql == null ? version : version.isEmpty() ? sql : sql + "\0" + version, inputs);
  }

  /** The columns that a task reads: the inputs, and then what {@link ChosenRows} tests. */
  List<Column> scanned() {
    List<Column> scanned = new ArrayList<>(inputs);
    for (Column output : columns) {
      if (mode == Mode.FILL) {
        scanned.add(output);
      } else if (onlyStale) {
        // A blob's descriptor tells whether it is NULL, so its bytes need not be read.
        scanned.add(
            output.type().kind() == Kind.BLOB
                ? output.withType(BeamTypes.BLOB_DESCRIPTOR)
                : output);
        scanned.add(Column.of(Fingerprint.columnOf(output.name()), Fingerprint.TYPE));
      }
    }
    return List.copyOf(scanned);
  }

  /** Gives all the {@link #written} columns. */
  Evaluator evaluator(Computation computation, Instant now) {
    return withFingerprints(computation.evaluator(inputs, columns, now));
  }

  Evaluator withFingerprints(Evaluator evaluator) {
    return fingerprinted.isEmpty() ? evaluator : new FingerprintEvaluator(evaluator, this);
  }

  Operation.Factory operation(TableState table) {
    List<Column> present =
        written.stream().filter(column -> table.find(column.name()).isPresent()).toList();
    if (mode == Mode.ADD) {
      // Another tool may have dropped an output, and left its fingerprints.
      return AlterSchema.of(written, Map.of(), Column.names(present), List.of());
    }
    List<Column> absent = List.copyOf(written.subList(present.size(), written.size()));
    return absent.isEmpty()
        ? UpdateFragments.updating(present)
        : UpdateAndAddColumns.of(present, absent);
  }
}
