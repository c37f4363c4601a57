package io.lancebeam.evolve.internal.compute;

import com.google.common.collect.Lists;
import io.lancebeam.io.internal.job.TaskSource;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;

/**
 * Hands out the parts of fragments. Under a row limit, a first pass counts the rows that each has
 * to compute, and each gets its share of the limit.
 *
 * @see Quota
 */
final class PlanParts extends PTransform<PBegin, PCollection<Part>> {
  private final Recipe recipe;
  private final transient List<Part> parts;

  PlanParts(Recipe recipe, List<Part> parts) {
    this.recipe = recipe;
    this.parts = parts;
  }

  @Override
  public PCollection<Part> expand(PBegin begin) {
    PCollection<Part> all =
        begin.apply(
            "Parts",
            TaskSource.spread(parts, Part.class, Part::bytes, recipe.target().job().outcomes()));
    return recipe.rowLimit() == 0
        ? all
        : all.apply("CountRows", ParDo.of(new CountRows(recipe)))
            .setCoder(KvCoder.of(VarIntCoder.of(), all.getCoder()))
            .apply("Gather", GroupByKey.create())
            .apply("ShareLimit", ParDo.of(new ShareLimit(recipe)))
            .setCoder(all.getCoder())
            .apply("Spread", Redistribute.arbitrarily());
  }

  private static final class CountRows extends DoFn<Part, KV<Integer, Part>> {
    private final Recipe recipe;

    CountRows(Recipe recipe) {
      this.recipe = recipe;
    }

    @ProcessElement
    public void process(@Element Part part, OutputReceiver<KV<Integer, Part>> out) {
      recipe
          .target()
          .job()
          .outcomes()
          .watch(
              () ->
                  out.output(KV.of(0, part.with(new Quota(ChosenRows.count(recipe, part), 0, 0)))));
    }
  }

  private static final class ShareLimit extends DoFn<KV<Integer, Iterable<Part>>, Part> {
    private final Recipe recipe;

    ShareLimit(Recipe recipe) {
      this.recipe = recipe;
    }

    @ProcessElement
    public void process(@Element KV<Integer, Iterable<Part>> counted, OutputReceiver<Part> out) {
      List<Part> parts = Lists.newArrayList(counted.getValue());
      parts.sort(Comparator.comparingInt(Part::fragment).thenComparingLong(Part::start));
      long total = parts.stream().mapToLong(part -> part.quota().rows()).sum();
      // Bad rows remain. If every run began with them, they could use up the limit each time.
      long start =
          recipe.maxBadRows() < 0 || total == 0
              ? 0
              : Math.floorMod(
                  UUID.fromString(recipe.target().job().run()).getLeastSignificantBits(), total);
      long before = 0;
      for (Part part : parts) {
        out.output(
            part.with(Quota.of(before, part.quota().rows(), total, start, recipe.rowLimit())));
        before += part.quota().rows();
      }
    }
  }
}
