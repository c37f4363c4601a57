package io.lancebeam.evolve.internal.compute;

import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.io.internal.report.Count;
import io.lancebeam.io.internal.report.TaskResult;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.SerializableCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptor;

/**
 * Computes and writes every fragment that no checkpoint has. Only descriptions of parts are ever
 * shuffled.
 */
final class ComputeStep extends PTransform<PBegin, PCollection<KV<Integer, Checkpoint>>> {
  static final Coder<KV<Integer, Checkpoint>> CODER =
      KvCoder.of(VarIntCoder.of(), SerializableCoder.of(Checkpoint.class));

  private final Recipe recipe;
  private final long partRows;
  private final Checkpoints checkpoints;

  /** Each task computes at most {@code partRows} rows. */
  ComputeStep(Recipe recipe, long partRows, Checkpoints checkpoints) {
    this.recipe = recipe;
    this.partRows = partRows;
    this.checkpoints = checkpoints;
  }

  @Override
  public PCollection<KV<Integer, Checkpoint>> expand(PBegin begin) {
    // Under a row limit, only a part can tell which of its rows a checkpoint must hold.
    Map<Integer, Checkpoint> reused =
        recipe.rowLimit() == 0 ? checkpoints.finishedFragments() : Map.of();
    List<Part> parts =
        recipe.parts(partRows).stream()
            .filter(part -> !reused.containsKey(part.fragment()))
            .toList();
    PCollection<KV<Integer, Checkpoint>> finished =
        begin
            .apply("PlanParts", new PlanParts(recipe, parts))
            .apply("Compute", ParDo.of(new ComputePart(recipe, checkpoints)))
            .setCoder(CODER);
    if (parts.stream().anyMatch(part -> part.parts() > 1)) {
      finished =
          finished
              .apply("GroupParts", GroupByKey.create())
              .apply("AssembleParts", ParDo.of(new AssembleParts(recipe, checkpoints)))
              .setCoder(CODER);
    }
    if (reused.isEmpty()) {
      return finished;
    }
    // As one element, since the job's graph holds it.
    List<KV<Integer, Checkpoint>> all =
        reused.entrySet().stream().map(each -> KV.of(each.getKey(), each.getValue())).toList();
    return PCollectionList.of(finished)
        .and(
            begin
                .apply("ReuseCheckpoints", Create.of(List.of(all)).withCoder(ListCoder.of(CODER)))
                .apply("EachReused", Flatten.iterables()))
        .apply("AllFragments", Flatten.pCollections());
  }

  /** What the finalizer needs of the finished fragments. */
  static PCollection<TaskResult> results(PCollection<KV<Integer, Checkpoint>> finished) {
    return finished
        .apply(
            "Count",
            MapElements.into(TypeDescriptor.of(TaskResult.class))
                .via(
                    fragment -> {
                      List<Checkpoint.BadRow> bad = fragment.getValue().badRows();
                      List<String> examples =
                          bad.stream().limit(1).map(BadRowLimit::example).toList();
                      return fragment
                          .getValue()
                          .result()
                          .plus(Count.BAD_ROWS, bad.size())
                          .plus(TaskResult.ofExamples(examples));
                    }))
        .setCoder(TaskResult.CODER);
  }
}
