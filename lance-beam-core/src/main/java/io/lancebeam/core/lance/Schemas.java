package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.DictionarySchema;
import io.lancebeam.core.lance.workaround.ListEncodings;
import io.lancebeam.core.lance.workaround.ManifestFields;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.sql.BatchStream;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.lance.Dataset;
import org.lance.schema.LanceField;

/** Arrow fields that carry Lance's field ids, which is how a commit states a schema. */
public final class Schemas {
  private static final String FIELD_ID = "lance:field_id";

  private static final Cache<Map.Entry<List<Column>, Format>, byte[]> MANIFESTS =
      Caffeine.newBuilder().maximumSize(16).build();

  private Schemas() {}

  /** Refuses new columns that Lance does not take. */
  public static void check(List<Column> columns, Format format, TableRef table) {
    try {
      number(columns, format, 0);
    } catch (IllegalArgumentException | UnsupportedOperationException e) {
      throw Errors.invalid(
          "Lance cannot store the columns %s in %s: %s.",
          Errors.quote(Column.names(columns)), table, Storage.brief(e.toString()));
    }
  }

  /** The ids of each of a table's columns. */
  static List<TableColumn.Ids> ids(Dataset dataset, DictionarySchema schema, Snapshot snapshot) {
    return schema.hasDictionaries()
        ? ManifestFields.ids(snapshot)
        : ids(dataset.getLanceSchema().fields(), 0);
  }

  private static List<TableColumn.Ids> ids(List<LanceField> fields, int shift) {
    return fields.stream()
        .map(field -> new TableColumn.Ids(field.getId() + shift, ids(field.getChildren(), shift)))
        .toList();
  }

  static DictionarySchema of(Dataset dataset, Snapshot snapshot) {
    DictionarySchema plain = DictionarySchema.of(dataset, Native.allocator());
    List<Field> fields = numbered(plain.schema().getFields(), ids(dataset, plain, snapshot));
    return new DictionarySchema(new Schema(fields), plain.dictionaries());
  }

  /** The element of a fixed-size list is an Arrow field, but has no id. */
  private static List<Field> numbered(List<Field> fields, List<TableColumn.Ids> ids) {
    List<Field> numbered = new ArrayList<>(fields);
    for (int i = 0; i < ids.size(); i++) {
      Field field = fields.get(i);
      numbered.set(
          i, withId(field, ids.get(i).id(), numbered(field.getChildren(), ids.get(i).children())));
    }
    return numbered;
  }

  /** Lets Lance number new columns, in an empty table in memory, as it numbers them in a file. */
  static List<Field> number(List<Column> columns, Format format, int firstId) {
    if (columns.isEmpty()) {
      return List.of();
    }
    try (Dataset trial = inMemory(toSchema(columns, format), format, Optional::empty)) {
      return numbered(trial.getSchema().getFields(), ids(trial.getLanceSchema().fields(), firstId));
    }
  }

  /**
   * The manifest file of an empty table of new columns, in which Lance has described their fields.
   */
  static byte[] manifestOf(List<Column> columns, Format format) {
    return MANIFESTS.get(Map.entry(columns, format), any -> writeManifest(columns, format));
  }

  private static byte[] writeManifest(List<Column> columns, Format format) {
    try {
      String folder = Files.createTempDirectory("lance-beam-schema").toString();
      try {
        create(folder, toSchema(columns, format), format, Optional::empty).close();
        TableRef table = new TableRef(folder, "", Storage.AMBIENT);
        return Files.readAllBytes(Path.of(Manifests.locate(table, 1).orElseThrow().uri()));
      } finally {
        Storage.AMBIENT.deleteFolderQuietly(folder);
      }
    } catch (IOException e) {
      throw Storage.temporaryFailure("write to", e);
    }
  }

  /** New columns with the ids that they get beside a table's own. */
  public static List<TableColumn> added(TableState table, List<Column> columns) {
    return withIds(columns, addedFields(table, columns));
  }

  /** The fields of such columns, as a part of a manifest. */
  static byte[] addedFields(TableState table, List<Column> columns) {
    return ManifestFields.numberedFrom(
        manifestOf(columns, table.format()), ChangedSchema.nextFieldId(table));
  }

  /** The columns with the ids that they have in a part of a manifest. */
  static List<TableColumn> withIds(List<Column> columns, byte[] fields) {
    List<TableColumn.Ids> ids = ManifestFields.ids(fields);
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new TableColumn(columns.get(i), ids.get(i)))
        .toList();
  }

  static Schema toSchema(List<Column> columns, Format format) {
    return ArrowTypes.toSchema(
        columns.stream().map(column -> ListEncodings.chosen(column, format)).toList(),
        format.layout());
  }

  /** A table that lives as long as its handle. */
  static Dataset inMemory(Schema schema, Format format, BatchStream.Batches batches) {
    return create("memory://" + UUID.randomUUID(), schema, format, batches);
  }

  private static Dataset create(
      String uri, Schema schema, Format format, BatchStream.Batches batches) {
    try (ArrowArrayStream stream = BatchStream.export(Native.allocator(), schema, batches)) {
      return Dataset.write().allocator(Native.allocator()).stream(stream)
          .uri(uri)
          .dataStorageVersion(format.version())
          .execute();
    }
  }

  /** The ids of a numbered field and of all below it, in pre-order. */
  static Stream<Integer> idsOf(Field field) {
    return Stream.concat(
        Stream.ofNullable(field.getMetadata().get(FIELD_ID)).map(Integer::valueOf),
        field.getChildren().stream().flatMap(Schemas::idsOf));
  }

  /**
   * For each id in a file of the narrow columns, the id of that field in a file of the full ones.
   * The narrow are some of the full, and their structs may have fewer fields.
   */
  public static List<Integer> places(List<Column> full, List<Column> narrow, Format format) {
    List<Integer> places = new ArrayList<>();
    places(number(full, format, 0), narrow, places);
    return places;
  }

  private static void places(List<Field> full, List<Column> narrow, List<Integer> places) {
    Map<String, Field> byName =
        full.stream().collect(Collectors.toMap(Field::getName, field -> field));
    for (Column column : narrow) {
      Field field = requireNonNull(byName.get(column.name()));
      if (column.type().kind() == Kind.STRUCT) {
        places.add(idsOf(field).findFirst().orElseThrow());
        places(field.getChildren(), column.type().children(), places);
      } else {
        idsOf(field).forEach(places::add);
      }
    }
  }

  /** The field with other ids, for itself and all below it. */
  static Field renumbered(Field field, IntUnaryOperator ids) {
    String id = field.getMetadata().get(FIELD_ID);
    List<Field> children =
        field.getChildren().stream().map(child -> renumbered(child, ids)).toList();
    return id == null ? field : withId(field, ids.applyAsInt(Integer.parseInt(id)), children);
  }

  private static Field withId(Field field, int id, List<Field> children) {
    Map<String, String> metadata = new HashMap<>(field.getMetadata());
    metadata.put(FIELD_ID, Integer.toString(id));
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), field.getDictionary(), metadata),
        children);
  }
}
