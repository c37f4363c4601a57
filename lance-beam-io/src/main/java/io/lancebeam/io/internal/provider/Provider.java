package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.Errors;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.values.Row;

/** What all providers share: their identifier, and the fields that name the table. */
public abstract class Provider implements SchemaTransformProvider {
  static final String OUTPUT = "output";

  private static final List<Schema.Field> NAME =
      List.of(
          Schema.Field.of("table", FieldType.STRING)
              .withDescription("The table's location, or with a namespace its id, joined by dots."),
          Schema.Field.nullable("namespace", FieldType.STRING)
              .withDescription("The kind of Lance namespace that knows the table, such as dir."),
          Schema.Field.nullable(
                  "namespace_options", FieldType.map(FieldType.STRING, FieldType.STRING))
              .withDescription("The namespace's properties, such as root."));
  private static final List<Setting<LanceTable>> TABLE =
      List.of(
          Setting.map(
              "storage_options", "Lance's storage options.", LanceTable::withStorageOptions),
          Setting.text("branch", "An existing branch.", LanceTable::onBranch));

  private final String name;
  private final String description;
  private final List<Schema.Field> fields;

  Provider(String name, String description, List<List<Schema.Field>> fields) {
    this.name = name;
    this.description = description;
    this.fields =
        Stream.concat(Stream.of(NAME, Setting.fields(TABLE)), fields.stream())
            .flatMap(List::stream)
            .toList();
  }

  static LanceTable table(Row configuration) {
    String table = requireNonNull(configuration.getString("table"));
    String namespace = configuration.getString("namespace");
    Map<String, String> properties = configuration.getMap("namespace_options");
    Errors.require(namespace != null || properties == null, "namespace_options needs a namespace.");
    return Setting.apply(
        TABLE,
        namespace == null
            ? LanceTable.at(table)
            : LanceTable.inNamespace(
                namespace,
                properties == null ? Map.of() : properties,
                List.of(table.split("\\.", -1))),
        configuration);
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
    return Schema.builder().addFields(fields).build().sorted();
  }

  @Override
  public List<String> outputCollectionNames() {
    return List.of(OUTPUT);
  }
}
