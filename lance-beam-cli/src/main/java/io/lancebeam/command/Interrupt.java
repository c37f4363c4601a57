package io.lancebeam.command;

import io.lancebeam.display.Display;
import java.io.File;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.FileUtils;

/**
 * Ends a command whose JVM is shut down under it, as by Ctrl-C: it keeps the jobs from committing,
 * says in one message whether any had, and removes Spark's files.
 */
final class Interrupt {
  /**
   * Spark leaves folders behind if it is stopped while it starts, so they are all in one of ours.
   */
  static final File SPARK_FOLDER =
      new File(System.getProperty("java.io.tmpdir"), "lance-beam-spark-" + UUID.randomUUID());

  /** Keeps a job from committing in this JVM, and gives the version that it has made, if any. */
  @FunctionalInterface
  interface Job {
    Optional<Long> cancel();
  }

  private final List<Job> jobs = new ArrayList<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private boolean writes;
  private boolean embedded = true;
  private boolean begun;

  /** From now on, the JVM does not end without this. */
  void install(PrintStream err) {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> onShutdown(err), "lance-beam-interrupt"));
  }

  /** Notes that the command is one that writes. Others end without a word. */
  synchronized void expectJobs() {
    writes = true;
  }

  /**
   * Called before a job runs.
   *
   * @param embedded whether nothing outside this JVM can commit it
   */
  synchronized void watch(Job job, boolean embedded) {
    if (begun) {
      throw new IllegalStateException("The command was interrupted.");
    }
    jobs.add(job);
    this.embedded &= embedded;
  }

  synchronized boolean hasBegun() {
    return begun;
  }

  /**
   * Prints the command's last words, unless a shutdown has begun: then they would only blame the
   * runner.
   */
  void end(Runnable lastWords) {
    synchronized (this) {
      if (!isShuttingDown()) {
        writes = false;
        lastWords.run();
      }
    }
    ended.countDown();
  }

  private static boolean isShuttingDown() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException shuttingDown) {
      return true;
    }
  }

  private void onShutdown(PrintStream err) {
    synchronized (this) {
      begun = true;
      if (writes) {
        err.println(
            (Progress.ON_TERMINAL ? Progress.CLEAR_LINE : "")
                + "lance-beam: "
                + reason()
                + " "
                + Display.printable(cancelJobs()));
      }
    }
    if (SPARK_FOLDER.getPath().equals(System.getProperty("spark.local.dir"))) {
      try {
        // Spark's own hook fails the job meanwhile. Until then, it may make more files.
        boolean unused = ended.await(5, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      // That hook deletes there too, which can make one pass stumble.
      for (int pass = 0; pass < 5 && SPARK_FOLDER.exists(); pass++) {
        FileUtils.deleteQuietly(SPARK_FOLDER);
      }
    }
  }

  /**
   * The JVM handles a signal on a thread named after it. Otherwise Spark has called {@code
   * System.exit}.
   */
  private static String reason() {
    return Thread.getAllStackTraces().keySet().stream()
            .anyMatch(thread -> thread.getName().matches("SIG\\w+ handler"))
        ? "Interrupted."
        : "The runner ended the process, as Spark does when it lacks memory or room in the temporary folder %s. Add --verbose for details."
            .formatted(System.getProperty("java.io.tmpdir"));
  }

  private String cancelJobs() {
    List<Long> versions = new ArrayList<>();
    try {
      jobs.forEach(job -> job.cancel().ifPresent(versions::add));
    } catch (RuntimeException unknown) {
      return unknown.getMessage() + " See lance-beam history.";
    }
    if (!versions.isEmpty()) {
      return "The command had already committed version "
          + versions.get(versions.size() - 1)
          + (versions.size() < jobs.size() ? ", but not the change after it." : ".");
    }
    return embedded
        ? "Nothing was committed."
        : "Nothing was committed so far, but the job may go on without this process. Cancel it on the cluster, and see lance-beam history.";
  }
}
