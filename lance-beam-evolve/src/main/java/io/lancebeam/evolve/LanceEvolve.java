package io.lancebeam.evolve;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.Maps;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.alter.Alteration;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.evolve.internal.compute.Computation;
import io.lancebeam.evolve.internal.compute.ComputeJob;
import io.lancebeam.evolve.internal.compute.ComputePlanner;
import io.lancebeam.evolve.internal.compute.Recomputation;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.merge.AddColumns;
import io.lancebeam.evolve.internal.merge.Clause;
import io.lancebeam.evolve.internal.merge.Merge;
import io.lancebeam.evolve.internal.merge.SourceJob;
import io.lancebeam.evolve.internal.merge.Statement;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.CommitTransform;
import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.LanceTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PBegin;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Changes the columns and rows of a Lance table. Only what changes is written, and no existing file
 * is touched. Adds, updates and upserts leave every row at its address, unless they are told
 * otherwise.
 *
 * <pre>{@code
 * // From a PCollection with a schema, by key:
 * tags.apply(LanceEvolve.updateColumns(items, "tag_0").matchingOn("biz_key"));
 *
 * // From files or another table, which is the fastest form:
 * p.apply(
 *     LanceEvolve.addColumns(items, "tag_0")
 *         .matchingOn("biz_key")
 *         .from(DataSource.parquet("s3://bucket/tags/")));
 *
 * // From rows that kept their _rowaddr through any transforms:
 * p.apply(LanceIO.readWithRowAddress(items).withColumns("biz_key"))
 *     .apply(JoinByBizKey.on("biz_key").with(tags).select("tag_0"))
 *     .apply(LanceEvolve.addColumns(items, "tag_0"));
 * }</pre>
 *
 * <p>Each transform is one job: it makes one version of the table or none, however often its steps
 * are retried. It keeps what other writers commit meanwhile, or else fails with a {@link
 * io.lancebeam.io.ConflictException}. A pipeline has one job for each table. Whatever can be known
 * when the pipeline is built fails then, with an {@link InvalidInputException}.
 */
public final class LanceEvolve {
  private LanceEvolve() {}

  /** Adds columns, which must not exist. Rows that get no value hold NULL. */
  public static WriteColumns addColumns(LanceTable table, String... columns) {
    return WriteColumns.of(table, Action.ADD, names(columns, "the columns to add"));
  }

  /**
   * Updates columns, which must exist. Rows that get no value keep theirs; a NULL that is given is
   * stored. If no value changes, nothing is committed.
   */
  public static WriteColumns updateColumns(LanceTable table, String... columns) {
    return WriteColumns.of(table, Action.UPDATE, names(columns, "the columns to update"));
  }

  /**
   * Updates as {@link #updateColumns}, and in the same commit inserts the source's rows that match
   * none, with their key and these columns. With no columns named, it takes all of the source's.
   */
  public static WriteColumns upsert(LanceTable table, String... columns) {
    List<String> names = columns.length == 0 ? List.of() : names(columns, "the columns to upsert");
    return WriteColumns.of(table, Action.UPSERT, names);
  }

  /** Updates, deletes and inserts rows by a source's, with a condition for each. */
  public static MergeRows merge(LanceTable table) {
    return new MergeRows(table);
  }

  /** Applies a feed of changes, whose events may come in any order. */
  public static ApplyChanges applyChanges(LanceTable table) {
    return new ApplyChanges(table);
  }

  /** Deletes the rows that meet a condition, or whose key a source has. */
  public static DeleteRows delete(LanceTable table) {
    return new DeleteRows(SourceJob.on(table.name()), null);
  }

  /** Adds or refreshes columns with a function of each row. */
  public static ComputeColumns computeColumns(LanceTable table, RowFunction function) {
    return ComputeColumns.of(table, function, Functions.of(function));
  }

  /** Adds or refreshes columns with a function of Arrow batches. */
  public static ComputeColumns computeColumns(LanceTable table, BatchFunction function) {
    return ComputeColumns.of(table, function, Functions.of(function));
  }

  /**
   * For the connector's own use: computes columns in a way that only it has.
   *
   * @hidden
   */
  @Internal
  public static ComputeColumns computeColumnsWith(LanceTable table, Computation computation) {
    return new ComputeColumns(ComputeJob.builder(table.name(), computation).build());
  }

  /** Adds or refreshes a column with a SQL expression, such as {@code price * 1.2}. */
  public static ComputeColumns computeColumn(LanceTable table, String column, String expression) {
    return new ComputeColumns(
        ComputeJob.builder(table.name(), new Computation.Sql(new SqlText(expression)))
            .names(Column.checkNames(List.of(column), "the column to compute"))
            .build());
  }

