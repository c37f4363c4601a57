package io.lancebeam.evolve;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.sql.Syntax;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.merge.Clause;
import io.lancebeam.evolve.internal.merge.Merge;
import io.lancebeam.evolve.internal.merge.SourceJob;
import io.lancebeam.io.LanceTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.display.DisplayData;

/**
 * Updates, deletes and inserts rows by a source's, in one commit, as SQL's {@code MERGE} does.
 *
 * <pre>{@code
 * changes.apply(
 *     LanceEvolve.merge(stock)
 *         .matchingOn("sku")
 *         .keepingGreatest("seq")
 *         .whenMatchedDelete("source.op = 'D'")
 *         .whenMatchedUpdate("source.seq > target.seq", "price", "seq")
 *         .whenNotMatchedInsert("source.op <> 'D'"));
 * }</pre>
 *
 * <p>Clauses are tried in the order in which they were added, and the first whose condition is true
 * applies; NULL is not true. Conditions and assignments are SQL, and name each column as {@code
 * source.c} or {@code target.c}. Duplicate keys are settled before any clause, and a merge that
 * inserts or deletes unmatched rows refuses a source row with a NULL key. A field of a struct is
 * named by its path, as {@code dims.w}.
 */
public final class MergeRows extends UpdateTransform<MergeRows> {
  private static final long serialVersionUID = 1L;

  /**
   * Among a clause's columns: every column of the source that the table has, other than the key.
   * The source may have no further column that nothing uses.
   */
  public static final String ALL_COLUMNS = "*";

  private final List<Clause> clauses;
  private final Rewrite rewrite;
  private final boolean skipsDeletes;

  MergeRows(LanceTable table) {
    this(SourceJob.on(table.name()), List.of(), Rewrite.AUTO, false);
  }

  private MergeRows(SourceJob job, List<Clause> clauses, Rewrite rewrite, boolean skipsDeletes) {
    super(job);
    this.clauses = clauses;
    this.rewrite = rewrite;
    this.skipsDeletes = skipsDeletes;
  }

  /** Updates every matched row, in all columns that the source and the table share. */
  public MergeRows whenMatchedUpdate() {
    return whenMatchedUpdate(Clause.ALWAYS);
  }

  /**
   * Gives these columns the source's values, or with none named, all that it shares with the table.
   */
  public MergeRows whenMatchedUpdate(String condition, String... columns) {
    return whenMatchedUpdate(condition, Map.of(), columns);
  }

  /**
   * Gives columns the values of expressions, such as {@code target.qty + source.qty}, and the named
   * columns the source's values. All expressions see the row as it was.
   */
  public MergeRows whenMatchedUpdate(
      String condition, Map<String, String> assignments, String... columns) {
    return writing(Clause.Action.UPDATE, condition, assignments, columns);
  }

  /** Deletes every matched row. */
  public MergeRows whenMatchedDelete() {
    return whenMatchedDelete(Clause.ALWAYS);
  }

  /** Deletes the matched rows that meet the condition. */
  public MergeRows whenMatchedDelete(String condition) {
    return with(Clause.of(Clause.Action.DELETE, condition));
  }

  /** Inserts every unmatched source row, with all columns that the source and the table share. */
  public MergeRows whenNotMatchedInsert() {
    return whenNotMatchedInsert(Clause.ALWAYS);
  }

  /**
   * Inserts a row with its key and these columns, or with none named, all that are shared. The
   * condition sees the source alone.
   */
  public MergeRows whenNotMatchedInsert(String condition, String... columns) {
    return whenNotMatchedInsert(condition, Map.of(), columns);
  }

  /**
   * Inserts a row with its key, the values of expressions over the source, and the named columns.
   */
  public MergeRows whenNotMatchedInsert(
      String condition, Map<String, String> assignments, String... columns) {
    return writing(Clause.Action.INSERT, condition, assignments, columns);
  }

  /** Deletes every row that no source row matches. An empty source is then refused. */
  public MergeRows whenNotMatchedBySourceDelete() {
    return whenNotMatchedBySourceDelete(Clause.ALWAYS);
  }

  /** The same for the rows that meet a condition, which sees the target alone. */
  public MergeRows whenNotMatchedBySourceDelete(String condition) {
    return with(Clause.of(Clause.Action.DELETE_UNMATCHED, condition));
  }

  /**
   * Inserts no source row that meets the condition of a {@link #whenMatchedDelete}. Such a row has
   * no target, so a condition that names one is refused: give the insert a condition instead.
   */
  public MergeRows skippingUnmatchedDeletes() {
    return new MergeRows(job, clauses, rewrite, true);
  }

  /**
   * The columns that a condition or an assignment names, as {@code source.c} or {@code target.c}.
   */
  public static List<String> columnsNamedBy(String expression) {
    return Stream.of("source", "target")
        .flatMap(
            side -> Syntax.qualifiedBy(side, expression).stream().map(name -> side + "." + name))
        .toList();
  }

  /** How updated rows are stored: {@link Rewrite#AUTO} by default. */
  public MergeRows withRewrite(Rewrite rewrite) {
    return new MergeRows(job, clauses, requireNonNull(rewrite), skipsDeletes);
  }

  private MergeRows writing(
      Clause.Action action, String condition, Map<String, String> assignments, String... columns) {
    List<String> named = new ArrayList<>(Arrays.asList(columns));
    boolean all = named.remove(ALL_COLUMNS) || (named.isEmpty() && assignments.isEmpty());
    Clause.Others others = all ? Clause.Others.SHARED : Clause.Others.NONE;
    return with(new Clause(action, condition, others, named, assignments));
  }

  private MergeRows with(Clause clause) {
    return new MergeRows(
        job, Stream.concat(clauses.stream(), Stream.of(clause)).toList(), rewrite, skipsDeletes);
  }

  @Override
  MergeRows with(SourceJob changed) {
    return new MergeRows(changed, clauses, rewrite, skipsDeletes);
  }

  @Override
  protected JobResult plan(JobInput input) {
    Errors.require(
        !job.matching().tableKeys().isEmpty(),
        "The merge into table %s has no key. Name it with `matchingOn`.",
        options().table());
    List<Clause> all = skipsDeletes ? Merge.skippingDeletes(clauses) : clauses;
    return job.expand(
        input,
        new Merge("merge", all, ColumnTarget.Mode.UPDATE, RewriteMode.valueOf(rewrite.name())));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    job.populate(display);
    display
        .add(DisplayData.item("operation", "merge"))
        .add(DisplayData.item("rewrite", rewrite.name()));
  }
}
