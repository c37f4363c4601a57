package io.lancebeam.io;

import com.google.auto.value.AutoValue;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Maps;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.lance.Nearest;
import io.lancebeam.core.lance.Search;
import io.lancebeam.core.lance.TextMatch;
import io.lancebeam.core.source.Source;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.write.AppendStream;
import io.lancebeam.core.write.NewFragments;
import io.lancebeam.core.write.WriteRows;
import io.lancebeam.io.internal.read.ReadRows;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the rows of Lance tables. To add or change columns, see {@code LanceEvolve}.
 *
 * <pre>{@code
 * PCollection<Row> cheap =
 *     p.apply(LanceIO.read(items).withColumns("id", "name").withFilter("price < 10"));
 * cheap.apply(LanceIO.write(LanceTable.at("cheap.lance")));
 * }</pre>
 *
 * <p>Whatever can be known when the pipeline is built fails then, with an {@link
 * InvalidInputException}. A write is one commit or none, however often its steps are retried.
 */
public final class LanceIO {
  private LanceIO() {}

  /** Reads all columns of all rows. */
  public static Read read(LanceTable table) {
    return new AutoValue_LanceIO_Read.Builder()
        .setTable(table)
        .setWithAddress(false)
        .setBlobBytes(List.of())
        .setLimit(0)
        .build();
  }

  /**
   * Reads as {@link #read}, with two more fields: {@code _rowaddr} (INT64), by which {@code
   * LanceEvolve} finds a row again, and {@code _fragid} (INT32). An address belongs to the version
   * that it was read from.
   */
  public static Read readWithRowAddress(LanceTable table) {
    return read(table).toBuilder().setWithAddress(true).build();
  }

  /** Reads how the rows of one version differ from those of an earlier one, once or as a stream. */
  public static ReadChanges readChanges(LanceTable table) {
    return ReadChanges.of(table);
  }

  /** Creates a table from a {@code PCollection} with a schema, or from a {@link DataSource}. */
  public static Write write(LanceTable table) {
    return new AutoValue_LanceIO_Write.Builder()
        .setOptions(JobOptions.of(table.name()))
        .setMode(WriteMode.CREATE)
        .setColumns(List.of())
        .setTypes(Map.of())
        .setStableRowIds(false)
        .setEvolvesSchema(false)
        .setBadRows(BadRowPolicy.NONE)
        .setMaxRowsPerFile(NewFragments.DEFAULT_ROWS)
        .build();
  }

  /** What a write does about the table's present rows. */
  public enum WriteMode {
    /** Makes the table, which must not exist. */
    CREATE,
    /** Adds rows to the table, which must exist. A nullable column that they lack is NULL. */
    APPEND,
    /** Replaces the table's columns and rows with a new version, or makes the table. */
    OVERWRITE,
    /** Makes the table if there is none, and otherwise appends to it. */
    CREATE_OR_APPEND
  }

  /**
   * Reads one version of a table, in parallel by fragment and by row range.
   *
   * <pre>{@code p.apply(LanceIO.read(items.atVersion(3)).withColumns("id"));}</pre>
   */
  @AutoValue
  public abstract static class Read extends PTransform<PBegin, PCollection<Row>> {
    private static final long serialVersionUID = 1L;

    Read() {}

    /** Reads these columns, in this order. With none, only the addresses are read. */
    public Read withColumns(String... columns) {
      List<String> names =
          columns.length == 0
              ? List.of()
              : Column.checkNames(Arrays.asList(columns), "the columns to read");
      return toBuilder().setColumns(names).build();
    }

    /**
     * Reads the rows for which a SQL condition holds. Single quotes make text, and double quotes or
     * backticks quote a column's name.
     */
    public Read withFilter(String condition) {
      return toBuilder().setFilter(new SqlText(condition)).build();
    }

    /**
     * Loads the bytes of these blob columns. Otherwise a blob is a row of {@code kind}, {@code
     * position}, {@code size}, {@code blob_id} and {@code blob_uri}, and no byte of it is read.
     */
    public Read withBlobBytes(String... columns) {
      return toBuilder()
          .setBlobBytes(Column.checkNames(Arrays.asList(columns), "the blob columns to load"))
          .build();
    }

    /**
     * Reads only the rows whose vectors are nearest to this one, of those that pass the filter: up
     * to 1,000. It uses the column's index and that index's metric, or else the Euclidean distance.
     * {@link #stream} gives the nearest first.
     */
    public Read withNearest(String column, float[] vector, int count) {
      return searching(new Search(new Nearest(column, vector), count));
    }