  /** Changes a table's schema or properties. */
  public static Alter alter(LanceTable table) {
    return new Alter(JobOptions.of(table.name()), Alteration.NONE);
  }

  private static List<String> names(String[] columns, String what) {
    return Column.checkNames(Arrays.asList(columns), what);
  }

  private enum Action {
    ADD,
    UPDATE,
    UPSERT
  }

  /**
   * Adds, updates or upserts columns with values from outside the table. With {@link #matchingOn}
   * it joins its input by key; without, the input's rows must carry their {@code _rowaddr}.
   *
   * <pre>{@code changes.apply(LanceEvolve.upsert(customers).matchingOn("customerId"));}</pre>
   *
   * <p>Fields match columns by name, and a field of a struct is named by its path, as {@code
   * dims.w}. Values convert to a column's type only without loss, except that floats round into
   * narrower floats. A key that the table repeats gives each of its rows the value. A key that the
   * source repeats with different values fails the job. The input is consumed once.
   */
  public static final class WriteColumns extends UpdateTransform<WriteColumns> {
    private static final long serialVersionUID = 1L;

    private final Action action;
    private final List<String> names;
    private final Map<String, Type> types;
    private final Mode mode;
    private final @Nullable Rewrite rewrite;

    private WriteColumns(
        SourceJob job,
        Action action,
        List<String> names,
        Map<String, Type> types,
        Mode mode,
        @Nullable Rewrite rewrite) {
      super(job);
      this.action = action;
      this.names = names;
      this.types = types;
      this.mode = mode;
      this.rewrite = rewrite;
    }

    private static WriteColumns of(LanceTable table, Action action, List<String> names) {
      return new WriteColumns(
          SourceJob.on(table.name()), action, names, Map.of(), Mode.UPDATE, null);
    }

    /** Gives an added column this type, in place of its input's. */
    public WriteColumns withColumnType(String column, ColumnType type) {
      Errors.require(
          action == Action.ADD,
          "An update writes the type that column %s has. Leave `withColumnType` out; to change the type, widen it with alter.",
          Errors.quote(column));
      return new WriteColumns(
          job, action, names, Maps.with(types, column, type.type()), mode, rewrite);
    }

    @Override
    public WriteColumns withAbsentAsNull() {
      requireExistingColumns("`withAbsentAsNull`");
      return super.withAbsentAsNull();
    }

    /** Updates only the values that are NULL in the table. */
    public WriteColumns onlyWhereNull() {
      requireExistingColumns("`onlyWhereNull`");
      return new WriteColumns(job, action, names, types, Mode.FILL, rewrite);
    }

    /**
     * How updated rows are stored. The default is {@link Rewrite#AUTO} for a stream and for an
     * upsert with no checkpoints, and otherwise {@link Rewrite#COLUMNS}, so that the rows keep
     * their addresses.
     */
    public WriteColumns withRewrite(Rewrite rewrite) {
      requireExistingColumns("`withRewrite`");
      return new WriteColumns(job, action, names, types, mode, requireNonNull(rewrite));
    }

    private void requireExistingColumns(String option) {
      Errors.require(
          action != Action.ADD, "%s is for columns that exist. Use `updateColumns`.", option);
    }

    /**
     * States that the input's addresses are from this version of the table, where the pipeline
     * cannot tell: after SQL over several tables' addresses, or if they were stored. They must be
     * from the branch that is written. The commit is validated against that version.
     */
    public WriteColumns withAddressesFromVersion(long version) {
      return with(job.withOptions(options -> options.withBaseVersion(version)));
    }

    @Override
    public WriteColumns withTriggeringFrequency(Duration frequency) {
      Errors.require(
          action != Action.ADD,
          "A stream (`withTriggeringFrequency`) cannot add columns. Add them with alter, and use `updateColumns`.");
      return super.withTriggeringFrequency(frequency);
    }

    @Override
    protected JobResult plan(JobInput input) {
      for (String name : action == Action.UPSERT ? names : List.<String>of()) {
        Errors.require(
            !job.matching().tableKeys().contains(name),
            "Column %s is the key of the upsert into table %s. Name only the other columns.",
            Errors.quote(name),
            options().table());
      }
      // A checkpoint of moved rows is lost when any column changes, and one of columns is not.
      boolean auto =
          options().streams(input) || (action == Action.UPSERT && job.checkpoint() == null);
      return job.expand(input, statement(auto ? Rewrite.AUTO : Rewrite.COLUMNS));
    }

    @Override
    WriteColumns with(SourceJob changed) {
      return new WriteColumns(changed, action, names, types, mode, rewrite);
    }

