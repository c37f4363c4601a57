package io.lancebeam.io.internal.provider;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.auto.service.AutoService;
import io.lancebeam.core.Errors;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.ReadChanges;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** A transform that gives rows, in types and names that another SDK can decode. */
public abstract class ReadProvider extends Provider {
  private <T extends PTransform<PBegin, PCollection<Row>>> ReadProvider(
      String name,
      String description,
      Class<T> builder,
      Function<Configuration, T> start,
      Schema.Field... ownFields) {
    super(name, description, builder, start, ownFields);
  }

  /** What the schema of portable rows says of them as a whole. */
  Schema.Options notes(Pipeline pipeline, Configuration configuration) {
    return Schema.Options.none();
  }

  @Override
  @SuppressWarnings("unchecked") // The constructor takes no other builder.
  protected PCollection<Row> expand(
      Object read, PCollectionRowTuple input, Configuration configuration) {
    PCollection<Row> rows = input.getPipeline().apply((PTransform<PBegin, PCollection<Row>>) read);
    Schema.Options notes = notes(input.getPipeline(), configuration);
    if (!configuration.isOn("batches")) {
      return PortableRows.toPortable(rows, notes);
    }
    Errors.require(
        rows.isBounded() == PCollection.IsBounded.BOUNDED,
        "A stream gives rows. Leave batches out.");
    return ArrowRows.toBatches(rows, notes);
  }

  @Override
  protected Stream<Schema.Field> sharedFields() {
    String batches = "Give Arrow batches, as IPC streams, in place of rows.";
    return Stream.concat(
        snapshotFields(), Stream.of(optional("batches", FieldType.BOOLEAN, batches)));
  }

  /** {@link LanceIO#read} and {@link LanceIO#readWithRowAddress}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Rows extends ReadProvider {
    public Rows() {
      super(
          "read",
          "Reads the rows of a Lance table.",
          LanceIO.Read.class,
          given ->
              given.isOn("row_address")
                  ? LanceIO.readWithRowAddress(given.snapshot())
                  : LanceIO.read(given.snapshot()),
          optional(Options.ROW_ADDRESS, FieldType.BOOLEAN));
    }

    /** Each expansion pins its own version, so the caller passes these on to a job. */
    @Override
    Schema.Options notes(Pipeline pipeline, Configuration configuration) {
      PipelineContext tables = PipelineContext.of(pipeline);
      Snapshot snapshot = tables.read(configuration.snapshot().name()).snapshot();
      String columns = new ObjectMapper().valueToTree(tables.reads(snapshot)).toString();
      return Schema.Options.builder()
          .setOption("lance:version", FieldType.STRING, Long.toString(snapshot.version()))
          .setOption("lance:branch", FieldType.STRING, snapshot.table().branch())
          .setOption("lance:columns_read", FieldType.STRING, columns)
          .build();
    }
  }

  /** {@link LanceIO#readChanges}. */
  @AutoService({Provider.class, SchemaTransformProvider.class})
  public static final class Changes extends ReadProvider {
    public Changes() {
      super(
          "read_changes",
          "Reads how the rows of a Lance table changed between versions.",
          ReadChanges.class,
          given -> LanceIO.readChanges(given.snapshot()));
    }
  }
}
