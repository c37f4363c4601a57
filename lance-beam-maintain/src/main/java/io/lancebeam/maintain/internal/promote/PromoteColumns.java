package io.lancebeam.maintain.internal.promote;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.commit.UpdateAndAddColumns;
import io.lancebeam.core.commit.UpdateFragments;
import io.lancebeam.core.job.Commit;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobPlan;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.Refs;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.catchup.Carry;
import io.lancebeam.evolve.internal.catchup.Message;
import io.lancebeam.evolve.internal.catchup.Rounds;
import io.lancebeam.evolve.internal.catchup.Rule;
import io.lancebeam.evolve.internal.catchup.Side;
import io.lancebeam.evolve.internal.catchup.Values;
import io.lancebeam.evolve.internal.compute.Fingerprint;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Copies columns of a branch into the equal rows of a table.
 *
 * @param key none to match rows on all other columns
 */
public record PromoteColumns(String branch, List<String> names, List<String> key)
    implements Serializable {
  public JobResult expand(Job job) {
    TableState table = job.table();
    TableRef from = table.table().onBranch(branch);
    Errors.require(
        !from.equals(table.table()),
        "Cannot promote the branch %s to itself. Name another branch.",
        Errors.quote(branch));
    TableState source;
    try (OpenTable newest = OpenTable.existing(from)) {
      source = newest.state();
    }
    List<Column> columns = columns(table, source);
    List<Column> present =
        columns.stream().filter(column -> table.find(column.name()).isPresent()).toList();
    List<Column> absent = List.copyOf(columns.subList(present.size(), columns.size()));
    ColumnTarget target =
        new ColumnTarget(
            job.context(),
            columns,
            present.isEmpty() ? ColumnTarget.Mode.ADD : ColumnTarget.Mode.UPDATE);
    target.validate();
    List<Column> matched = matched(table, source, columns);
    Scanners.check(
        new Scan(
            source.snapshot(), Stream.concat(matched.stream(), columns.stream()).toList(), null));
    Scanners.check(new Scan(table.snapshot(), matched, null));
    RowChecks checks = RowChecks.ofUpdates(table, present, key);

    List<Side> sides =
        new ArrayList<>(Side.of(Side.Role.TARGET, table.snapshot(), table.fragments().keySet()));
    source
        .fragments()
        .keySet()
        .forEach(
            id ->
                sides.add(
                    new Side(
                        Side.Role.ANSWERED,
                        source.snapshot(),
                        id,
                        null,
                        new Values.InTable(source.snapshot(), id, columns))));
    start(from)
        .filter(any -> !present.isEmpty())
        .ifPresent(
            first ->
                sides.addAll(
                    Side.of(Side.Role.ANCESTOR, first.snapshot(), first.fragments().keySet())));
    Carry carry = Carry.of(matched, target, Rule.THREE_WAY);
    // As one element, since the job's graph holds it.
    Flow<Message> tasks =
        Flow.of("Plan", List.of(Carry.tasks(table.snapshot(), sides)))
            .flatMap("EachFragment", List::forEach);
    Snapshot pin = table.snapshot();
    Flow<TaskResult> results =
        Flow.group(
            "Collect",
            carry.write(carry.match(tasks), target, checks),
            Message.class,
            any -> 0L,
            (all, out) -> out.accept(result(pin, Message.Tally.sum(all))));
    return job.commit(
        new JobPlan(
            List.of(
                new Plan.Step(
                    Plan.Stage.LOCATE,
                    "hashes",
                    "the rows of %s are matched on %s"
                        .formatted(from, Errors.quote(Column.names(matched)))),
                target.describe()),
            results,
            Commit.of(
                    present.isEmpty()
                        ? AlterSchema.adding(columns)
                        : absent.isEmpty()
                            ? UpdateFragments.updating(present)
                            : UpdateAndAddColumns.of(present, absent))
                .reading(Column.names(matched))
                .reading(checks.readsBeside(columns))
                .with(
                    new Rounds(
                        Carry.of(matched, target, Rule.BY_INPUTS), target, checks, false, false))));
  }

  /** The named columns and their fingerprints. Those that the table has come first. */
  private List<Column> columns(TableState table, TableState source) {
    names.forEach(source::column);
    Errors.require(
        Collections.disjoint(names, key),
        "The key %s cannot be among the columns to promote.",
        Errors.quote(key));
    return Stream.concat(names.stream(), names.stream().map(Fingerprint::columnOf))
        .distinct()
        .flatMap(
            name -> table.find(name).or(() -> source.find(name)).map(TableColumn::column).stream())
        .map(column -> checked(table, source, column))
        .sorted(Comparator.comparing(column -> table.find(column.name()).isEmpty()))
        .toList();
  }

  private static Column checked(TableState table, TableState source, Column column) {
    if (table.find(column.name()).isEmpty()) {
      table.format().checkNewColumn(column, table.table());
      return column.withNullable(true);
    }
    table.checkWritable(column);
    source
        .find(column.name())
        .map(TableColumn::column)
        .ifPresent(theirs -> checkSameType(column, theirs, source));
    return column;
  }

  private static void checkSameType(Column ours, Column theirs, TableState source) {
    Errors.require(
        ours.type().equals(theirs.type()) && (ours.nullable() || !theirs.nullable()),
        "Cannot promote from %s: its column %s is %s%s, but the table's is %s%s. Alter one of them first.",
        source.table(),
        Errors.quote(ours.name()),
        theirs.type(),
        theirs.nullable() ? "" : " NOT NULL",
        ours.type(),
        ours.nullable() ? "" : " NOT NULL");
  }

  private List<Column> matched(TableState table, TableState source, List<Column> written) {
    if (!key.isEmpty()) {
      table
          .columns(key)
          .forEach(
              column ->
                  checkSameType(
                      column.withNullable(true), source.column(column.name()).column(), source));
      return table.columns(key);
    }
    Map<String, Type> theirs = source.types();
    return table.columns().stream()
        .filter(
            column ->
                Column.find(written, column.name()).isEmpty()
                    && column.type().equals(theirs.get(column.name()))
                    && !column.type().contains(type -> type.kind() == Kind.BLOB))
        .toList();
  }

  /** The branch's first version, unless a cleanup has removed it. */
  private static Optional<TableState> start(TableRef branch) {
    return Refs.BRANCH.list(branch.onBranch("")).stream()
        .filter(named -> named.name().equals(branch.branch()))
        .findFirst()
        .flatMap(named -> OpenTable.stateOf(branch, named.version()));
  }

  private TaskResult result(Snapshot pin, Message.Tally tally) {
    String action =
        "Cannot promote %s to %s; nothing was changed.".formatted(Errors.quote(names), pin.table());
    if (!tally.conflicts().isEmpty()) {
      throw Errors.conflict(pin.version(), Transactions.UNKNOWN, action + " " + tally.reason());
    }
    TaskResult result =
        tally
            .result()
            .plus(Count.ROWS_UNMATCHED_IN_TABLE, 0)
            .plus(Count.ROWS_UNMATCHED_IN_SOURCE, 0)
            .plus(Count.ROWS_CHANGED, 0);
    long unmatched = result.get(Count.ROWS_UNMATCHED_IN_TABLE);
    Errors.require(
        !key.isEmpty() || unmatched == 0 || result.get(Count.ROWS_UNMATCHED_IN_SOURCE) == 0,
        "%s Both the table and the branch have rows that the other lacks, and those may be the same rows with another column changed. Name the key (`withKey`).",
        action);
    return result
        .without(Count.ROWS_MATCHED)
        .plus(Count.ROWS_MATCHED, OpenTable.shared(pin).state().rows() - unmatched);
  }
}
