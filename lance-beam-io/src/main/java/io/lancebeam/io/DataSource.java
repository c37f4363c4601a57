package io.lancebeam.io;

import com.google.auto.value.AutoBuilder;
import com.google.auto.value.AutoValue;
import io.lancebeam.core.Maps;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.job.Chunks;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.files.text.TextOptions;
import io.lancebeam.io.internal.datasource.Detection.SourceFormat;
import io.lancebeam.io.internal.datasource.SourceSpec;
import io.lancebeam.io.internal.read.ReadRows;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Files or a table that a writing transform reads by itself. That is faster than a {@code
 * PCollection}, since no {@code Row} is made, and the source's size and exact types are known.
 *
 * <pre>{@code
 * p.apply(LanceIO.write(items).from(DataSource.csv("exports/items.csv")));
 * }</pre>
 *
 * <p>A location is a file, a folder or a glob, local or at {@code s3://}, {@code gs://} or {@code
 * az://}. Columns are found by name, in another letter case if need be, and folders named {@code
 * key=value} give a column too. A file that changes while the job runs fails it. The folder of a
 * Delta Lake, Iceberg, Hudi or Paimon table is refused, since it keeps deleted rows.
 */
@AutoValue
public abstract class DataSource implements Serializable {
  private static final long serialVersionUID = 1L;

  DataSource() {}

  /** Parquet files. */
  public static DataSource parquet(String location) {
    return of(LanceTable.at(location), SourceFormat.PARQUET);
  }

  /**
   * Delimited text with a header, in UTF-8 unless a byte order mark or the option {@code encoding}
   * says otherwise, and perhaps compressed. A field has the type of the table's column where there
   * is one; otherwise its type is inferred.
   */
  public static DataSource csv(String location) {
    return of(LanceTable.at(location), SourceFormat.CSV);
  }

  /** One JSON object for each row, perhaps compressed. Types are settled as for {@link #csv}. */
  public static DataSource jsonLines(String location) {
    return of(LanceTable.at(location), SourceFormat.JSON_LINES);
  }

  /** A Lance table. Blob columns give their bytes. */
  public static DataSource lance(LanceTable table) {
    return of(table, SourceFormat.LANCE);
  }

  /** Whichever of the above is found at the location, by its files' names or first bytes. */
  public static DataSource at(String location) {
    return of(LanceTable.at(location), null);
  }

  private static DataSource of(LanceTable location, @Nullable SourceFormat format) {
    return new AutoValue_DataSource(
        new SourceSpec(
            location.name(), format, Map.of(), new TextOptions(Map.of()), null, Map.of()));
  }

  /** Reaches the source with these options: see {@link LanceTable#withStorageOptions}. */
  public DataSource withStorageOptions(Map<String, String> options) {
    return with(
        builder().location(LanceTable.of(spec().location()).withStorageOptions(options).name()));
  }

  /** Reads only the rows for which this SQL condition holds. */
  public DataSource withFilter(String condition) {
    return with(builder().filter(new SqlText(condition)));
  }

  /**
   * Adds or replaces a column with a SQL expression, such as {@code coalesce(after.sku,
   * before.sku)}. Expressions and the filter see the columns as they are stored.
   */
  public DataSource withColumn(String column, String expression) {
    String name = Column.checkNames(List.of(column), "the computed column").get(0);
    return with(builder().computed(Maps.with(spec().computed(), name, new SqlText(expression))));
  }

  /**
   * Gives the source's rows as a collection, as in {@code
   * p.apply(DataSource.csv("tags.csv").read())}.
   */
  public PTransform<PBegin, PCollection<Row>> read() {
    return PTransform.compose("ReadSource", this::expand);
  }

  private PCollection<Row> expand(PBegin input) {
    PipelineContext tables = PipelineContext.of(input.getPipeline());
    OpenSource open = spec().open(tables, new SourceRequest(List.of(), Map.of()));
    return ReadRows.toRows(
        PipelineContext.graph(input).add(Chunks.read("Read", open.splits(), toString())),
        "ToRows",
        open.columns(),
        BeamTypes.toSchema(open.columns()));
  }

  /**
   * Reads a column as this type. Text is parsed; integers, decimals, dates and booleans may be
   * printed as text; all else converts without loss or fails the job.
   */
  public DataSource withType(String column, ColumnType type) {
    return with(builder().types(Maps.with(spec().types(), column, type.type())));
  }

  /**
   * Settles what a text file leaves ambiguous: {@code delimiter}, {@code encoding}, {@code
   * headerLine}, {@code dataLine}, {@code dateOrder}, {@code decimalMark}, {@code escape}, {@code
   * bytes} or {@code nullText}.
   */
  public DataSource withOption(String key, String value) {
    Map<String, String> values = Maps.with(spec().textOptions().values(), key, value);
    return with(builder().textOptions(new TextOptions(values)));
  }

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public abstract SourceSpec spec();

  @AutoBuilder(ofClass = SourceSpec.class)
  interface Builder {
    Builder location(TableName location);

    Builder format(SourceFormat format);

    Builder types(Map<String, Type> types);

    Builder textOptions(TextOptions options);

    Builder filter(SqlText filter);

    Builder computed(Map<String, SqlText> columns);

    SourceSpec build();
  }

  private Builder builder() {
    return new AutoBuilder_DataSource_Builder(spec());
  }

  private static DataSource with(Builder changed) {
    return new AutoValue_DataSource(changed.build());
  }

  /** The source's location, with no storage options. */
  @Override
  public final String toString() {
    return spec().toString();
  }
}
