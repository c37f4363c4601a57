package io.lancebeam.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.dataset.file.DatasetFileWriter;
import org.apache.arrow.dataset.file.FileFormat;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;

/** Merges a Parquet file into a table: known customers move, and new ones are inserted. */
public final class UpsertFromParquet {
  private static final Schema CUSTOMER =
      Schema.builder()
          .addInt64Field("customerId")
          .addNullableStringField("name")
          .addNullableStringField("address")
          .build();

  private UpsertFromParquet() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, UpsertFromParquet::run);
  }

  /** See {@link Example#run}. The folder must be local. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable customers = folder.table("customers");
    Pipeline.create(options)
        .apply(Example.rows(CUSTOMER, 1L, "Ada", "1 Old Road", 2L, "Bo", "2 Old Road"))
        .apply(LanceIO.write(customers))
        .runAndWait();
    writeMoves(Path.of(folder.path(), "moves"));

    LanceEvolve.WriteColumns merge =
        LanceEvolve.upsert(customers)
            .matchingOn("customerId")
            .from(DataSource.parquet(folder.path() + "/moves"));
    WriteReport first = Example.finish(out, Pipeline.create(options).apply(merge));
    WriteReport again = Example.finish(out, Pipeline.create(options).apply(merge));
    Example.show(out, "Customers:", customers);
    return List.of(first, again);
  }

  /** Stands in for the system that exports the raw file. */
  private static void writeMoves(Path folder) {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    // Left open, since Arrow's writer releases its last buffers on a thread of its own.
    BufferAllocator allocator = new RootAllocator();
    try (IntVector ids = new IntVector("customerId", allocator);
        VarCharVector addresses = new VarCharVector("address", allocator);
        VectorSchemaRoot root = VectorSchemaRoot.of(ids, addresses)) {
      for (int row = 0; row < 2; row++) {
        ids.setSafe(row, row + 2);
        addresses.setSafe(row, ((row + 2) + " New Street").getBytes(UTF_8));
      }
      root.setRowCount(2);
      try (ArrowStreamWriter writer = new ArrowStreamWriter(root, null, batch)) {
        writer.writeBatch();
      }
      try (ArrowReader reader =
          new ArrowStreamReader(new ByteArrayInputStream(batch.toByteArray()), allocator)) {
        DatasetFileWriter.write(allocator, reader, FileFormat.PARQUET, folder.toUri().toString());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
