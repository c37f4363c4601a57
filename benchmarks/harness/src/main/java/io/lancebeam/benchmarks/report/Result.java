package io.lancebeam.benchmarks.report;

import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.data.Labelled;
import io.lancebeam.benchmarks.data.Workload;
import io.lancebeam.benchmarks.worker.Order;
import io.lancebeam.benchmarks.worker.Usage;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One system's figures in one workload: medians, of the warm executions unless named cold.
 *
 * @param coldWallSeconds from the JVM's start to the end of its first execution; null in a quick
 *     run
 */
public record Result(
    String workload,
    String system,
    int rows,
    double warmWallSeconds,
    List<Double> warmWallSamples,
    @Nullable Double coldWallSeconds,
    List<Double> coldWallSamples,
    double cpuSeconds,
    long peakResidentBytes,
    long shuffleBytes,
    long bytesWritten) {

  /** One execution. */
  public record Sample(Usage usage, long bytesWritten) {}

  public static Result of(Order order, List<Sample> cold, List<Sample> warm) {
    Function<Sample, Double> sinceStart = sample -> sample.usage().secondsSinceJvmStart();
    return new Result(
        order.job(),
        order.system().label(),
        order.change().tableRows(),
        median(warm, sample -> sample.usage().wallSeconds()),
        warm.stream().map(sample -> sample.usage().wallSeconds()).toList(),
        cold.isEmpty() ? null : Double.valueOf(median(cold, sinceStart)),
        cold.stream().map(sinceStart).toList(),
        median(warm, sample -> sample.usage().cpuSeconds()),
        (long) median(warm, sample -> (double) sample.usage().peakResidentBytes()),
        (long) median(warm, sample -> (double) sample.usage().shuffleBytes()),
        (long) median(warm, sample -> (double) sample.bytesWritten()));
  }

  public static Optional<Result> find(List<Result> results, Workload workload, Contender system) {
    return results.stream()
        .filter(
            result ->
                result.workload.equals(workload.label()) && result.system.equals(system.label()))
        .findFirst();
  }

  /** The same figures under another workload's name. */
  public Result as(Workload other) {
    return new Result(
        other.label(),
        system,
        rows,
        warmWallSeconds,
        warmWallSamples,
        coldWallSeconds,
        coldWallSamples,
        cpuSeconds,
        peakResidentBytes,
        shuffleBytes,
        bytesWritten);
  }

  Contender contender() {
    return Labelled.parse(Contender.values(), system);
  }

  private static double median(List<Sample> samples, Function<Sample, Double> figure) {
    List<Double> sorted = samples.stream().map(figure).sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