    private Statement statement(Rewrite byDefault) {
      Clause update = Clause.writing(Clause.Action.UPDATE, names);
      Clause insert = Clause.writing(Clause.Action.INSERT, names);
      RewriteMode stored = RewriteMode.valueOf((rewrite == null ? byDefault : rewrite).name());
      return switch (action) {
        case ADD -> new AddColumns(names, types);
        case UPDATE -> new Merge("update-columns", List.of(update), mode, stored);
        case UPSERT -> new Merge("upsert", List.of(update, insert), mode, stored);
      };
    }

    @Override
    public void populateDisplayData(DisplayData.Builder display) {
      job.populate(display);
      display
          .add(DisplayData.item("operation", statement(Rewrite.COLUMNS).operation()))
          .add(DisplayData.item("columns", names.toString()));
    }
  }

  /**
   * Computes columns from the table's own rows, with no join and no shuffle of rows. It adds the
   * columns if they do not exist, and refreshes them if they do.
   *
   * <pre>{@code
   * p.apply(
   *     LanceEvolve.computeColumns(items, row -> row.getString("name").length())
   *         .withInputs("name")
   *         .withOutput("name_length", ColumnType.INT32));
   * }</pre>
   *
   * <p>The function sees each chosen live row once, unless the runner retries a task or a batch
   * fails. By default the first bad row fails the job, which names its address.
   */
  public static final class ComputeColumns extends CommitTransform<PBegin, ComputeColumns> {
    private static final long serialVersionUID = 1L;

    private final ComputeJob job;

    private ComputeColumns(ComputeJob job) {
      Errors.require(
          !job.onlyNull() || job.version() == null,
          "Give `onlyWhereNull` or `onlyWhereStale`, not both. A row that has never been computed is stale.");
      this.job = job;
    }

    private static ComputeColumns of(
        LanceTable table, ColumnFunction function, Computation computation) {
      ComputeColumns transform = computeColumnsWith(table, computation);
      // Sorted, since a map's own order may differ between a run and its rerun.
      for (Map.Entry<String, ColumnType> output : new TreeMap<>(function.outputs()).entrySet()) {
        transform = transform.withOutput(output.getKey(), output.getValue());
      }
      return transform;
    }

    private static ComputeColumns with(ComputeJob.Builder job) {
      return new ComputeColumns(job.build());
    }

    /** The columns that the function gets, in this order. {@code _rowaddr} may be among them. */
    public ComputeColumns withInputs(String... columns) {
      return with(job.toBuilder().inputs(names(columns, "the inputs")));
    }

    /** Names an output, and its type if it is added. A column that exists keeps its own type. */
    public ComputeColumns withOutput(String column, ColumnType type) {
      Errors.require(
          job.callsFunction() || job.names().contains(column),
          "The expression computes %s, not %s.",
          Errors.quote(job.names()),
          Errors.quote(column));
      List<String> names =
          Stream.concat(job.names().stream(), Stream.of(column)).distinct().toList();
      return with(job.toBuilder().names(names).types(Maps.with(job.types(), column, type.type())));
    }

    /** Computes only the rows for which this SQL condition holds. */
    public ComputeColumns withFilter(String condition) {
      return with(job.toBuilder().filter(new SqlText(condition)));
    }

    /** Computes only the rows in which an output is NULL, and fills just those NULLs. */
    public ComputeColumns onlyWhereNull() {
      return with(job.toBuilder().onlyNull(true));
    }

    /**
     * Computes only the rows that are new, or whose inputs or version differ from when they were
     * computed. A column beside each output, named as {@code vec_fingerprint_v1}, records that. A
     * NULL result counts as computed, and a bad row stays stale. With no stale row, nothing is
     * committed.
     *
     * @param version any text that changes whenever the function's results do
     */
    public ComputeColumns onlyWhereStale(String version) {
      Errors.require(
          !version.isBlank(),
          "The version for `onlyWhereStale` is empty. Give one such as \"v1\".");
      return with(job.toBuilder().version(version));
    }

    /** As {@link #onlyWhereStale(String)} for an expression, whose text is its version. */
    public ComputeColumns onlyWhereStale() {
      return with(job.toBuilder().version(""));
    }

    /**
     * Computes at most this many of the chosen rows, so that a long backfill commits in
     * instalments. It needs {@link #onlyWhereStale(String)} or {@link #onlyWhereNull}. Run the job
     * again while its report has {@link io.lancebeam.io.WriteReport#getRowsRemaining}.
     */
    public ComputeColumns withRowLimit(long rows) {
      Errors.require(rows >= 1, "The row limit must be 1 or more, but is %s.", rows);
      return with(job.toBuilder().rowLimit(rows));
    }

