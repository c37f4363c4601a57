package io.lancebeam.benchmarks.engines;

import io.lancebeam.benchmarks.data.Folders;
import io.lancebeam.benchmarks.data.Workload;
import io.lancebeam.benchmarks.files.FinishedColumns;
import io.lancebeam.benchmarks.files.LanceFiles;
import io.lancebeam.benchmarks.files.ParquetFiles;
import io.lancebeam.benchmarks.worker.Engine;
import io.lancebeam.benchmarks.worker.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/** Reads the inputs and writes the finished columns on two threads, with no join and no runner. */
public final class FloorEngine implements Engine {
  private final ExecutorService threads = Executors.newFixedThreadPool(2);

  @Override
  public void execute(Order order) throws Exception {
    boolean joins = order.workload() != Workload.DERIVE;
    List<Callable<Path>> tasks = new ArrayList<>();
    for (Path file : joins ? Folders.files(order.source()) : List.<Path>of()) {
      tasks.add(() -> read(file));
    }
    try (Dataset table = LanceFiles.open(order.table())) {
      IntStream.range(0, Workload.FRAGMENTS)
          .forEach(
              part ->
                  tasks.add(() -> scanAndWrite(table, joins ? "biz_key" : "name", part, order)));
      for (Future<Path> task : threads.invokeAll(tasks)) {
        task.get();
      }
    }
  }

  private static Path read(Path file) throws IOException {
    try (ParquetFiles.Cursor cursor = new ParquetFiles.Cursor(file)) {
      while (cursor.next() != null) {
        // Decoding the batch is the work.
      }
    }
    return file;
  }

  private static Path scanAndWrite(Dataset table, String input, int part, Order order)
      throws Exception {
    LanceFiles.scan(
        table,
        new ScanOptions.Builder().fragmentIds(List.of(part)).columns(List.of(input)),
        batch -> {});
    FinishedColumns.write(order.finishedColumns(), part, order.table());
    return order.table();
  }
}
