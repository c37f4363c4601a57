package io.lancebeam.benchmarks.report;

import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.data.Workload;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A goal, with how near we came.
 *
 * @param ratio the peer's figure divided by ours, so that more is better
 */
record Target(Workload workload, String figure, Contender peer, double ratio, double needed) {
  boolean isMet() {
    return ratio >= needed;
  }

  /** The targets that these results can test, each against the peer's best variant. */
  static List<Target> of(List<Result> results) {
    List<Target> targets = new ArrayList<>();
    for (Workload workload : Workload.values()) {
      Comparison comparison = new Comparison(results, workload, targets);
      comparison.add(
          "warm time", Contender.LANCE_SPARK, Result::warmWallSeconds, workload.targetSpeedUp());
      comparison.add("warm time", Contender.BASELINE, Result::warmWallSeconds, 1);
      comparison.add("cold time", Contender.LANCE_SPARK, Result::coldWallSeconds, 1);
      if (workload.isUpkeep()) {
        comparison.add("warm time", Contender.LANCE_NATIVE, Result::warmWallSeconds, 1 / 1.5);
      }
      comparison.add("warm time", Contender.DELTA, Result::warmWallSeconds, 1);
      if (workload != Workload.VECTORS && workload.change(0).perMille() >= 900) {
        comparison.add("bytes written", Contender.DELTA, Result::bytesWritten, 10);
      }
    }
    return targets;
  }

  private interface Figure {
    @Nullable Number of(Result result);
  }

  private record Comparison(List<Result> results, Workload workload, List<Target> targets) {
    void add(String name, Contender peer, Figure figure, double needed) {
      best(Contender.LANCE_BEAM, figure)
          .ifPresent(
              ours ->
                  best(peer, figure)
                      .ifPresent(
                          theirs ->
                              targets.add(
                                  new Target(workload, name, peer, theirs / ours, needed))));
    }

    private Optional<Double> best(Contender family, Figure figure) {
      return results.stream()
          .filter(result -> result.workload().equals(workload.label()))
          .filter(result -> result.contender().family() == family)
          .flatMap(result -> Stream.ofNullable(figure.of(result)))
          .map(Number::doubleValue)
          .min(Comparator.naturalOrder());
    }
  }
}
