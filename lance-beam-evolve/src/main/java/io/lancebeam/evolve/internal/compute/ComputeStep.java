package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.runner.Lineages;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.beam.sdk.metrics.Lineage;

/** The steps that compute columns. Only descriptions of parts are ever shuffled, and no rows. */
final class ComputeStep {
  private ComputeStep() {}

  /** Computes and writes every fragment that no checkpoint has. */
  static Flow<FinishedPart> compute(ComputeSpec spec) {
    // Under a row limit, only a part can tell which of its rows a checkpoint must hold.
    Map<Integer, Checkpoint> reused =
        spec.rowLimit() == 0 ? spec.checkpoints().finishedFragments() : Map.of();
    List<Part> parts =
        spec.parts().stream().filter(part -> !reused.containsKey(part.fragment())).toList();
    Flow<FinishedPart> computed =
        handOut(spec, parts).map("Compute", part -> new ComputePart(spec, part).compute());
    Flow<FinishedPart> finished = assembled(spec, parts, computed);
    if (reused.isEmpty()) {
      return finished;
    }
    List<FinishedPart> all = new ArrayList<>();
    reused.forEach((fragment, checkpoint) -> all.add(new FinishedPart(fragment, checkpoint)));
    // The job's graph holds the list, and is smaller with it as one element.
    Flow<FinishedPart> each =
        Flow.of("ReuseCheckpoints", List.of(all)).flatMap("EachReused", List::forEach);
    return Flow.union("AllFragments", List.of(finished, each));
  }

  /** Hands out the parts, each with its results of earlier runs and its share of the row limit. */
  static Flow<Part> handOut(ComputeSpec spec, List<Part> parts) {
    return limited(spec, EarlierResults.addTo(spec, parts));
  }

  /** Joins the parts of each fragment that has several. */
  static Flow<FinishedPart> assembled(
      ComputeSpec spec, List<Part> parts, Flow<FinishedPart> finished) {
    return parts.stream().allMatch(part -> part.parts() == 1)
        ? finished
        : Flow.group(
            "AssembleParts",
            finished,
            FinishedPart.class,
            part -> (long) part.fragment(),
            (all, out) -> out.accept(all.size() == 1 ? all.get(0) : assemble(spec, all)));
  }

  private static FinishedPart assemble(ComputeSpec spec, List<FinishedPart> finished) {
    int fragment = finished.get(0).fragment();
    List<Checkpoint> parts = finished.stream().map(FinishedPart::outcome).toList();
    TaskResult written =
        spec.write(fragment, parts.stream().flatMap(part -> part.runs().stream()).toList())
            .plus(TaskResult.sum(parts.stream().map(Checkpoint::result).toList()));
    List<BadRow> bad = parts.stream().flatMap(part -> part.badRows().stream()).toList();
    Checkpoint whole = new Checkpoint(written, List.of(), bad);
    return new FinishedPart(fragment, spec.checkpoints().save(fragment, Checkpoints.WHOLE, whole));
  }

  /** Only counts the rows to compute. */
  static Flow<FinishedPart> count(ComputeSpec spec) {
    return limited(spec, Flow.spread("Parts", spec.parts(), Part::weightInBytes))
        .map(
            "CountRows",
            part -> {
              Lineages.add(Lineage.getSources(), spec.job().table().uri());
              TaskResult counts = part.counts().plus(Count.ROWS_MATCHED, chosenRows(spec, part));
              return new FinishedPart(part.fragment(), Checkpoint.of(counts));
            });
  }

  private static long chosenRows(ComputeSpec spec, Part part) {
    return ChosenRows.offsets(spec, part).getLongCardinality();
  }

  /** Under a row limit, a first pass counts the rows of the parts, and each gets its share. */
  private static Flow<Part> limited(ComputeSpec spec, Flow<Part> all) {
    if (spec.rowLimit() == 0) {
      return all;
    }
    Flow<Part> counted =
        all.map(
            "CountChosenRows", part -> part.with(new RowLimitShare(chosenRows(spec, part), 0, 0)));
    Flow<Part> limited =
        Flow.group(
            "ShareLimit", counted, Part.class, any -> 0L, (parts, out) -> share(spec, parts, out));
    return Part.spread("Spread", limited);
  }

  private static void share(ComputeSpec spec, List<Part> parts, Consumer<Part> out) {
    parts.sort(Comparator.comparingInt(Part::fragment).thenComparingLong(Part::start));
    long total = parts.stream().mapToLong(part -> part.share().rows()).sum();
    // Bad rows remain. If every run began with them, they could use up the limit each time.
    long random = UUID.fromString(spec.job().run()).getLeastSignificantBits();
    long start = spec.maxBadRows() < 0 || total == 0 ? 0 : Math.floorMod(random, total);
    long before = 0;
    for (Part part : parts) {
      long rows = part.share().rows();
      out.accept(part.with(RowLimitShare.of(before, rows, total, start, spec.rowLimit())));
      before += rows;
    }
  }
}
