package io.lancebeam.io.internal.provider;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Vocabulary;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.io.LanceTable;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/**
 * A schema transform over a Java builder. Its fields are those that name the table, those of its
 * own, and the {@link Options} that the builder has.
 *
 * <p>Each is also registered as a service of this class, for {@link LocalRun} to find it without
 * loading Beam's own providers, whose libraries may be missing.
 */
public abstract class Provider implements SchemaTransformProvider {
  protected static final FieldType NAMES = FieldType.array(FieldType.STRING);
  protected static final FieldType PAIRS = FieldType.map(FieldType.STRING, FieldType.STRING);
  private static final String OUTPUT = "output";

  private final String name;
  private final String description;
  private final Class<?> builder;
  private final Function<Configuration, ?> factory;
  private final List<Schema.Field> ownFields;

  /**
   * @param start makes the builder, before its options are set
   * @param ownFields those that {@code start} and {@link #expand} read
   */
  protected <T> Provider(
      String name,
      String description,
      Class<T> builder,
      Function<Configuration, T> start,
      Schema.Field... ownFields) {
    this.name = name;
    this.description = description;
    this.builder = builder;
    this.factory = given -> given.apply(options(), builder, start.apply(given));
    this.ownFields = List.of(ownFields);
  }

  protected static Schema.Field required(String name, FieldType type, String description) {
    return Schema.Field.of(name, type).withDescription(description);
  }

  protected static Schema.Field required(Options option, FieldType type) {
    return required(option.field(), type, option.description());
  }

  protected static Schema.Field optional(String name, FieldType type, String description) {
    return required(name, type, description).withNullable(true);
  }

  protected static Schema.Field optional(Options option, FieldType type) {
    return required(option, type).withNullable(true);
  }

  static Stream<Schema.Field> fields(List<Options> options, Class<?> builder) {
    return Setter.of(options, builder).flatMap(Setter::fields);
  }

  /** The fields that it shares with the other transforms of its kind. */
  protected Stream<Schema.Field> sharedFields() {
    return Stream.empty();
  }

  /** The fields of a transform that reads {@link Configuration#snapshot}. */
  protected static Stream<Schema.Field> snapshotFields() {
    return fields(Options.OF_SNAPSHOT, LanceTable.class);
  }

  /** The builder's options that this transform cannot use. */
  protected Set<Options> leftOut() {
    return Set.of();
  }

  /** Applies the builder, with its options set, to the pipeline. */
  protected abstract PCollection<Row> expand(
      Object transform, PCollectionRowTuple input, Configuration configuration);

  public String name() {
    return name;
  }

  public Class<?> builder() {
    return builder;
  }

  /** The options that it has of its builder. */
  public List<Options> options() {
    return Setter.of(Options.OF_TRANSFORMS, builder)
        .map(Setter::option)
        .filter(option -> !leftOut().contains(option))
        .toList();
  }

  /** The Java transform of a configuration. */
  Object build(Configuration configuration) {
    return factory.apply(configuration);
  }

  @Override
  public SchemaTransform from(Row row) {
    Configuration configuration = Configuration.of(row);
    Vocabulary words = Options.asFields();
    Object transform;
    try {
      transform = build(configuration);
    } catch (InvalidInput e) {
      throw withHint(words.translate(e), configuration);
    }
    return new Expansion(
        input -> {
          try {
            return PipelineContext.of(input.getPipeline())
                .speaking(words, () -> expand(transform, input, configuration));
          } catch (InvalidInput e) {
            throw withHint(e, configuration);
          }
        });
  }

  /** Python's SDK sends a text as its letters where a list is due. */
  private RuntimeException withHint(RuntimeException error, Configuration configuration) {
    String message = String.valueOf(error.getMessage());
    for (Schema.Field field : configurationSchema().getFields()) {
      if (field.getType().withNullable(false).equals(NAMES)) {
        List<String> items = List.of(configuration.names(field.getName()));
        if (items.size() > 1
            && items.stream().allMatch(item -> item.length() == 1)
            && items.stream().anyMatch(item -> message.contains(Errors.quote(item)))) {
          return Errors.invalid(
              "%s %s is a list: if one name was meant, write [%s].",
              message, field.getName(), Errors.quote(String.join("", items)));
        }
      }
    }
    return error;
  }

  private static final class Expansion extends SchemaTransform {
    private static final long serialVersionUID = 1L;

    private final transient Function<PCollectionRowTuple, PCollection<Row>> stages;

    Expansion(Function<PCollectionRowTuple, PCollection<Row>> stages) {
      this.stages = stages;
    }

    @Override
    public PCollectionRowTuple expand(PCollectionRowTuple input) {
      return PCollectionRowTuple.of(OUTPUT, stages.apply(input));
    }
  }

  @Override
  public String identifier() {
    return "beam:schematransform:io.lancebeam:" + name + ":v1";
  }

  @Override
  public String description() {
    return description;
  }

  @Override
  public Schema configurationSchema() {
    return Stream.of(
            Stream.of(
                required(Options.TABLE, FieldType.STRING),
                optional(Options.NAMESPACE, FieldType.STRING),
                optional(Options.NAMESPACE_OPTIONS, PAIRS)),
            fields(Options.OF_TABLE, LanceTable.class),
            sharedFields(),
            ownFields.stream(),
            fields(options(), builder))
        .flatMap(fields -> fields)
        .collect(Schema.toSchema())
        .sorted();
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(OUTPUT);
  }
}