    /**
     * Leaves out the rows whose outputs another writer changes meanwhile, and commits the others.
     * It needs {@link #onlyWhereStale(String)} or {@link #onlyWhereNull}, so that a rerun finishes
     * the rest.
     */
    public ComputeColumns skipConflicts() {
      return with(job.toBuilder().skipsConflicts(true));
    }

    /** Calls the function with retries, a time limit or a rate limit, or several times at once. */
    public ComputeColumns withCallPolicy(CallPolicy policy) {
      Errors.require(
          job.callsFunction(), "An expression calls no service. Leave `withCallPolicy` out.");
      return with(job.toBuilder().calls(policy.limits()));
    }

    /** Puts these columns, such as the key, into the JSON of each {@link BadRecord}, uncut. */
    public ComputeColumns withBadRecordColumns(String... columns) {
      return with(job.toBuilder().badRecordColumns(names(columns, "the columns of bad records")));
    }

    /** Reads at most this many rows for each call of a batch function: 1,024 by default. */
    public ComputeColumns withBatchSize(int rows) {
      Errors.require(rows >= 1, "The batch size must be 1 or more, but is %s.", rows);
      return with(job.toBuilder().batchRows(rows));
    }

    /**
     * Splits fragments into tasks of at most this many rows, which are also the steps at which a
     * rerun resumes. By default it is about an eighth of the table, from 1,024 to 4,194,304, or to
     * 1,048,576 with checkpoints.
     */
    public ComputeColumns withRowsPerTask(long rows) {
      Errors.require(rows >= 1, "The rows per task must be 1 or more, but are %s.", rows);
      return with(job.toBuilder().partRows(rows));
    }

    /**
     * Lets a rerun reuse the fragments, and parts of them, that a failed run finished.
     *
     * @param location a folder that all workers reach, with the table's storage options
     * @param functionVersion any text that changes whenever the function's results do
     */
    public ComputeColumns withCheckpoints(String location, String functionVersion) {
      return with(job.toBuilder().checkpoint(new Checkpoints.Request(location, functionVersion)));
    }

    /** Sends bad rows to the handler. They stay NULL or unchanged, and the report counts them. */
    public ComputeColumns withErrorHandler(ErrorHandler<BadRecord, ?> handler) {
      return with(job.toBuilder().badRows(job.badRows().withHandler(handler)));
    }

    /**
     * As {@link #withErrorHandler}, but writes each bad row's inputs and cause into a folder, as
     * JSON Lines.
     */
    public ComputeColumns withBadRowsTo(String folder) {
      return with(job.toBuilder().badRows(job.badRows().withFolder(folder)));
    }

    /**
     * Goes on after a bad row, and commits only if at most this share of the computed rows is bad.
     * With just a handler or a folder, the job fails if no row succeeds, or if over a tenth of 100
     * or more rows are bad. Rows that an earlier run committed as bad do not count when they are
     * tried again.
     */
    public ComputeColumns withMaxBadRowShare(double share) {
      return with(job.toBuilder().badRows(job.badRows().withMaxShare(share)));
    }

    @Override
    protected JobResult plan(JobInput input) {
      return ComputePlanner.expand(input, job);
    }

    /**
     * For the connector's own use.
     *
     * @hidden
     */
    @Internal
    public ComputeJob job() {
      return job;
    }

    /** This computation as a part of a merge into a table. */
    Recomputation inMergeInto(TableName table) {
      Errors.require(
          options().table().equals(table),
          "`recomputing` was given columns of table %s, but the job writes to %s. Name the same table in both.",
          options().table(),
          table);
      Errors.require(
          job.filter() == null
              && !job.onlyNull()
              && job.rowLimit() == 0
              && !job.skipsConflicts()
              && job.checkpoint() == null
              && job.badRows().equals(BadRowPolicy.NONE)
              && job.badRecordColumns().isEmpty()
              && job.partRows() == 0
              && options().equals(JobOptions.of(table)),
          "`recomputing` computes every row that is inserted or whose inputs change. Give its columns only `withInputs`, `withOutput`, `onlyWhereStale`, `withBatchSize` and `withCallPolicy`.");
      return new Recomputation(job);
    }

    @Override
    public void populateDisplayData(DisplayData.Builder display) {
      SqlText filter = job.filter();
      options().populate(display);
      display
          .add(DisplayData.item("columns", job.names().toString()))
          .add(DisplayData.item("function", job.computation().name()))
          .addIfNotNull(DisplayData.item("filter", filter == null ? null : filter.text()));
    }

