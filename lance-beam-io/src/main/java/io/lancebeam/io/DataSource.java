package io.lancebeam.io;

import static java.util.Objects.requireNonNull;

import com.google.auto.value.AutoValue;
import io.lancebeam.io.internal.Maps;
import io.lancebeam.io.internal.job.Pins;
import io.lancebeam.io.internal.source.Casts;
import io.lancebeam.io.internal.source.Detection;
import io.lancebeam.io.internal.source.Detection.SourceFormat;
import io.lancebeam.io.internal.source.LanceSource;
import io.lancebeam.io.internal.source.OpenSource;
import io.lancebeam.io.internal.source.SourceFiles;
import io.lancebeam.io.internal.source.SourceRequest;
import io.lancebeam.io.internal.source.parquet.ParquetSource;
import io.lancebeam.io.internal.source.text.CsvSource;
import io.lancebeam.io.internal.source.text.JsonLinesSource;
import io.lancebeam.io.internal.source.text.TextOptions;
import io.lancebeam.io.internal.storage.Storage;
import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.types.Type;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.beam.sdk.annotations.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Files or a table that a writing transform reads by itself. That is faster than a {@code
 * PCollection}, since no {@code Row} is made, and the source's size and exact types are known.
 *
 * <pre>{@code
 * p.apply(LanceIO.write(items).from(DataSource.csv("exports/items.csv")));
 * }</pre>
 *
 * <p>A location is a file, a folder or a glob, local or at {@code s3://} or {@code gs://}. Columns
 * are found by name, in another letter case if need be.
 */
@AutoValue
public abstract class DataSource implements Serializable {
  private static final long serialVersionUID = 1L;

  DataSource() {}

  /** Parquet files. Folders named {@code key=value} give a column too. */
  public static DataSource parquet(String location) {
    return of(LanceTable.at(location), SourceFormat.PARQUET);
  }

  /**
   * Delimited text with a header, in any usual encoding, perhaps gzipped. A field has the type of
   * the table's column where there is one; otherwise its type is inferred.
   */
  public static DataSource csv(String location) {
    return of(LanceTable.at(location), SourceFormat.CSV);
  }

  /** One JSON object for each row, perhaps gzipped. Types are settled as for {@link #csv}. */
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
    return new AutoValue_DataSource(location, format, Map.of(), new TextOptions(Map.of()));
  }

  /** Reaches the source with these options: see {@link LanceTable#withStorageOptions}. */
  public DataSource withStorageOptions(Map<String, String> options) {
    return new AutoValue_DataSource(
        location().withStorageOptions(options), format(), types(), textOptions());
  }

  /**
   * Reads a column as this type. Text is parsed; integers, decimals, dates and booleans may be
   * printed as text; all else converts without loss or fails the job.
   */
  public DataSource withType(String column, ColumnType type) {
    return new AutoValue_DataSource(
        location(), format(), Maps.with(types(), column, type.type()), textOptions());
  }

  /**
   * Settles what a text file leaves ambiguous: {@code delimiter}, {@code encoding}, {@code
   * headerLine}, {@code dateOrder}, {@code decimalMark} or {@code nullText}.
   */
  public DataSource withOption(String key, String value) {
    return new AutoValue_DataSource(
        location(),
        format(),
        types(),
        new TextOptions(Maps.with(textOptions().values(), key, value)));
  }

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public OpenSource open(Pins pins, SourceRequest wanted) {
    Map<String, Type> known = new HashMap<>(wanted.known());
    types()
        .forEach(
            (name, type) ->
                known.put(
                    SourceRequest.spelling(name, wanted.names())
                        .or(() -> SourceRequest.spelling(name, wanted.known().keySet()))
                        .orElse(name),
                    type));
    SourceRequest request = new SourceRequest(wanted.names(), known);
    String uri = location().name().location();
    Storage storage = location().name().storage();
    OpenSource source;
    if (format() == SourceFormat.LANCE
        || (format() == null && Detection.isLanceTable(uri, storage))) {
      source = LanceSource.open(pins.read(location()), request, pins::record);
    } else {
      SourceFiles files = SourceFiles.find(uri, storage);
      source =
          switch (format() != null ? requireNonNull(format()) : Detection.formatOf(files)) {
            case CSV -> CsvSource.open(files, request, textOptions());
            case JSON_LINES -> JsonLinesSource.open(files, request, textOptions());
            default -> ParquetSource.open(files, request);
          };
    }
    for (String name : wanted.names().isEmpty() ? types().keySet() : Set.<String>of()) {
      List<String> present = Column.names(source.columns());
      if (SourceRequest.spelling(name, present).isEmpty()) {
        throw Column.missing(name, source.name(), present);
      }
    }
    return Casts.apply(source, types(), textOptions().toString());
  }

  abstract LanceTable location();

  abstract @Nullable SourceFormat format();

  abstract Map<String, Type> types();

  abstract TextOptions textOptions();

  /** The source's location, with no storage options. */
  @Override
  public final String toString() {
    return location().toString();
  }
}