    /**
     * Reads only so many rows, at most 1,000, whose text is most relevant to the words of a query.
     * The column needs a full-text index. {@link #stream} gives the most relevant first.
     */
    public Read withFullTextSearch(String column, String query, int count) {
      return searching(new Search(new TextMatch(column, query), count));
    }

    private Read searching(Search search) {
      Search other = search();
      Errors.require(
          other == null || other.query().getClass() == search.query().getClass(),
          "Give `withNearest` or `withFullTextSearch`, not both.");
      return toBuilder().setSearch(search).build();
    }

    /**
     * Gives each row of a search one more column: its distance, in the metric of the index, or its
     * relevance.
     */
    public Read withScoreColumn(String name) {
      return toBuilder().setScore(name).build();
    }

    /**
     * Reads only the first rows, in the table's order or that of a search. One worker reads them.
     */
    public Read withLimit(long rows) {
      Errors.require(rows >= 1, "The limit must be 1 or more, but is %s.", rows);
      return toBuilder().setLimit(rows).build();
    }

    /** Opens the table now, and returns the schema that its rows would have. */
    public Schema readSchema() {
      return plan(PipelineContext.standalone()).schema();
    }

    /** Reads the rows in this process, with no pipeline, in the table's order. Close the stream. */
    public Stream<Row> stream() {
      return plan(PipelineContext.standalone()).stream();
    }

    @Override
    public PCollection<Row> expand(PBegin input) {
      return plan(PipelineContext.of(input.getPipeline())).expand(input.getPipeline());
    }

    private ReadRows plan(PipelineContext pins) {
      SqlText filter = filter();
      return ReadRows.plan(
              pins.read(table().name()),
              columns(),
              blobBytes(),
              filter == null ? null : filter.at(pins.now()),
              withAddress())
          .choosing(search(), score(), limit());
    }

    @Override
    public void populateDisplayData(DisplayData.Builder display) {
      SqlText filter = filter();
      display
          .add(DisplayData.item("table", table().toString()).withLabel("Lance table"))
          .addIfNotNull(DisplayData.item("columns", Objects.toString(columns(), null)))
          .addIfNotNull(DisplayData.item("filter", filter == null ? null : filter.text()));
    }

    abstract LanceTable table();

    abstract boolean withAddress();

    abstract @Nullable List<String> columns();

    abstract List<String> blobBytes();

    abstract @Nullable Search search();

    abstract @Nullable String score();

    abstract long limit();

    abstract @Nullable SqlText filter();

    abstract Builder toBuilder();

    @AutoValue.Builder
    abstract static class Builder {
      abstract Builder setTable(LanceTable table);

      abstract Builder setWithAddress(boolean withAddress);

      abstract Builder setColumns(List<String> columns);

      abstract Builder setBlobBytes(List<String> columns);

      abstract Builder setSearch(Search search);

      abstract Builder setScore(String name);

      abstract Builder setLimit(long rows);

      abstract Builder setFilter(SqlText filter);

      abstract Read build();
    }
  }

  /**
   * Writes rows in one commit, or leaves the table as it was. Fields match columns by name; {@code
   * _rowaddr} and {@code _fragid} are left out. Rows from a {@link DataSource} keep their order.
   *
   * <pre>{@code
   * rows.apply(LanceIO.write(items).withMode(WriteMode.APPEND));
   * p.apply(LanceIO.write(copy).from(DataSource.lance(items)));
   * }</pre>
   */
  @AutoValue
  public abstract static class Write extends SourceTransform<Write> {
    private static final long serialVersionUID = 1L;

    Write() {}

    @Override
    public Write from(DataSource source) {
      return toBuilder().setSource(source).build();
    }

    /** Writes only these columns of the input, in this order. By default it writes all. */
    public Write withColumns(String... columns) {
      return toBuilder()
          .setColumns(Column.checkNames(Arrays.asList(columns), "the columns to write"))
          .build();
    }

    /** {@link WriteMode#CREATE} by default. */
    public Write withMode(WriteMode mode) {
      return toBuilder().setMode(mode).build();
    }

    /**
     * Writes format 2.0, 2.1 or 2.2. The default is the table's own, or for a new table 2.1, and
     * 2.2 if it has a map.
     */
    public Write withFormatVersion(String version) {
      return toBuilder().setFormat(Format.parse(version)).build();
    }