    @Override
    protected ComputeColumns withOptions(JobOptions options) {
      return with(job.toBuilder().options(options));
    }

    @Override
    protected JobOptions options() {
      return job.options();
    }
  }

  /**
   * Changes a table's schema and constraints, or its properties, in one commit. Only widening and
   * adding a field write data. A field of a struct is named by its path, as {@code dims.w}.
   *
   * <pre>{@code
   * p.apply(
   *     LanceEvolve.alter(contacts)
   *         .addColumn("phone", ColumnType.STRING)
   *         .rename("mail", "email")
   *         .drop("fax"));
   * }</pre>
   *
   * <p>All changes happen at once, so columns go by the names they have before the job. Lance has
   * no commit that changes both schema and properties: that takes two jobs.
   */
  public static final class Alter extends CommitTransform<PBegin, Alter> {
    private static final long serialVersionUID = 1L;

    private final JobOptions options;
    private final Alteration plan;

    private Alter(JobOptions options, Alteration plan) {
      this.options = options;
      this.plan = plan;
    }

    /**
     * Adds a column at the end, or a field at the end of its struct. It is NULL in every row, so it
     * cannot be NOT NULL.
     */
    public Alter addColumn(String column, ColumnType type) {
      return with(plan.toBuilder().added(once(plan.added(), column, type.type())));
    }

    /** Renames a column or field, and its fingerprint column. Its indexes stay. */
    public Alter rename(String column, String newName) {
      return with(plan.toBuilder().renamed(once(plan.renamed(), column, newName)));
    }

    /** Drops columns or fields, and their indexes and fingerprints. Earlier versions keep them. */
    public Alter drop(String... columns) {
      return with(plan.toBuilder().dropped(more(plan.dropped(), columns, "the columns to drop")));
    }

    /**
     * Rewrites a column or field with no index in a type that holds all its values, as INT64 for
     * INT32.
     */
    public Alter widen(String column, ColumnType type) {
      return with(plan.toBuilder().widened(once(plan.widened(), column, type.type())));
    }

    /**
     * Makes a column NOT NULL. It reads every row first, and fails with some of those that are
     * NULL.
     */
    public Alter notNull(String column) {
      return with(plan.toBuilder().nullable(once(plan.nullable(), column, false)));
    }

    /** Lets a NOT NULL column hold NULL. */
    public Alter nullable(String column) {
      return with(plan.toBuilder().nullable(once(plan.nullable(), column, true)));
    }

    /**
     * Adds a check constraint, such as {@code price >= 0}. It reads every row first, and fails with
     * some of those for which the condition is false; NULL breaks no check. From then on every job
     * of this connector enforces it. Other writers of Lance do not.
     */
    public Alter addCheck(String name, String condition) {
      return with(plan.toBuilder().checks(once(plan.checks(), name, new SqlText(condition))));
    }

    /** Removes check constraints. */
    public Alter dropCheck(String... names) {
      return with(
          plan.toBuilder().droppedChecks(more(plan.droppedChecks(), names, "the checks to drop")));
    }

    /**
     * Sets a table property, and leaves the others. With {@code c.lance.encoding} set to {@code
     * blob}, a column {@code c} that is added later is a blob.
     */
    public Alter setProperty(String key, String value) {
      return with(plan.toBuilder().properties(once(plan.properties(), key, value)));
    }

    private Alter with(Alteration.Builder changed) {
      return new Alter(options, changed.build());
    }

    private static List<String> more(List<String> names, String[] others, String what) {
      return Column.checkNames(Stream.concat(names.stream(), Arrays.stream(others)).toList(), what);
    }

    private static <V> Map<String, V> once(Map<String, V> changes, String name, V change) {
      Errors.require(
          !name.isEmpty() && !changes.containsKey(name),
          "The name %s is empty, or is given twice in one alteration.",
          Errors.quote(name));
      return Maps.with(changes, name, change);
    }

    @Override
    protected JobResult plan(JobInput input) {
      return Job.expand(input, "alter", options.describedBy(plan.parameters()), plan::expand);
    }

    @Override
    protected JobOptions options() {
      return options;
    }

    @Override
    protected Alter withOptions(JobOptions options) {
      return new Alter(options, plan);
    }

    @Override
    public void populateDisplayData(DisplayData.Builder display) {
      options.populate(display);
      display
          .add(DisplayData.item("add", plan.added().toString()))
          .add(DisplayData.item("rename", plan.renamed().toString()))
          .add(DisplayData.item("drop", plan.dropped().toString()))
          .add(DisplayData.item("widen", plan.widened().toString()))
          .add(DisplayData.item("set", plan.properties().keySet().toString()));
    }
  }
}
