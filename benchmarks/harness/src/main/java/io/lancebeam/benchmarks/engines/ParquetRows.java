package io.lancebeam.benchmarks.engines;

import io.lancebeam.benchmarks.data.Folders;
import io.lancebeam.benchmarks.files.ParquetFiles;
import io.lancebeam.benchmarks.files.Vectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** A Parquet file or folder as Beam rows, read without the connector. It splits by file. */
final class ParquetRows extends BoundedSource<Row> {
  private static final long serialVersionUID = 1;

  private final String location;
  private final Schema schema;

  ParquetRows(Path location, Schema schema) {
    this.location = location.toString();
    this.schema = schema;
  }

  @Override
  public List<ParquetRows> split(long bundleBytes, PipelineOptions options) throws IOException {
    return Folders.files(Path.of(location)).stream()
        .map(file -> new ParquetRows(file, schema))
        .toList();
  }

  @Override
  public long getEstimatedSizeBytes(PipelineOptions options) throws IOException {
    return Folders.size(Path.of(location));
  }

  @Override
  public Coder<Row> getOutputCoder() {
    return RowCoder.of(schema);
  }

  @Override
  public BoundedReader<Row> createReader(PipelineOptions options) {
    return new RowReader();
  }

  private final class RowReader extends BoundedReader<Row> {
    private final ParquetFiles.Cursor cursor = new ParquetFiles.Cursor(Path.of(location));
    private final Row.Builder builder = Row.withSchema(schema);
    private List<IntFunction<@Nullable Object>> columns = List.of();
    private int rows;
    private int row;

    @Override
    public boolean start() throws IOException {
      return advance();
    }

    @Override
    public boolean advance() throws IOException {
      row++;
      while (row >= rows) {
        VectorSchemaRoot batch = cursor.next();
        if (batch == null) {
          return false;
        }
        columns =
            schema.getFieldNames().stream().map(batch::getVector).map(Vectors::reader).toList();
        rows = batch.getRowCount();
        row = 0;
      }
      return true;
    }

    @Override
    public Row getCurrent() {
      List<@Nullable Object> values = new ArrayList<>(columns.size());
      for (int i = 0; i < columns.size(); i++) {
        values.add(columns.get(i).apply(row));
      }
      return builder.attachValues(values);
    }

    @Override
    public BoundedSource<Row> getCurrentSource() {
      return ParquetRows.this;
    }

    @Override
    public void close() {
      cursor.close();
    }
  }
}
