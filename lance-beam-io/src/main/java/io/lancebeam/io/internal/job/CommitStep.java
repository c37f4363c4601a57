package io.lancebeam.io.internal.job;

import io.lancebeam.io.internal.Failure;
import io.lancebeam.io.internal.report.TaskResult;
import io.lancebeam.io.internal.runner.SideInputs;
import java.util.Optional;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionView;

/** The commit step: one finalizer takes all results, and gives the report as JSON. */
final class CommitStep<T> extends PTransform<PCollection<T>, PCollection<String>> {
  private final JobContext job;
  private final transient T filler;
  private final SerializableFunction<Iterable<T>, String> finalizer;

  /** The finalizer may get the filler among the results. */
  CommitStep(JobContext job, T filler, SerializableFunction<Iterable<T>, String> finalizer) {
    this.job = job;
    this.filler = filler;
    this.finalizer = finalizer;
  }

  /** The step for workers that give files and counts. */
  static PTransform<PCollectionList<TaskResult>, PCollection<String>> of(
      JobContext job, Finalizer finalizer) {
    return new PTransform<>() {
      @Override
      public PCollection<String> expand(PCollectionList<TaskResult> results) {
        PCollection<TaskResult> all =
            switch (results.size()) {
              case 0 -> results.getPipeline().apply("NoFiles", Create.empty(TaskResult.CODER));
              case 1 -> results.get(0);
              default -> results.apply("AllFiles", Flatten.pCollections());
            };
        return new CommitStep<>(job, TaskResult.EMPTY, finalizer::finish).expand(all);
      }
    };
  }

  @Override
  public PCollection<String> expand(PCollection<T> results) {
    PCollectionView<Iterable<T>> view = SideInputs.of(results, "CollectFiles", filler);
    // With a seed element, the finalizer runs even if there is no result.
    return results
        .getPipeline()
        .apply("Seed", Create.of(job.run()))
        .apply("Finalize", ParDo.of(new Finalize<>(job, finalizer, view)).withSideInputs(view));
  }

  private static final class Finalize<T> extends DoFn<String, String> {
    private final JobContext job;
    private final SerializableFunction<Iterable<T>, String> finalizer;
    private final PCollectionView<Iterable<T>> results;

    Finalize(
        JobContext job,
        SerializableFunction<Iterable<T>, String> finalizer,
        PCollectionView<Iterable<T>> results) {
      this.job = job;
      this.finalizer = finalizer;
      this.results = results;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      // An outcome stands: the runner's retry must not turn a failure into a success.
      Optional<Failure> earlier =
          job.outcomes().finalizerFailure(job.run()).filter(Failure::isFinal);
      if (earlier.isPresent()) {
        throw earlier.get().toException();
      }
      String report;
      try {
        report = finalizer.apply(context.sideInput(results));
      } catch (RuntimeException e) {
        throw job.outcomes().failed(job.run(), e);
      } finally {
        job.deleteStaging();
      }
      job.outcomes().succeeded(job.run(), report);
      context.output(report);
    }
  }
}
