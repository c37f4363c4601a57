package io.lancebeam.io.internal.provider;

import io.lancebeam.io.ColumnType;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteResult;
import io.lancebeam.io.internal.Errors;
import java.util.List;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.jspecify.annotations.Nullable;

/** A writing transform. It takes an input or a source, and gives its report as one row. */
public abstract class JobProvider extends Provider {
  private static final Schema.Field SOURCE =
      Schema.Field.nullable("source", FieldType.STRING)
          .withDescription("Files or a Lance table to read, in place of an input.");
  private static final List<Setting<DataSource>> SOURCE_SETTINGS =
      List.of(
          Setting.pairs(
              "source_types",
              "The types to read the source's columns as.",
              (source, column, type) -> source.withType(column, ColumnType.parse(type))),
          Setting.pairs(
              "source_options", "What a text file leaves ambiguous.", DataSource::withOption),
          Setting.map(
              "source_storage_options",
              "The source's storage options.",
              DataSource::withStorageOptions));

  protected JobProvider(
      String name, String description, List<Schema.Field> required, List<Schema.Field> optional) {
    super(
        name,
        description,
        List.of(required, optional, List.of(SOURCE), Setting.fields(SOURCE_SETTINGS)));
  }

  /** Builds the transform; with no source, it is applied to the input. */
  protected abstract PTransform<PInput, WriteResult> job(
      LanceTable table, @Nullable DataSource source, Row configuration);

  @Override
  public SchemaTransform from(Row configuration) {
    String location = configuration.getString(SOURCE.getName());
    for (Schema.Field field : Setting.fields(SOURCE_SETTINGS)) {
      Errors.require(
          location != null || configuration.getValue(field.getName()) == null,
          "%s needs a source.",
          field.getName());
    }
    DataSource source =
        location == null
            ? null
            : Setting.apply(SOURCE_SETTINGS, DataSource.at(location), configuration);
    return new Writing(job(table(configuration), source, configuration));
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of("input");
  }

  private static final class Writing extends SchemaTransform {
    private static final long serialVersionUID = 1L;
    private final PTransform<PInput, WriteResult> job;

    Writing(PTransform<PInput, WriteResult> job) {
      this.job = job;
    }

    @Override
    public PCollectionRowTuple expand(PCollectionRowTuple input) {
      WriteResult result =
          input.getAll().isEmpty()
              ? input.getPipeline().apply(job)
              : input.getSinglePCollection().apply(job);
      return PCollectionRowTuple.of(
          OUTPUT,
          result
              .getReport()
              .apply("ReportAsRow", MapElements.into(TypeDescriptors.rows()).via(ReportRows::of))
              .setRowSchema(ReportRows.SCHEMA));
    }
  }
}
