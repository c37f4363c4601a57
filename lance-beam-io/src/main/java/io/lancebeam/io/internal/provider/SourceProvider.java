package io.lancebeam.io.internal.provider;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.ArrowStreams;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteResult;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.Row;

/** A job that takes an input, or else a source. */
public abstract class SourceProvider extends JobProvider {
  protected <T extends PTransform<PInput, WriteResult>> SourceProvider(
      String name,
      String description,
      Class<T> builder,
      Function<Configuration, T> start,
      Schema.Field... ownFields) {
    super(name, description, builder, start, ownFields);
  }

  @Override
  protected Stream<Schema.Field> sharedFields() {
    return Stream.of(
            Stream.of(
                optional(Options.SOURCE_FORMAT, FieldType.STRING),
                optional(
                    "batch_schema",
                    FieldType.STRING,
                    "If the input is of Arrow batches: their schema's message, in Base64.")),
            fields(Options.OF_SOURCE, DataSource.class),
            fields(Options.OF_SOURCE_SNAPSHOT, LanceTable.class))
        .flatMap(fields -> fields);
  }

  @Override
  public List<Options> options() {
    return Stream.concat(Stream.of(Options.SOURCE), super.options().stream()).toList();
  }

  @Override
  Object build(Configuration configuration) {
    Stream.of(List.of(Options.SOURCE_FORMAT), Options.OF_SOURCE, Options.OF_SOURCE_SNAPSHOT)
        .flatMap(List::stream)
        .forEach(option -> configuration.requireFor(option, Options.SOURCE));
    return super.build(configuration);
  }

  @Override
  protected PCollection<Row> input(PCollection<Row> rows, Configuration configuration) {
    Errors.require(
        !configuration.has("source"),
        "The transform was given both an input and a source. Leave one out.");
    return configuration.has("batch_schema")
        ? ArrowRows.toRows(rows, ArrowStreams.columns(configuration.text("batch_schema")))
        : PortableRows.toJava(rows, takesAddresses(configuration));
  }

  /** Whether the input's rows are found by their addresses. */
  protected boolean takesAddresses(Configuration configuration) {
    return false;
  }

  @Override
  public List<String> inputCollectionNames() {
    return List.of("input");
  }
}
