package io.lancebeam.command;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import io.lancebeam.io.WriteReport;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/**
 * Runs a job, and shows how far it is: in one line on a terminal, and otherwise in a new line now
 * and then.
 */
final class Progress {
  /** The launch script sets this when standard error is a terminal. */
  static final boolean ON_TERMINAL = Boolean.getBoolean("lancebeam.terminal");

  static final String CLEAR_LINE = "\r\033[K";

  /** The time between two lines where standard error is no terminal. */
  private static final long LOG_MILLIS = Long.getLong("lancebeam.progressMillis", 30_000);

  private Progress() {}

  /** Does some work, and meanwhile shows its counts for the time that has passed. */
  static <T> T during(Invocation call, Function<Duration, String> counts, Supplier<T> work) {
    Thread ticker = new Thread(() -> tick(call, counts), "progress");
    ticker.start();
    try {
      return work.get();
    } finally {
      ticker.interrupt();
      Uninterruptibles.joinUninterruptibly(ticker);
    }
  }

  static WriteReport follow(Invocation call, PreparedJob job) {
    AtomicReference<ToLongFunction<String>> counters = new AtomicReference<>(name -> 0);
    try {
      during(
          call,
          elapsed -> counts(requireNonNull(counters.get()), job.rows(), elapsed),
          () -> {
            job.run().accept(counters::set);
            return job;
          });
    } catch (RuntimeException failure) {
      try {
        return job.report().get();
      } catch (IllegalStateException noOutcome) {
        throw failure;
      } catch (RuntimeException recorded) {
        // The record of an error has no cause, which --verbose should show.
        recorded.addSuppressed(failure);
        throw recorded;
      }
    }
    return job.report().get();
  }

  private static void tick(Invocation call, Function<Duration, String> counts) {
    PrintStream terminal = call.err();
    boolean inPlace = ON_TERMINAL && !call.isOn("--verbose");
    long start = System.nanoTime();
    try {
      while (true) {
        Thread.sleep(inPlace ? 500 : LOG_MILLIS);
        if (call.interrupt().hasBegun()) {
          return;
        }
        Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
        String line = "Working for " + elapsed.toSeconds() + " s: " + counts.apply(elapsed);
        terminal.print(inPlace ? CLEAR_LINE + line : line + "\n");
        terminal.flush();
      }
    } catch (InterruptedException done) {
      terminal.print(inPlace ? CLEAR_LINE : "");
      terminal.flush();
    }
  }

  /**
   * The time left is a guess from the pace so far. A join goes on writing when all rows are read.
   */
  static String counts(ToLongFunction<String> counters, long total, Duration elapsed) {
    long done = counters.applyAsLong("rowsRead") + counters.applyAsLong("rowsSkipped");
    String files =
        String.format(Locale.ROOT, ", %,d files written", counters.applyAsLong("filesWritten"));
    if (total <= 0) {
      return String.format(Locale.ROOT, "%,d rows read", done) + files;
    }
    long left =
        done == 0 || done >= total
            ? 0
            : Math.round(elapsed.toMillis() / 1000.0 * (total - done) / done);
    return String.format(Locale.ROOT, "%,d of %,d rows", Math.min(done, total), total)
        + files
        + (left == 0
            ? ""
            : ", about "
                + (left < 120 ? left + " s" : left < 7200 ? left / 60 + " min" : left / 3600 + " h")
                + " left");
  }
}
