package io.lancebeam.evolve.internal.compute;

import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.evolve.internal.sort.Sorter;
import io.lancebeam.io.internal.report.TaskResult;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Joins the staged parts of a fragment into its one file. Whole fragments pass through. */
final class AssembleParts extends DoFn<KV<Integer, Iterable<Checkpoint>>, KV<Integer, Checkpoint>> {
  private static final long serialVersionUID = 1L;

  private final Recipe recipe;
  private final Checkpoints checkpoints;

  AssembleParts(Recipe recipe, Checkpoints checkpoints) {
    this.recipe = recipe;
    this.checkpoints = checkpoints;
  }

  @ProcessElement
  public void process(
      @Element KV<Integer, Iterable<Checkpoint>> fragment,
      OutputReceiver<KV<Integer, Checkpoint>> out) {
    List<Checkpoint> parts = new ArrayList<>();
    fragment.getValue().forEach(parts::add);
    int id = fragment.getKey();
    recipe
        .target()
        .job()
        .outcomes()
        .watch(() -> out.output(KV.of(id, parts.size() == 1 ? parts.get(0) : assemble(id, parts))));
  }

  private Checkpoint assemble(int fragment, List<Checkpoint> parts) {
    try (Sorter sorter = new Sorter(recipe.target().job())) {
      parts.forEach(part -> part.runs().forEach(sorter::add));
      TaskResult written =
          recipe
              .write(fragment, sorter::finish)
              .plus(TaskResult.sum(parts.stream().map(Checkpoint::result).toList()));
      return checkpoints.save(
          fragment,
          Checkpoints.WHOLE,
          new Checkpoint(
              written,
              List.of(),
              parts.stream().flatMap(part -> part.badRows().stream()).toList()));
    }
  }
}
