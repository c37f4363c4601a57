package io.lancebeam.benchmarks.current;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import io.lancebeam.benchmarks.current.KeepingCurrent.Figure;
import io.lancebeam.benchmarks.data.Column;
import io.lancebeam.benchmarks.files.LanceFiles;
import io.lancebeam.evolve.CallPolicy;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.RowFunction;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.Row;

/** Computes a column with a server on loopback that takes 50 ms a call, and fails one in ten. */
final class ServiceCalls {
  private ServiceCalls() {}

  static List<Figure> run(Path scratch, int shrink) throws IOException {
    AtomicLong calls = new AtomicLong();
    ExecutorService threads = Executors.newCachedThreadPool();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 64);
    server.setExecutor(threads);
    server.createContext(
        "/",
        call -> {
          Uninterruptibles.sleepUninterruptibly(50, TimeUnit.MILLISECONDS);
          call.getResponseHeaders().add("Result", call.getRequestURI().getQuery());
          call.sendResponseHeaders(calls.incrementAndGet() % 10 == 0 ? 503 : 200, -1);
          call.close();
        });
    server.start();
    try {
      String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/?";
      // Both runs take about as long, so that neither is mostly the job's start and its last retry.
      int rows = Math.max(8, 400 / shrink);
      rowsPerSecond(scratch.resolve("warm.lance"), url, 8, 8);
      double one = rowsPerSecond(scratch.resolve("one.lance"), url, rows, 1);
      double many = rowsPerSecond(scratch.resolve("many.lance"), url, 16 * rows, 32);
      return List.of(
          new Figure("calls", "rows a second, 1 in flight", one),
          new Figure("calls", "rows a second, 32 in flight", many),
          new Figure("calls", "ratio", many / one));
    } finally {
      server.stop(0);
      threads.shutdownNow();
    }
  }

  private static double rowsPerSecond(Path folder, String url, int rows, int inFlight)
      throws IOException {
    LanceFiles.generate(folder, List.of(Column.ID), rows, 1, "2.1");
    LanceTable table = LanceTable.at(folder.toString());
    RowFunction ask =
        row -> {
          URLConnection call = URI.create(url + row.getInt64("id")).toURL().openConnection();
          call.getInputStream().close();
          return Long.valueOf(call.getHeaderField("Result"));
        };
    long start = System.nanoTime();
    KeepingCurrent.pipeline()
        .apply(
            LanceEvolve.computeColumns(table, ask)
                .withInputs("id")
                .withOutput("echo", ColumnType.INT64)
                .withCallPolicy(
                    CallPolicy.create().retryingOn(IOException.class).withCallsInFlight(inFlight)))
        .runAndWait();
    double seconds = (System.nanoTime() - start) / 1e9;
    try (Stream<Row> right = LanceIO.read(table).withFilter("echo = id").stream()) {
      KeepingCurrent.check(right.count() == rows, "a row lacks its result");
    }
    return rows / seconds;
  }
}