    /** Puts at most this many rows into a fragment: 1,048,576 by default. */
    public Write withMaxRowsPerFile(int rows) {
      Errors.require(rows >= 1, "The rows per file must be 1 or more, but are %s.", rows);
      return toBuilder().setMaxRowsPerFile(rows).build();
    }

    /** Gives a column of a created or overwritten table this type, in place of its input's. */
    public Write withColumnType(String column, ColumnType type) {
      return toBuilder().setTypes(Maps.with(types(), column, type.type())).build();
    }

    /** Gives a new table stable row ids, which its rows keep when they move. */
    public Write withStableRowIds() {
      return toBuilder().setStableRowIds(true).build();
    }

    /**
     * Adds the source's columns that the table lacks, in the job's own commit. They are NULL in the
     * other rows.
     */
    public Write withSchemaEvolution() {
      return toBuilder().setEvolvesSchema(true).build();
    }

    @Override
    protected Write withBadRows(UnaryOperator<BadRowPolicy> change) {
      return toBuilder().setBadRows(change.apply(badRows())).build();
    }

    @Override
    protected JobResult plan(JobInput input) {
      Errors.require(
          !evolvesSchema() || mode() == WriteMode.APPEND || mode() == WriteMode.CREATE_OR_APPEND,
          "`withSchemaEvolution` is for appends. Leave it out, or set `withMode`.");
      badRows().validate(options().streams(input));
      WriteRows stages =
          new WriteRows(
              format(), types(), maxRowsPerFile(), stableRowIds(), evolvesSchema(), badRows());
      return Job.expand(
          input,
          mode().name().toLowerCase(Locale.ROOT).replace('_', '-'),
          options()
              .describedBy(
                  columns(), Source.parametersOf(source() == null ? null : source().spec())),
          job -> expand(job, input, stages));
    }

    private JobResult expand(Job job, JobInput input, WriteRows stages) {
      Optional<Source> source =
          Optional.ofNullable(source()).map(DataSource::spec).map(badRows()::applyTo);
      if (options().streams(input)) {
        Errors.require(
            mode() != WriteMode.OVERWRITE,
            "A stream cannot overwrite %s, since each batch would replace the one before. Append to it instead.",
            job.context().table());
        AppendStream.WhenAbsent whenAbsent =
            switch (mode()) {
              case APPEND -> AppendStream.WhenAbsent.FAIL;
              case CREATE -> AppendStream.WhenAbsent.CREATE_NEW;
              default -> AppendStream.WhenAbsent.CREATE;
            };
        Input.Opener rows = Input.ofStream(input, source, "LanceIO.write").selecting(columns());
        return new AppendStream(stages, whenAbsent).expand(job, options(), rows);
      }
      Input.Opener from = Input.opener(input, source, "LanceIO.write").selecting(columns());
      return job.commit(
          stages.plan(
              switch (mode()) {
                case CREATE -> stages.create(job, from);
                case APPEND -> stages.append(job, from);
                case OVERWRITE -> stages.overwrite(job, from);
                case CREATE_OR_APPEND -> stages.createOrAppend(job, from);
              }));
    }

    @Override
    public void populateDisplayData(DisplayData.Builder display) {
      options().populate(display);
      display
          .add(DisplayData.item("mode", mode().name()))
          .addIfNotNull(DisplayData.item("source", Objects.toString(source(), null)));
    }

    @Override
    protected Write withOptions(JobOptions options) {
      return toBuilder().setOptions(options).build();
    }

    @Override
    protected abstract JobOptions options();

    abstract WriteMode mode();

    abstract List<String> columns();

    abstract @Nullable DataSource source();

    abstract @Nullable Format format();

    abstract Map<String, Type> types();

    abstract int maxRowsPerFile();

    abstract boolean stableRowIds();

    abstract boolean evolvesSchema();

    abstract BadRowPolicy badRows();

    abstract Builder toBuilder();

    @AutoValue.Builder
    abstract static class Builder {
      abstract Builder setOptions(JobOptions options);

      abstract Builder setMode(WriteMode mode);

      abstract Builder setColumns(List<String> columns);

      abstract Builder setSource(DataSource source);

      abstract Builder setFormat(Format format);

      abstract Builder setTypes(Map<String, Type> types);

      abstract Builder setMaxRowsPerFile(int rows);

      abstract Builder setStableRowIds(boolean stable);

      abstract Builder setEvolvesSchema(boolean evolves);

      abstract Builder setBadRows(BadRowPolicy policy);

      abstract Write build();
    }
  }
}
