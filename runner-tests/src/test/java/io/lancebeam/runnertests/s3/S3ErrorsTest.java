package io.lancebeam.runnertests.s3;

import static io.lancebeam.testing.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.StorageException;
import io.lancebeam.runnertests.commit.Stage;
import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.TestTable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Storage that cannot be used gives a clear error, within a minute. */
@Timeout(60)
@Tag("slow")
class S3ErrorsTest {
  private static final String WRONG_SECRET = "a-wrong-secret";

  @TempDir Path scratch;

  @Test
  void wrongKey() {
    assertFails(
        S3.newFolder(),
        S3.options(S3.endpoint(), WRONG_SECRET),
        InvalidInputException.class,
        "Check the credentials");
  }

  @Test
  void missingBucket() {
    assertFails(
        "s3://no-such-bucket", S3.options(), InvalidInputException.class, "bucket does not exist");
  }

  @Test
  void closedPort() throws IOException {
    // A socket that is bound but does not listen keeps its port from others, and refuses calls.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      assertEndpointIsDead(closed.getLocalPort());
    }
  }

  @Test
  void socketThatNeverAnswers() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      assertEndpointIsDead(silent.getLocalPort());
    }
  }

  private void assertEndpointIsDead(int port) {
    assertFails(
        S3.newFolder(),
        S3.options("http://127.0.0.1:" + port, S3.SECRET),
        StorageException.class,
        "Check the endpoint");
  }

  /** The uses run side by side, since each may have to wait. */
  private void assertFails(
      String folder, Map<String, String> options, Class<?> type, String advice) {
    LanceTable table = LanceTable.at(folder + "/t.lance").withStorageOptions(options);
    LanceTable local = TestTable.in(scratch, "local").table();
    Stream<Runnable> ofTable =
        Stream.of(
            () -> Stage.pipeline().apply(LanceEvolve.computeColumn(table, "x", "1")).runAndWait(),
            () ->
                Inputs.collection(Stage.pipeline(), "id: int64", List.of(row(1L)))
                    .apply(LanceIO.write(table))
                    .runAndWait());
    Stream<Runnable> ofSource =
        Stream.of("/tags.parquet", "/tags/*")
            .map(name -> DataSource.parquet(folder + name).withStorageOptions(options))
            .map(source -> () -> Stage.pipeline().apply(LanceIO.write(local).from(source)));
    List<CompletableFuture<Throwable>> errors =
        Stream.concat(ofTable, ofSource)
            .map(
                use ->
                    CompletableFuture.supplyAsync(
                        () -> catchThrowable(use::run), task -> new Thread(task).start()))
            .toList();
    for (CompletableFuture<Throwable> future : errors) {
      Throwable error = future.join();
      assertThat(error).isInstanceOf(type).hasMessageContainingAll(folder, advice);
      assertThat(Throwables.getStackTrace(error)).doesNotContain(S3.KEY, S3.SECRET, WRONG_SECRET);
      assertThat(error.getMessage()).doesNotContain(S3.KEY, S3.SECRET, WRONG_SECRET, ".rs:");
      System.out.println(error.getMessage());
    }
  }
}
