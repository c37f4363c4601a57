package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.job.Input;
import io.lancebeam.core.lance.ArrowStreams;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.io.internal.read.ReadRows;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;

/**
 * Turns rows into Arrow batches and back. A batch passes to another SDK as a row with one field of
 * bytes.
 */
final class ArrowRows {
  static final Schema BATCH = Schema.builder().addByteArrayField("batch").build();
  private static final int MAX_ROWS = 1 << 16;
  private static final int MAX_BYTES = 8 << 20;

  private ArrowRows() {}

  /** Collects rows into a batch. */
  static final class Packer {
    private final List<Column> columns;
    private final BatchBuilder batch;
    private final BiConsumer<Row, ByteWriter> writer;
    private final ByteWriter cells = new ByteWriter();

    Packer(Schema schema) {
      columns = BeamTypes.toColumns(schema);
      batch = ArrowStreams.newBuilder(columns);
      writer = Input.FromRows.writer(schema, columns, Converter.ofRow(columns, columns));
    }

    /** Returns whether the batch is now full. */
    boolean add(Row row) {
      cells.clear();
      writer.accept(row, cells);
      batch.append(new ByteReader(cells.array()));
      return batch.rows() == MAX_ROWS || batch.bytes() >= MAX_BYTES;
    }

    boolean isEmpty() {
      return batch.rows() == 0;
    }

    byte[] drain() {
      return ArrowStreams.write(columns, batch);
    }
  }

  /** The rows as batches, with these options on their schema. */
  static PCollection<Row> toBatches(PCollection<Row> rows, Schema.Options notes) {
    Schema schema = BATCH.withOptions(notes);
    return rows.apply("ToBatches", ParDo.of(new Pack(rows.getSchema(), schema)))
        .setRowSchema(schema);
  }

  /** The rows of batches, which all have these columns. */
  static PCollection<Row> toRows(PCollection<Row> batches, List<Column> columns) {
    return ReadRows.toRows(
        batches.apply(
            "FromBatches",
            MapElements.into(TypeDescriptor.of(byte[].class))
                .via(row -> cells(requireNonNull(row.getBytes(0)), columns))),
        "ToRows",
        columns,
        BeamTypes.toSchema(columns));
  }

  private static byte[] cells(byte[] stream, List<Column> columns) {
    try (VectorSchemaRoot batch = ArrowStreams.read(stream)) {
      List<VectorReader> readers =
          columns.stream()
              .map(
                  column ->
                      VectorReader.of(
                          column.type(),
                          batch.getVector(column.name()),
                          new DictionaryProvider.MapDictionaryProvider()))
              .toList();
      ByteWriter cells = new ByteWriter(stream.length);
      for (int row = 0; row < batch.getRowCount(); row++) {
        for (VectorReader reader : readers) {
          reader.write(row, cells);
        }
      }
      return cells.toArray();
    }
  }

  private static final class Pack extends DoFn<Row, Row> {
    private static final long serialVersionUID = 1L;
    private final Schema rows;
    private final Schema batches;
    private transient Packer packer;

    Pack(Schema rows, Schema batches) {
      this.rows = rows;
      this.batches = batches;
    }

    @StartBundle
    public void start() {
      packer = new Packer(rows);
    }

    @ProcessElement
    public void process(ProcessContext context) {
      if (packer.add(context.element())) {
        context.output(wrap(packer.drain()));
      }
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      if (!packer.isEmpty()) {
        context.output(
            wrap(packer.drain()), GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE);
      }
    }

    private Row wrap(byte[] batch) {
      return Row.withSchema(batches).addValue(batch).build();
    }
  }
}
