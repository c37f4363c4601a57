package io.lancebeam.core.runner;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.plan.Mapper;
import io.lancebeam.core.plan.Reducer;
import io.lancebeam.core.report.Outcomes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.PInput;

/** Adds flows to a pipeline, with a transform for each step and a composite for each stage. */
public final class BeamGraph {
  /** Keeps a side input from being empty. See {@link SideInputs}. */
  private enum Filler {
    INSTANCE
  }

  private final PInput input;
  private final Outcomes outcomes;
  private final IdentityHashMap<Flow<?>, PCollection<?>> added = new IdentityHashMap<>();

  /** Adds flows within the transform that was applied to this input. */
  public BeamGraph(PInput input, Outcomes outcomes) {
    this.input = input;
    this.outcomes = outcomes;
  }

  /** The flow's elements. Steps that were added before are not added again. */
  @SuppressWarnings("unchecked") // Each flow is stored with its own collection.
  public <T> PCollection<T> add(Flow<T> flow) {
    if (!added.containsKey(flow)) {
      added.put(flow, flow instanceof BeamFlow<T> own ? own.steps().apply(this) : translate(flow));
    }
    return (PCollection<T>) requireNonNull(added.get(flow));
  }

  private <T> PCollection<T> translate(Flow<T> flow) {
    Pipeline pipeline = input.getPipeline();
    Coder<T> coder = new ElementCoder<>();
    if (flow instanceof Flow.Read<T> read) {
      return pipeline.apply(
          read.name(), Read.from(new TaskSource<>(read.tasks(), read.bundleBytes(), outcomes)));
    } else if (flow instanceof Flow.Values<T> values) {
      return pipeline.apply(values.name(), Create.of(values.elements()).withCoder(coder));
    } else if (flow instanceof Flow.Union<T> union) {
      return PCollectionList.of(union.inputs().stream().map(this::add).toList())
          .apply(union.name(), Flatten.pCollections());
    } else if (flow instanceof Flow.Mapped<?, T> mapped) {
      return map(mapped).setCoder(coder);
    } else if (flow instanceof Flow.Broadcast<?, T> broadcast) {
      return broadcast(broadcast).setCoder(coder);
    } else if (flow instanceof Flow.Shuffled<T> shuffled) {
      return composite(
          shuffled.name(), List.of(shuffled.input()), () -> shuffle(shuffled).setCoder(coder));
    } else if (flow instanceof Flow.Gathered<?, T> gathered) {
      return gather(gathered);
    }
    Flow.Stage<T> stage = (Flow.Stage<T>) flow;
    return composite(stage.name(), stage.inputs(), () -> add(stage.output()));
  }

  private <I, T> PCollection<T> map(Flow.Mapped<I, T> step) {
    return add(step.input()).apply(step.name(), parDo(step.mapper()));
  }

  private <I, T> ParDo.SingleOutput<I, T> parDo(Mapper<I, T> mapper) {
    return ParDo.of(new MapBundles<I, T>(context -> mapper, outcomes));
  }

  /**
   * The one way in which chunks cross a shuffle: they are grouped by key, and each group is
   * reduced.
   */
  private <T> PCollection<T> shuffle(Flow.Shuffled<T> step) {
    Reducer<T> reducer = step.reducer();
    Mapper<Keyed, KV<Long, byte[]>> asPairs =
        () -> (keyed, out) -> out.accept(KV.of(keyed.key(), keyed.chunk()));
    PCollection<KV<Long, byte[]>> chunks =
        add(step.input())
            .apply("AsPairs", parDo(asPairs))
            .setCoder(KvCoder.of(VarLongCoder.of(), ByteArrayCoder.of()));
    if (Runners.isSparkRunner(input.getPipeline().getOptions())) {
      return chunks.apply("Reduce", ParDo.of(new ReduceSorted<>(reducer, outcomes)));
    }
    Mapper<KV<Long, Iterable<byte[]>>, T> reduce =
        () ->
            (grouped, out) -> {
              try (Reducer.Group<T> group = reducer.open(grouped.getKey())) {
                grouped.getValue().forEach(group::add);
                group.finish(out);
              }
            };
    return chunks.apply("Group", GroupByKey.create()).apply("Reduce", parDo(reduce));
  }

  private <I, T> PCollection<T> broadcast(Flow.Broadcast<I, T> step) {
    PCollectionView<Iterable<Object>> side = view(step.side(), step.name() + "Side");
    Flow.Fn<Iterable<byte[]>, Mapper<I, T>> mapper = step.mapper();
    return add(step.input())
        .apply(
            step.name(),
            ParDo.of(
                    new MapBundles<I, T>(
                        context -> mapper.apply(elements(context.sideInput(side))), outcomes))
                .withSideInputs(side));
  }

  private <I, T> PCollection<T> gather(Flow.Gathered<I, T> step) {
    return composite(
        step.name(),
        List.of(step.input()),
        () -> {
          PCollectionView<Iterable<Object>> all = view(step.input(), "Collect");
          // With a seed element, the function runs even if there is no input.
          return input
              .getPipeline()
              .apply("Seed", Create.of(""))
              .apply("Finalize", ParDo.of(new Gather<>(all, step.function())).withSideInputs(all))
              .setCoder(new ElementCoder<>());
        });
  }

  @SuppressWarnings("unchecked") // Its coder takes the filler too.
  private PCollectionView<Iterable<Object>> view(Flow<?> flow, String name) {
    return SideInputs.of((PCollection<Object>) add(flow), name, Filler.INSTANCE);
  }

  @SuppressWarnings("unchecked") // All but the filler are the flow's.
  private static <T> Iterable<T> elements(Iterable<Object> side) {
    return (Iterable<T>) Iterables.filter(side, element -> element != Filler.INSTANCE);
  }

  private <T> PCollection<T> composite(
      String name, List<Flow<?>> inputs, Supplier<PCollection<T>> steps) {
    return Pipeline.applyTransform(
        name, inputs.isEmpty() ? input : add(inputs.get(0)), new Composite<>(steps));
  }

  private static final class Composite<T> extends PTransform<PInput, PCollection<T>> {
    private static final long serialVersionUID = 1L;
    private final transient Supplier<PCollection<T>> steps;

    Composite(Supplier<PCollection<T>> steps) {
      this.steps = steps;
    }

    @Override
    public PCollection<T> expand(PInput input) {
      return steps.get();
    }
  }

  private static final class Gather<I, T> extends DoFn<String, T> {
    private static final long serialVersionUID = 1L;
    private final PCollectionView<Iterable<Object>> all;
    private final Flow.Fn<Iterable<I>, T> function;

    Gather(PCollectionView<Iterable<Object>> all, Flow.Fn<Iterable<I>, T> function) {
      this.all = all;
      this.function = function;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      context.output(function.apply(elements(context.sideInput(all))));
    }
  }
}
