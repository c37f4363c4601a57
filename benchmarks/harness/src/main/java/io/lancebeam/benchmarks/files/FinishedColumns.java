package io.lancebeam.benchmarks.files;

import io.lancebeam.benchmarks.data.Change;
import io.lancebeam.benchmarks.data.Column;
import io.lancebeam.benchmarks.data.Verifier;
import io.lancebeam.benchmarks.data.Workload;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/**
 * The answer that the floor is handed: the changed columns in table order, as one Arrow stream per
 * fragment. It writes each into a Lance table of its own.
 */
public final class FinishedColumns {
  private FinishedColumns() {}

  public static void generate(Path folder, Change change) throws IOException {
    Files.createDirectories(folder);
    for (int part = 0; part < Workload.FRAGMENTS; part++) {
      int start = GeneratedBatches.startOf(part, Workload.FRAGMENTS, change.rowsAfter());
      int end = GeneratedBatches.startOf(part + 1, Workload.FRAGMENTS, change.rowsAfter());
      try (ArrowReader batches =
              new GeneratedBatches(changed(change), start, end, change::expected);
          OutputStream out = Files.newOutputStream(folder.resolve(part + ".arrows"));
          ArrowStreamWriter writer =
              new ArrowStreamWriter(batches.getVectorSchemaRoot(), null, out)) {
        while (batches.loadNextBatch()) {
          writer.writeBatch();
        }
      }
    }
  }

  public static void write(Path folder, int part, Path table) throws IOException {
    try (FileChannel in = FileChannel.open(folder.resolve(part + ".arrows"));
        ArrowReader batches = new ArrowStreamReader(in, Vectors.ALLOCATOR)) {
      LanceFiles.write(output(table, part), batches, Integer.MAX_VALUE, "2.1");
    }
  }

  public static void check(Path table, Change change) throws Exception {
    Verifier verifier = new Verifier(change);
    AtomicLong position = new AtomicLong();
    for (int part = 0; part < Workload.FRAGMENTS; part++) {
      try (Dataset written = LanceFiles.open(output(table, part))) {
        LanceFiles.scan(
            written,
            new ScanOptions.Builder(),
            batch -> {
              long first = position.getAndAdd(batch.getRowCount());
              LanceCheck.verify(batch, row -> first + row, changed(change), verifier);
            });
      }
    }
    verifier.finish();
  }

  private static List<Column> changed(Change change) {
    return change.columns().stream().filter(column -> !Column.TABLE.contains(column)).toList();
  }

  private static Path output(Path table, int part) {
    return table.resolve("floor-" + part);
  }
}
