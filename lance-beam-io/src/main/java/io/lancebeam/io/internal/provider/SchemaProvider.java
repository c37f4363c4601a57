package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import com.google.auto.service.AutoService;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.io.LanceTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;

/** Gives no rows, but their portable schema: another SDK needs it to turn its dicts into rows. */
@AutoService(SchemaTransformProvider.class)
public final class SchemaProvider extends Provider {
  public SchemaProvider() {
    super(
        "schema",
        "Gives no rows, in the portable schema that an input for the table would have.",
        Schema.class,
        SchemaProvider::schema,
        optional(
            "columns",
            NAMES,
            "The columns; by default all of the table's, and those with a stated type."),
        optional("column_types", PAIRS, "The types of columns that the table lacks."));
  }

  private static Schema schema(Configuration given) {
    LanceTable table = given.table();
    Map<String, Column> known = new LinkedHashMap<>();
    table.name().find().map(OpenTable::newest).filter(Snapshot::exists).stream()
        .flatMap(newest -> OpenTable.shared(newest).state().columns().stream())
        .flatMap(column -> new FieldPath(column, List.of()).withDescendants())
        .forEach(field -> known.put(field.toString(), field.field().withName(field.toString())));
    Map<String, String> stated = given.pairs("column_types");
    stated.forEach(
        (column, type) -> known.put(column, Column.of(column, Setter.columnType(type).type())));
    List<String> names =
        given.has("columns")
            ? List.of(given.names("columns"))
            : known.keySet().stream()
                .filter(name -> !name.contains(".") || stated.containsKey(name))
                .toList();
    Errors.require(
        !names.isEmpty(),
        "There is no table %s to take a schema from. Give every column's type in column_types, or give rows with a schema.",
        table);
    for (String name : names) {
      Errors.require(
          known.containsKey(name),
          "The type of %s is unknown, since the table %s has no such column. Give it in column_types, or give rows with a schema.",
          Errors.quote(name),
          table);
    }
    // The job itself refuses a NULL, where it is one that would be written.
    return BeamTypes.toSchema(
        names.stream().map(name -> requireNonNull(known.get(name)).withNullable(true)).toList());
  }

  @Override
  protected PCollection<Row> expand(Object schema, PCollectionRowTuple input, Configuration given) {
    return PortableRows.toPortable(
        input.getPipeline().apply(Create.empty((Schema) schema)), Schema.Options.none());
  }
}
