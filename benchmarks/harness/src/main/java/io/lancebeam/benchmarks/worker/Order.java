package io.lancebeam.benchmarks.worker;

import io.lancebeam.benchmarks.data.Change;
import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.data.Labelled;
import io.lancebeam.benchmarks.data.Workload;
import java.nio.file.Path;

/**
 * One line from the driver to a worker.
 *
 * @param job the label of a workload or of a case at scale
 * @param size the rows of a workload, or the divisor of a case at scale
 */
public record Order(
    Action action, Contender system, String job, int size, Path table, Path source) {
  /** What to do. */
  public enum Action {
    RUN,
    RUN_AT_SCALE,
    ALTER,
    CREATE,
    CHECK
  }

  static Order parse(String line) {
    String[] words = line.split("\t", -1);
    return new Order(
        Action.valueOf(words[0]),
        Contender.valueOf(words[1]),
        words[2],
        Integer.parseInt(words[3]),
        Path.of(words[4]),
        Path.of(words[5]));
  }

  public String line() {
    // To its own worker, the baseline is lance-beam.
    Contender named = system == Contender.BASELINE ? Contender.LANCE_BEAM : system;
    return "%s\t%s\t%s\t%s\t%s\t%s".formatted(action, named, job, size, table, source);
  }

  public Order withAction(Action other) {
    return new Order(other, system, job, size, table, source);
  }

  public Workload workload() {
    return Labelled.parse(Workload.values(), job);
  }

  public Change change() {
    return workload().change(size);
  }

  public boolean hasLanceSource() {
    return source.toString().endsWith(".lance");
  }

  /** Where the floor finds the finished columns. */
  public Path finishedColumns() {
    return source.resolveSibling(source.getFileName() + "-finished");
  }
}
