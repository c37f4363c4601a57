package io.lancebeam.core.source;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns, and the fields of structs, that a source must not leave out because they replace
 * stored values. One that is absent could mean NULL, or that the stored value stays.
 *
 * @param path empty for a whole row
 * @param fields those that are required directly below the path
 */
public record RequiredFields(String path, Map<String, RequiredFields> fields)
    implements Serializable {
  public static final RequiredFields NONE = new RequiredFields("", Map.of());

  /** Requires these columns or fields, the structs around them and the fields inside them. */
  public static RequiredFields of(Collection<FieldPath> written) {
    // A source may give a field as a column that has the path for its name, so the row has them
    // all.
    Map<String, RequiredFields> byPath = new HashMap<>();
    written.stream().flatMap(FieldPath::withDescendants).forEach(field -> add(field, byPath));
    return new RequiredFields("", byPath);
  }

  /** Adds the field and the structs around it, and returns its entry. */
  private static RequiredFields add(FieldPath field, Map<String, RequiredFields> byPath) {
    RequiredFields entry =
        byPath.computeIfAbsent(
            field.toString(), path -> new RequiredFields(path, new LinkedHashMap<>()));
    if (!field.isColumn()) {
      List<Integer> outer = field.steps().subList(0, field.steps().size() - 1);
      add(new FieldPath(field.column(), outer), byPath).fields.put(field.field().name(), entry);
    }
    return entry;
  }

  /** What is required of a column or field directly below, or null if it may be absent. */
  public @Nullable RequiredFields get(String name) {
    return fields.get(name);
  }

  /** Refuses a column that the owner lacks, if it is required. */
  public void checkOptional(String name, String owner) {
    RequiredFields required = get(name);
    if (required != null) {
      throw required.absentFrom(owner);
    }
  }

  /** What is required of just these columns. */
  public RequiredFields only(List<String> columns) {
    Map<String, RequiredFields> kept = new HashMap<>(fields);
    kept.keySet().retainAll(columns);
    return new RequiredFields(path, kept);
  }

  /** Refuses columns whose types lack a required field. */
  public void checkTypes(List<Column> columns, String owner) {
    for (Column column : columns) {
      RequiredFields required = get(column.name());
      if (required != null) {
        required.checkType(column.type(), owner);
      }
    }
  }

  private void checkType(Type type, String owner) {
    if (type.kind() == Kind.STRUCT) {
      CaseInsensitiveNames present = new CaseInsensitiveNames(Column.names(type.children()));
      fields.forEach(
          (name, field) ->
              field.checkType(
                  present
                      .find(name)
                      .flatMap(found -> Column.find(type.children(), found))
                      .orElseThrow(() -> field.absentFrom(owner))
                      .type(),
                  owner));
    }
  }

  /** Refuses a struct, given as a map by name, that lacks a required field. */
  public void checkValue(@Nullable Object value) {
    if (value instanceof Map<?, ?> struct) {
      fields.forEach(
          (name, field) -> {
            if (!struct.containsKey(name)) {
              throw field.absentFrom("the row");
            }
            field.checkValue(struct.get(name));
          });
    }
  }

  /** The error for a file, a row or an input that lacks this column or field. */
  private InvalidInput absentFrom(String owner) {
    return Errors.invalid(
        "There is no %s in %s, so the update would replace stored values with NULL. To keep them, name only the columns to write, and a field of a struct as COLUMN.FIELD. If absent means NULL, say so (`withAbsentAsNull`).",
        Errors.quote(path), owner);
  }
}
