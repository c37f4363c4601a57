package io.lancebeam.io.internal.provider;

import io.lancebeam.core.Errors;
import io.lancebeam.io.WriteResult;
import java.util.function.Function;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/** A transform that makes a version, and gives its report as a row. */
public abstract class JobProvider extends Provider {
  protected <T extends PTransform<? super PBegin, WriteResult>> JobProvider(
      String name,
      String description,
      Class<T> builder,
      Function<Configuration, T> start,
      Schema.Field... ownFields) {
    super(name, description, builder, start, ownFields);
  }

  /** What the job is applied to, if the transform is given an input. */
  protected PCollection<Row> input(PCollection<Row> rows, Configuration configuration) {
    throw Errors.invalid("This transform reads the table itself, and takes no input.");
  }

  @Override
  @SuppressWarnings("unchecked") // Only the jobs that take rows override input().
  protected PCollection<Row> expand(
      Object job, PCollectionRowTuple input, Configuration configuration) {
    PInput from =
        input.getAll().isEmpty()
            ? input.getPipeline().begin()
            : input(input.getSinglePCollection(), configuration);
    return reportOf(Pipeline.applyTransform(from, (PTransform<PInput, WriteResult>) job));
  }

  protected static PCollection<Row> reportOf(WriteResult job) {
    return job.getReport()
        .apply("ReportAsRow", MapElements.into(TypeDescriptors.rows()).via(ReportRows::of))
        .setRowSchema(ReportRows.SCHEMA);
  }
}
