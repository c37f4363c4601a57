package io.lancebeam.evolve.internal.merge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Validation;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.RequiredFields;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.join.JoinType;
import io.lancebeam.evolve.internal.join.Matching;
import io.lancebeam.evolve.internal.join.SourceValue;
import io.lancebeam.evolve.internal.merge.Clause.Action;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * A list of clauses. Updates, upserts and deletes by key are such lists too.
 *
 * @param mode whether an update gives every value, or fills NULLs
 */
public record Merge(
    String operation, List<Clause> clauses, ColumnTarget.Mode mode, RewriteMode rewrite)
    implements RowStatement {
  /**
   * Puts a clause before the inserts that keeps each source row that asks for a delete from being
   * inserted.
   */
  public static List<Clause> skippingDeletes(List<Clause> clauses) {
    Stream<Clause> skips =
        clauses.stream().filter(clause -> clause.action() == Action.DELETE).map(Clause::skipping);
    return Stream.concat(
            clauses.stream().filter(clause -> clause.action() != Action.INSERT),
            Stream.concat(
                skips, clauses.stream().filter(clause -> clause.action() == Action.INSERT)))
        .toList();
  }

  @Override
  public String parameters() {
    return mode.name()
        + clauses.stream()
            .map(
                clause ->
                    List.of(
                        clause.action().name(),
                        clause.condition(),
                        clause.others().name(),
                        clause.columns(),
                        clause.assignments()))
            .toList();
  }

  /** The clauses that can apply to a row. */
  private List<Clause> effective() {
    boolean inserts =
        clauses.stream()
            .anyMatch(clause -> clause.action() == Action.INSERT && !clause.neverApplies());
    return clauses.stream()
        .filter(clause -> !clause.neverApplies() && (inserts || clause.action() != Action.SKIP))
        .toList();
  }

  private List<Clause> doing(Action... actions) {
    return effective().stream()
        .filter(clause -> List.of(actions).contains(clause.action()))
        .toList();
  }

  @Override
  public Needs needs(TableState table, Matching matching) {
    Errors.require(
        !clauses.isEmpty(),
        "The merge into %s has no clause. Add `whenMatchedUpdate`, `whenMatchedDelete` or `whenNotMatchedInsert`.",
        table.table());
    Errors.require(
        !matching.tableKeys().isEmpty()
            || clauses.stream()
                .allMatch(
                    clause ->
                        clause.action() == Action.UPDATE
                            && clause.others() == Clause.Others.NONE
                            && clause.assignments().isEmpty()),
        "The job on %s has no key. Name it with `matchingOn`.",
        table.table());
    Set<String> named = new LinkedHashSet<>();
    for (Clause clause : effective()) {
      for (String name :
          Stream.concat(clause.columns().stream(), clause.assignments().keySet().stream())
              .toList()) {
        Errors.require(
            table.find(FieldPath.columnOf(name)).isPresent(),
            "Cannot update column %s of %s: it does not exist. Add it first, or set `withSchemaEvolution` if the source has it. The table's columns are %s.",
            Errors.quote(name),
            table.table(),
            Errors.quote(table.columnsByName().keySet()));
        table.field(name);
        boolean newKey = clause.action() == Action.INSERT && matching.tableKeys().contains(name);
        Errors.require(
            !newKey || !clause.assignments().containsKey(name),
            "Cannot assign %s in %s: a new row of %s gets its key from the source.",
            Errors.quote(name),
            clause.action().title(),
            table.table());
        if (!newKey && !clause.assignments().containsKey(name)) {
          named.add(name);
        }
      }
      named.addAll(SourceValues.namedBy(clause, table));
    }
    Map<String, Type> known = new HashMap<>();
    table.columns().stream()
        .flatMap(column -> new FieldPath(column, List.of()).withDescendants())
        .forEach(field -> known.put(field.toString(), field.field().type()));
    return new Needs(
        List.copyOf(named),
        effective().stream().anyMatch(clause -> clause.others() != Clause.Others.NONE),
        known,
        required(table, matching));
  }

  /**
   * What an update takes from the source. Filling NULLs replaces no value, and so requires none.
   */
  private RequiredFields required(TableState table, Matching matching) {
    return mode == ColumnTarget.Mode.FILL
        ? RequiredFields.NONE
        : RequiredFields.of(
            doing(Action.UPDATE).stream()
                .flatMap(
                    clause ->
                        Stream.of(
                                clause.columns().stream(),
                                clause.others() == Clause.Others.NONE
                                    ? Stream.<String>empty()
                                    : Column.names(table.columns()).stream(),
                                assignedFrom(clause, Reference.Side.SOURCE)
                                    .map(name -> SourceValues.spelledAsIn(table, name)))
                            .flatMap(names -> names))
                .filter(name -> !matching.tableKeys().contains(name))
                .filter(name -> table.find(FieldPath.columnOf(name)).isPresent())
                .map(table::field)
                .toList());
  }

  /** The columns of one side that a clause's assignments name. */
  private static Stream<String> assignedFrom(Clause clause, Reference.Side side) {
    return clause.assignments().values().stream()
        .flatMap(sql -> Reference.in(new SqlText(sql)).stream())
        .filter(reference -> reference.side() == side)
        .map(Reference::column);
  }

  @Override
  public boolean accumulates() {
    List<Clause> updates = doing(Action.UPDATE);
    CaseInsensitiveNames written =
        new CaseInsensitiveNames(
            updates.stream()
                .flatMap(
                    clause ->
                        Stream.concat(
                            clause.columns().stream(), clause.assignments().keySet().stream()))
                .map(FieldPath::columnOf)
                .toList());
    return updates.stream()
        .flatMap(clause -> assignedFrom(clause, Reference.Side.TARGET))
        .anyMatch(name -> !written.alike(name).isEmpty());
  }

  @Override
  public boolean onlyWritesColumns() {
    return effective().size() == 1
        && effective().stream()
            .allMatch(
                clause ->
                    clause.action() == Action.UPDATE
                        && clause.isUnconditional()
                        && clause.assignments().isEmpty());
  }

  /**
   * The table's columns that tell whether its row or the source's is the greater; none unless it
   * has them all.
   */
  private List<String> ranked(TableState table, Matching matching) {
    List<String> names =
        matching.greatest().stream()
            .map(name -> SourceValues.spelledAsIn(table, name))
            .filter(name -> !matching.tableKeys().contains(name))
            .toList();
    return names.stream().allMatch(name -> table.find(name).isPresent())
            && mode != ColumnTarget.Mode.FILL
            && !doing(Action.UPDATE, Action.DELETE).isEmpty()
        ? names
        : List.of();
  }

  @Override
  public boolean writes(String column, TableState table, Matching matching) {
    return doing(Action.UPDATE, Action.INSERT).stream()
        .anyMatch(
            clause ->
                clause.columns().contains(column)
                    || (clause.others() != Clause.Others.NONE
                        && !matching.sourceColumnsWith(List.of()).contains(column)
                        && effective().stream()
                            .noneMatch(
                                other ->
                                    SourceValues.namedBy(other, table).stream()
                                        .anyMatch(column::equalsIgnoreCase))));
  }

  @Override
  public Decided decide(Job job, Input source, Matching matching) {
    TableState table = job.table();
    List<String> ranked = ranked(table, matching);
    SourceValues values = new SourceValues(table, source, matching, effective(), ranked);
    List<Column> key = table.columns(matching.tableKeys());
    List<FieldPath> updatedFields = fields(table, values, Action.UPDATE);
    List<Column> updated = Decided.columnsOf(updatedFields);
    List<Column> inserted =
        doing(Action.INSERT).isEmpty()
            ? List.of()
            : Stream.concat(
                    key.stream(), Decided.columnsOf(fields(table, values, Action.INSERT)).stream())
                .toList();

    boolean plain = isPlain(values, updatedFields);

    Set<String> reads = new TreeSet<>();
    Decider decider =
        plain
            ? new Unconditional(
                describe(), inserted.isEmpty() ? JoinType.INNER : JoinType.RIGHT_OUTER)
            : conditional(job.context(), values, key, updated, inserted, reads);
    Errors.require(
        values.ignored().isEmpty()
            || effective().stream().allMatch(clause -> clause.others() == Clause.Others.NONE),
        "Cannot merge into %s: it has no column %s, which %s has and no clause uses. Correct the name, add the column with alter or `withSchemaEvolution`, or name the columns to write.",
        table.table(),
        Errors.quote(values.ignored()),
        source.name());
    if (!ranked.isEmpty()) {
      reads.addAll(ranked);
      decider =
          new KeepGreaterRows(
              decider,
              job.context(),
              table.columns(ranked),
              SourceValues.selecting(values.all(), ranked));
    }
    return new Decided(
        values.all(),
        decider,
        updatedFields,
        inserted,
        plain ? mode : ColumnTarget.Mode.UPDATE,
        rewrite,
        reads,
        decider.seesUnmatchedTableRows()
            ? notEmpty(matching, table.table(), source.name())
            : Validation.NONE,
        checks ->
            (plain && rewrite == RewriteMode.COLUMNS ? "" : toString())
                + checks
                + (ranked.isEmpty() ? "" : " keeping greater " + String.join(",", ranked)),
        (operation, written) -> operation);
  }

  /** What any clause of this kind writes. */
  private List<FieldPath> fields(TableState table, SourceValues values, Action action) {
    return doing(action).stream()
        .flatMap(
            clause ->
                Stream.concat(
                    values.columnsOf(clause).stream(), clause.assignments().keySet().stream()))
        .distinct()
        .map(table::field)
        .toList();
  }

  /** Whether the source's values are, as they come, those of every match and of every new row. */
  private boolean isPlain(SourceValues values, List<FieldPath> updated) {
    List<Action> actions = effective().stream().map(Clause::action).toList();
    List<String> names = Column.names(SourceValue.columns(values.all()));
    return (actions.equals(List.of(Action.UPDATE))
            || actions.equals(List.of(Action.UPDATE, Action.INSERT)))
        && effective().stream()
            .allMatch(
                clause ->
                    clause.isUnconditional()
                        && clause.assignments().isEmpty()
                        && values.columnsOf(clause).equals(names))
        && updated.stream().allMatch(FieldPath::isColumn)
        // Only the writer of columns fills NULLs by itself.
        && (mode != ColumnTarget.Mode.FILL || rewrite == RewriteMode.COLUMNS);
  }

  private Decider conditional(
      JobContext job,
      SourceValues values,
      List<Column> key,
      List<Column> updated,
      List<Column> inserted,
      Set<String> reads) {
    TableState table = job.state();
    ClauseBinder matches =
        new ClauseBinder(job, mode, values, List.of(), EnumSet.allOf(Reference.Side.class));
    ClauseBinder sourceRows =
        new ClauseBinder(
            job, ColumnTarget.Mode.UPDATE, values, key, EnumSet.of(Reference.Side.SOURCE));
    ClauseBinder tableRows =
        new ClauseBinder(job, mode, values, List.of(), EnumSet.of(Reference.Side.TARGET));
    Decider decider =
        new Conditional(
            job,
            describe(),
            key,
            values.all().size(),
            matches.bind(doing(Action.UPDATE, Action.DELETE), updated),
            sourceRows.bind(doing(Action.SKIP, Action.INSERT), inserted),
            tableRows.bind(doing(Action.DELETE_UNMATCHED), List.of()));
    reads.addAll(matches.reads());
    reads.addAll(tableRows.reads());
    Scanners.check(new Scan(table.snapshot(), table.columns(List.copyOf(reads)), null));
    return decider;
  }

  private Plan.Step describe() {
    String matched = describe(Action.UPDATE, Action.DELETE).orElse("leave");
    return new Plan.Step(
        Plan.Stage.DECIDE,
        operation.replace("-columns", ""),
        "a match: "
            + matched
            + describe(Action.SKIP, Action.INSERT)
                .map(text -> "; a source row with no match: " + text)
                .orElse("")
            + describe(Action.DELETE_UNMATCHED).map(text -> "; any other row: " + text).orElse(""));
  }

  private Optional<String> describe(Action... actions) {
    return doing(actions).stream()
        .map(Clause::describe)
        .reduce((first, next) -> first + ", else " + next);
  }

  /** An export that failed must not empty the table. */
  private static Validation notEmpty(Matching matching, TableRef table, String source) {
    return total -> {
      Errors.require(
          matching.allowsNoMatches()
              || total.get(Count.ROWS_IN_SOURCE) > total.get(Count.NULL_KEYS_IN_SOURCE),
          "Cannot merge into %s: %s is empty, or has no row with a key, so %s would apply to every row. Check the source, or allow this (`allowingNoMatches`).",
          table,
          source,
          Action.DELETE_UNMATCHED.title());
      return total;
    };
  }
}
