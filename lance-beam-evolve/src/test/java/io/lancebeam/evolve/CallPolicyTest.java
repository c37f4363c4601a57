package io.lancebeam.evolve;

import static io.lancebeam.testing.Pipelines.run;
import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpServer;
import io.lancebeam.evolve.LanceEvolve.ComputeColumns;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.FunctionException;
import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallPolicyTest {
  private static final AtomicInteger CALLS = new AtomicInteger();
  private static final AtomicInteger IN_FLIGHT = new AtomicInteger();
  private static final AtomicInteger MOST_IN_FLIGHT = new AtomicInteger();
  private static final CallPolicy QUICK =
      CallPolicy.create().withBackoff(Duration.millis(1), Duration.millis(5));
  private static final Semaphore STUCK = new Semaphore(0);

  @TempDir Path folder;
  private TestTable table;

  @BeforeEach
  void fourFragments() {
    CALLS.set(0);
    MOST_IN_FLIGHT.set(0);
    table =
        TestTable.in(folder, "t")
            .fragmentRows(50)
            .create("id: int64, sku: string", rows(200, i -> row(i, "sku" + i)));
  }

  private ComputeColumns job(RowFunction function) {
    return LanceEvolve.computeColumns(table.table(), function)
        .withInputs("id")
        .withOutput("x", ColumnType.INT64);
  }

  private void assertDoubled() {
    assertThat(table.read("id", "x")).isEqualTo(rows(200, i -> row((long) i, 2L * i)));
  }

  @Test
  void aServiceThatFailsOneCallInTenGivesNoBadRow() throws IOException {
    ExecutorService threads = Executors.newCachedThreadPool();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 64);
    server.setExecutor(threads);
    server.createContext(
        "/",
        call -> {
          MOST_IN_FLIGHT.accumulateAndGet(IN_FLIGHT.incrementAndGet(), Math::max);
          Uninterruptibles.sleepUninterruptibly(50, TimeUnit.MILLISECONDS);
          IN_FLIGHT.decrementAndGet();
          call.sendResponseHeaders(CALLS.incrementAndGet() % 10 == 0 ? 503 : 200, 0);
          call.getResponseBody()
              .write(
                  Long.toString(2 * Long.parseLong(call.getRequestURI().getQuery()))
                      .getBytes(UTF_8));
          call.close();
        });
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/?";
    RowFunction ask =
        row -> {
          try (InputStream reply = URI.create(url + row.getInt64("id")).toURL().openStream()) {
            return Long.valueOf(new String(reply.readAllBytes(), UTF_8));
          }
        };
    try {
      // Two tasks at once share the limit.
      WriteReport report =
          Pipelines.create("--targetParallelism=2")
              .apply(
                  job(ask).withCallPolicy(QUICK.retryingOn(IOException.class).withCallsInFlight(8)))
              .runAndWait();
      assertThat(report.getBadRows()).hasValue(0);
    } finally {
      server.stop(0);
      threads.shutdownNow();
    }
    assertDoubled();
    assertThat(CALLS).hasValue(222);
    assertThat(MOST_IN_FLIGHT).hasValueBetween(2, 8);
  }

  @Test
  void onlyTheNamedExceptionsAreRetriedAndTheLastIsTheCause() {
    RowFunction down =
        row -> {
          CALLS.incrementAndGet();
          throw new UncheckedIOException(new IOException("503"));
        };
    ComputeColumns one = job(down).withFilter("id = 7");
    Map.of(
            one,
            1,
            one.withCallPolicy(QUICK.retryingOn(TimeoutException.class)),
            1,
            one.withCallPolicy(QUICK.retryingOn(IOException.class).withMaxAttempts(3)),
            3)
        .forEach(
            (job, calls) -> {
              CALLS.set(0);
              assertThatThrownBy(() -> run(job))
                  .isInstanceOf(FunctionException.class)
                  .isInstanceOf(InvalidInputException.class)
                  .hasMessageContainingAll("id = 7", "503")
                  .hasCauseInstanceOf(UncheckedIOException.class);
              assertThat(CALLS).hasValue(calls);
            });
    assertThatThrownBy(() -> run(job(row -> "text").withCallPolicy(QUICK)))
        .isExactlyInstanceOf(InvalidInputException.class);
    assertThat(table.version()).isEqualTo(1);
  }

  @Test
  void aCallThatIgnoresItsTimeLimitIsLeftBehindAndRetried() {
    RowFunction hangsOnce =
        row -> {
          if (CALLS.incrementAndGet() == 20) {
            STUCK.acquireUninterruptibly();
          }
          return 2 * row.getInt64("id");
        };
    try {
      run(job(hangsOnce).withCallPolicy(QUICK.withTimeout(Duration.millis(200))));
    } finally {
      STUCK.release();
    }
    assertDoubled();
  }

  @Test
  void theRateLimitSpacesTheCalls() {
    long start = System.nanoTime();
    run(
        job(row -> 0L)
            .withFilter("id < 4")
            .withCallPolicy(QUICK.withCallsInFlight(4).withRateLimit(3)));
    // Only a lower bound, which a slow machine cannot break.
    assertThat(System.nanoTime() - start).isGreaterThan(TimeUnit.MILLISECONDS.toNanos(990));
  }

  @Test
  void aFailedBatchIsHalvedAndItsBadRecordHasTheNamedColumns() throws Exception {
    BatchFunction doubles =
        (input, allocator) -> {
          BigIntVector ids = (BigIntVector) input.getVector("id");
          if (IntStream.range(0, input.getRowCount()).anyMatch(i -> ids.get(i) == 77)) {
            throw new IOException("poison");
          }
          BigIntVector x = new BigIntVector("x", allocator);
          IntStream.range(0, input.getRowCount()).forEach(i -> x.setSafe(i, 2 * ids.get(i)));
          x.setValueCount(input.getRowCount());
          return VectorSchemaRoot.of(x);
        };
    Pipeline p = Pipelines.create();
    ErrorHandler<BadRecord, PCollection<String>> handler =
        p.registerBadRecordErrorHandler(new AsJson());
    WriteResult result =
        p.apply(
            LanceEvolve.computeColumns(table.table(), doubles)
                .withInputs("id")
                .withOutput("x", ColumnType.INT64)
                .withBatchSize(16)
                .withCallPolicy(QUICK.withCallsInFlight(3))
                .withErrorHandler(handler)
                .withBadRecordColumns("sku", "id"));
    handler.close();
    PAssert.that(handler.getOutput())
        .containsInAnyOrder("{\"_rowaddr\":4294967323,\"id\":77,\"sku\":\"sku77\"}");

    assertThat(result.runAndWait().getBadRows()).hasValue(1);
    assertThat(table.read("id", "x"))
        .isEqualTo(rows(200, i -> row((long) i, i == 77 ? null : 2L * i)));
  }

  private static final class AsJson
      extends PTransform<PCollection<BadRecord>, PCollection<String>> {
    @Override
    public PCollection<String> expand(PCollection<BadRecord> records) {
      return records.apply(
          MapElements.into(TypeDescriptors.strings())
              .via(bad -> bad.getRecord().getHumanReadableJsonRecord()));
    }
  }
}
