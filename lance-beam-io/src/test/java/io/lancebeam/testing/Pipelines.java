package io.lancebeam.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PInput;

/** Runs jobs on the DirectRunner. */
public final class Pipelines {
  private Pipelines() {}

  public static Pipeline create(String... flags) {
    return Pipeline.create(PipelineOptionsFactory.fromArgs(flags).create());
  }

  public static WriteReport run(PTransform<? super PBegin, WriteResult> job) {
    return create().apply(job).runAndWait();
  }

  public static WriteReport run(
      PTransform<PInput, WriteResult> job, String columns, List<List<Object>> rows) {
    return Inputs.collection(create(), columns, rows).apply(job).runAndWait();
  }

  /** Asserts that the job is refused with these words, and makes no version of the table. */
  public static void assertRefused(TestTable table, Runnable job, String... words) {
    long before = table.version();
    assertThatThrownBy(job::run)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(words);
    assertThat(table.version()).isEqualTo(before);
  }
}
