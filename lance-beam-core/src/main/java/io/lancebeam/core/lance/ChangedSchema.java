package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/**
 * A table's fields after a change.
 *
 * @param written the fields that the change's data files hold, before any is renamed or dropped
 * @param retired the ids that the schema loses
 */
record ChangedSchema(List<Field> fields, List<Field> written, Set<Integer> retired) {
  static ChangedSchema of(TableState base, List<Field> current, SchemaChange change) {
    List<Field> fresh = Schemas.number(change.written(), base.format(), nextFieldId(base));
    Map<String, Field> byName = new LinkedHashMap<>();
    current.forEach(field -> byName.put(field.getName(), field));
    List<Field> written = new ArrayList<>();
    for (Column column : change.retyped()) {
      Field old = requireNonNull(byName.get(column.name()));
      Type oldType = base.column(column.name()).column().type();
      Field retyped = retype(old, oldType, fresh.get(written.size()), column.type());
      written.add(retyped);
      byName.put(column.name(), retyped);
    }
    List<Field> added = fresh.subList(written.size(), fresh.size());
    written.addAll(added);
    List<Field> fields = new ArrayList<>(edit(List.copyOf(byName.values()), "", change));
    fields.addAll(added);
    Set<Integer> retired =
        Stream.concat(current.stream(), written.stream())
            .flatMap(Schemas::idsOf)
            .collect(Collectors.toSet());
    fields.stream().flatMap(Schemas::idsOf).forEach(retired::remove);
    return new ChangedSchema(fields, written, retired);
  }

  /** A field keeps its id unless its type changes, and a struct keeps its own even then. */
  private static Field retype(Field old, Type oldType, Field fresh, Type type) {
    if (oldType.equals(type)) {
      return old;
    } else if (oldType.kind() != Kind.STRUCT) {
      return fresh;
    }
    List<Field> children = new ArrayList<>(fresh.getChildren());
    for (int i = 0; i < oldType.children().size(); i++) {
      Type before = oldType.children().get(i).type();
      Type after = type.children().get(i).type();
      children.set(i, retype(old.getChildren().get(i), before, children.get(i), after));
    }
    return new Field(old.getName(), old.getFieldType(), children);
  }

  private static List<Field> edit(List<Field> fields, String parent, SchemaChange change) {
    List<Field> edited = new ArrayList<>();
    for (Field field : fields) {
      String path = parent + field.getName();
      if (!change.dropped().contains(path)) {
        boolean nullable = change.constraints().nullable().getOrDefault(path, field.isNullable());
        edited.add(
            new Field(
                change.renamed().getOrDefault(path, field.getName()),
                new FieldType(
                    nullable, field.getType(), field.getDictionary(), field.getMetadata()),
                edit(field.getChildren(), path + ".", change)));
      }
    }
    return edited;
  }

  /** An id that some file still holds would bring that file's old values back. */
  static int nextFieldId(TableState state) {
    Stream<Integer> inSchema =
        state.tableColumns().stream().flatMap(column -> column.fieldIds().stream());
    Stream<Integer> inFiles =
        state.fragments().values().stream()
            .flatMap(fragment -> fragment.files().stream())
            .flatMap(file -> file.fields().stream());
    return 1 + Stream.concat(inSchema, inFiles).mapToInt(id -> id).max().orElse(-1);
  }
}
