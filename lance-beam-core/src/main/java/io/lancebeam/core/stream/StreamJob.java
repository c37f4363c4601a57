package io.lancebeam.core.stream;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.Failure;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.JobId;
import io.lancebeam.core.job.Chunks;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.report.Outcomes;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.runner.Runners;
import io.lancebeam.core.table.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarIntCoder;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.Redistribute;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The stages of a job on an unbounded input: its rows are sealed as batches, the runner makes each
 * batch durable, and one worker then writes and commits it.
 */
public final class StreamJob {
  private static final Coder<KV<Integer, byte[]>> CODER =
      KvCoder.of(VarIntCoder.of(), ByteArrayCoder.of());

  private StreamJob() {}

  /** Adds the stages. The steps are those that the plan shows. */
  public static JobResult expand(
      Job job, JobOptions options, Input input, List<Plan.Step> steps, BatchPlanner planner) {
    JobContext context = job.context();
    PipelineOptions runner = job.input().rows().orElseThrow().getPipeline().getOptions();
    Runners.obstacleToStreams(runner)
        .ifPresent(
            reason -> {
              throw Errors.invalid("Cannot stream into %s %s", context.table(), reason);
            });
    boolean onDataflow = Runners.runsOnDataflow(runner);
    Duration frequency = requireNonNull(options.triggeringFrequency());
    Input.FromRows rows = (Input.FromRows) input;
    String title =
        "%s on %s, for each batch of %s ms"
            .formatted(context.operation(), context.table(), frequency.getMillis());
    Plan plan = Job.logged(new Plan(title, Job.plan(context, steps, Map.of()).steps()));
    // A job that restarts before its first checkpoint keeps the run's id, and so finds its commits.
    // A Dataflow template has one run's id for many jobs.
    PCollection<KV<Integer, byte[]>> batches =
        pack(rows.rows(), rows, context.outcomes())
            .apply(
                "SealBatches",
                ParDo.of(new SealBatches(context, onDataflow ? null : context.run(), frequency)))
            .setCoder(CODER);
    // Dataflow's runner ignores RequiresStableInput, but the service stores all that is shuffled.
    PCollection<KV<Integer, byte[]>> durable =
        (onDataflow ? batches.apply("Shuffle", Redistribute.byKey()) : batches)
            .apply("MakeDurable", ParDo.of(new MakeDurable()))
            .setCoder(CODER);
    PCollection<String> reports =
        (onDataflow
                ? durable
                : PCollectionList.of(confirmed(durable))
                    .and(batches.apply("CopyForTheEnd", new CopyForTheEnd()))
                    .apply("BothWays", Flatten.pCollections()))
            .apply(
                "Commit",
                ParDo.of(
                    new CommitBatches(
                        new BatchCommit(
                            context, rows.columns(), planner, options.indexRefresh()))));
    return new JobResult(
        context,
        plan,
        new BeamFlow<>(graph -> reports),
        () -> outcome(context, plan),
        Optional::empty);
  }

  /**
   * Has batches wait for a second checkpoint. Beam's Flink runner keeps waiting elements in two
   * buffers, in turn. After a restore, or if the notice of a checkpoint is late, it refills one
   * that is about to be released, and so passes on a batch that no checkpoint holds. Flink notifies
   * chained steps from the last to the first, so the second step keeps such a batch until the next
   * checkpoint.
   */
  private static PCollection<KV<Integer, byte[]>> confirmed(
      PCollection<KV<Integer, byte[]>> batches) {
    return batches.apply("ConfirmDurable", ParDo.of(new MakeDurable())).setCoder(CODER);
  }

  /** Whether the table is known to have been made by something other than a stream. */
  public static boolean wasMadeOtherwise(TableRef table) {
    Transactions.Transaction first = Transactions.read(table, 1);
    return !first.operation().equals(Transactions.UNKNOWN)
        && CommitProperties.of(first)
            .filter(found -> JobId.batchOf(found.operationId()).isPresent())
            .isEmpty();
  }

  private static <T> PCollection<KV<Integer, byte[]>> pack(
      PCollection<T> elements, Input.FromRows input, Outcomes outcomes) {
    return elements
        .apply("InOneWindow", Chunks.inOneWindow())
        .apply("PackRows", ParDo.of(new PackStream<>(elements.getToRowFunction(), input, outcomes)))
        .setCoder(CODER);
  }

  /** The error that ended the stream, or else its last report. */
  private static String outcome(JobContext job, Plan plan) {
    Outcomes outcomes = job.outcomes();
    outcomes.collect(job.run());
    Optional<Failure> failure = outcomes.workerFailure().filter(Failure::isFinal);
    if (failure.isPresent()) {
      throw failure.get().toException();
    }
    return outcomes.report(job.run()).orElseGet(() -> Reports.draft(job, plan, TaskResult.EMPTY));
  }

  /**
   * Sends each batch straight on too, for {@link CommitBatches} to commit if the stream ends first.
   */
  private static final class CopyForTheEnd
      extends PTransform<PCollection<KV<Integer, byte[]>>, PCollection<KV<Integer, byte[]>>> {
    private static final long serialVersionUID = 1L;

    private transient @Nullable Pipeline pipeline;

    @Override
    public PCollection<KV<Integer, byte[]>> expand(PCollection<KV<Integer, byte[]>> batches) {
      pipeline = batches.getPipeline();
      return batches
          .apply(
              MapElements.into(new TypeDescriptor<KV<Integer, byte[]>>() {})
                  .via(CommitBatches::copyOf))
          .setCoder(CODER);
    }

    /**
     * Flink fails a job that ends while a step still waits for a checkpoint, unless an option lets
     * it drop what that step holds. That is safe for our step, but would lose the rows of another.
     */
    @Override
    public void validate(@Nullable PipelineOptions options) {
      List<DoFn<?, ?>> waiting = new ArrayList<>();
      requireNonNull(pipeline)
          .traverseTopologically(
              new Pipeline.PipelineVisitor.Defaults() {
                @Override
                public void visitPrimitiveTransform(TransformHierarchy.Node node) {
                  if (node.getTransform() instanceof ParDo.MultiOutput<?, ?> step
                      && DoFnSignatures.signatureForDoFn(step.getFn())
                          .processElement()
                          .requiresStableInput()) {
                    waiting.add(step.getFn());
                  }
                }
              });
      if (options != null && waiting.stream().allMatch(MakeDurable.class::isInstance)) {
        Runners.allowFlinkToDrain(options);
      }
    }
  }

  /**
   * Passes a batch on once a retry would give the same one: on Flink, after the next checkpoint.
   */
  private static final class MakeDurable extends DoFn<KV<Integer, byte[]>, KV<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    @ProcessElement
    @RequiresStableInput
    public void process(ProcessContext context) {
      context.output(context.element());
    }
  }
}
