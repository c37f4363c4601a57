package io.lancebeam.evolve.internal.compute;

import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import io.lancebeam.io.internal.job.JobContext;
import io.lancebeam.io.internal.report.Count;
import io.lancebeam.io.internal.report.TaskResult;
import io.lancebeam.io.internal.runner.Lineages;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/** Counts the rows to compute, in a dry run of a user's function: that may be slow or paid for. */
final class CountStep extends PTransform<PBegin, PCollection<KV<Integer, Checkpoint>>> {
  private final Recipe recipe;
  private final long partRows;

  CountStep(Recipe recipe, long partRows) {
    this.recipe = recipe;
    this.partRows = partRows;
  }

  @Override
  public PCollection<KV<Integer, Checkpoint>> expand(PBegin begin) {
    return begin
        .apply("PlanParts", new PlanParts(recipe, recipe.parts(partRows)))
        .apply("CountRows", ParDo.of(new CountRows(recipe)))
        .setCoder(ComputeStep.CODER);
  }

  private static final class CountRows extends DoFn<Part, KV<Integer, Checkpoint>> {
    private final Recipe recipe;

    CountRows(Recipe recipe) {
      this.recipe = recipe;
    }

    @ProcessElement
    public void process(@Element Part part, OutputReceiver<KV<Integer, Checkpoint>> out) {
      JobContext job = recipe.target().job();
      Lineages.add(Lineage.getSources(), job.table().uri());
      job.outcomes()
          .watch(
              () ->
                  out.output(
                      KV.of(
                          part.fragment(),
                          Checkpoint.of(
                              TaskResult.of(Count.ROWS_MATCHED, ChosenRows.count(recipe, part))
                                  .plus(part.remaining())))));
    }
  }
}
