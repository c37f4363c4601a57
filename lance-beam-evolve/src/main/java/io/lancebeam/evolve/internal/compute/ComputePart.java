package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.runner.Lineages;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.metrics.Metrics;

/** Computes a whole fragment into its file, or a part of one into staged runs. */
final class ComputePart {
  private static final Counter ROWS_SKIPPED = Metrics.counter("lance-beam", "rowsSkipped");

  private final ComputeSpec spec;
  private final Part part;
  private final BadRows bad;

  /** What an earlier run of the job left of this part. */
  private final Optional<Checkpoint> earlier;

  private final List<Run> staged;

  ComputePart(ComputeSpec spec, Part part) {
    this.spec = spec;
    this.part = part;
    this.bad = new BadRows(spec);
    this.earlier = spec.checkpoints().find(part.fragment(), part.name());
    this.staged = earlier.map(Checkpoint::runs).orElse(List.of());
  }

  /** A bad row gets another try, since its cause may have passed. */
  boolean isFinished() {
    return earlier.isPresent() && earlier.get().badRows().isEmpty();
  }

  /** If an earlier run has staged its values, only its bad rows are left to compute. */
  ChosenRows chooseRows() {
    Set<Long> retried =
        staged.isEmpty()
            ? null
            : earlier.orElseThrow().badRows().stream()
                .map(BadRow::address)
                .collect(Collectors.toSet());
    return new ChosenRows(spec, part, retried);
  }

  /** Calls the job's evaluator: on this thread, or several times at once on the worker's pool. */
  FinishedPart compute() {
    CallLimits calls = spec.calls();
    return finish(
        rows ->
            calls == null
                ? WarmEvaluators.with(
                    spec.job(),
                    spec.evaluator(),
                    warm -> write(new ComputedRows(spec, warm, rows, bad)))
                : write(
                    new PooledRows(
                        spec, CallPool.of(spec.job(), spec.evaluator(), calls), rows, bad)));
  }

  /** Takes the results from what another SDK's workers have computed. */
  FinishedPart replay(List<Answer> answers) {
    return finish(
        rows -> {
          Replay replay = new Replay(spec.outputs(), answers);
          try {
            Checkpoint done =
                write(new ComputedRows(spec, spec.outputs().withFingerprints(replay), rows, bad));
            replay.checkAllGiven();
            return done;
          } finally {
            replay.tearDown();
          }
        });
  }

  private FinishedPart finish(Function<ChosenRows, Checkpoint> work) {
    Lineages.add(Lineage.getSources(), spec.job().table().uri());
    int fragment = part.fragment();
    if (isFinished()) {
      ROWS_SKIPPED.inc(part.rows());
      return new FinishedPart(fragment, earlier.orElseThrow());
    }
    try (ChosenRows rows = chooseRows()) {
      Checkpoint done = work.apply(rows);
      ROWS_SKIPPED.inc(rows.skipped(part));
      return new FinishedPart(fragment, spec.checkpoints().save(fragment, part.name(), done));
    }
  }

  /** Results are staged first if they must be joined with others, now or by a rerun. */
  private Checkpoint write(SortedRows results) {
    List<Run> runs = new ArrayList<>(staged.isEmpty() ? part.carried() : staged);
    boolean mayBeRetried = spec.maxBadRows() >= 0 && !spec.checkpoints().folders().isEmpty();
    try (results) {
      if (part.parts() == 1 && runs.isEmpty() && !mayBeRetried) {
        TaskResult written = spec.write(part.fragment(), () -> results);
        return new Checkpoint(written.plus(part.counts()), List.of(), bad.list());
      }
      runs.addAll(
          Run.stage(results, spec.checkpoints().stagingFolder(), spec.job().staging().storage()));
    }
    if (part.parts() > 1) {
      return new Checkpoint(part.counts(), runs, bad.list());
    }
    TaskResult written = spec.write(part.fragment(), runs).plus(part.counts());
    return new Checkpoint(written, bad.list().isEmpty() ? List.of() : runs, bad.list());
  }
}
