package io.lancebeam.core.types;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import java.io.Serializable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A column of a table or source, or a field inside one. */
public record Column(String name, Type type, boolean nullable, Map<String, String> metadata)
    implements Serializable {
  public Column {
    metadata = Map.copyOf(metadata);
  }

  /** A nullable column with no metadata. */
  public static Column of(String name, Type type) {
    return new Column(name, type, true, Map.of());
  }

  public Column withName(String name) {
    return new Column(name, type, nullable, metadata);
  }

  /** Drops the metadata if the type changes, since it describes the old type. */
  public Column withType(Type type) {
    return type.equals(this.type) ? this : new Column(name, type, nullable, Map.of());
  }

  public Column withNullable(boolean nullable) {
    return new Column(name, type, nullable, metadata);
  }

  public Column withMetadata(Map<String, String> metadata) {
    return new Column(name, type, nullable, metadata);
  }

  /** The same column, with each of the fields directly below it changed. */
  public Column withChildren(UnaryOperator<Column> change) {
    List<Column> children = type.children().stream().map(change).toList();
    return new Column(name, type.withChildren(children), nullable, metadata);
  }

  /** The same struct, with other fields. */
  public Column withFields(List<Column> fields) {
    return new Column(name, Type.struct(fields), nullable, metadata);
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  public static Optional<Column> find(List<Column> columns, String name) {
    return columns.stream().filter(column -> column.name.equals(name)).findFirst();
  }

  /** The named columns in the order asked for; {@code owner} is who lacks a missing one. */
  public static List<Column> select(List<Column> columns, List<String> names, String owner) {
    Map<String, Column> byName = new HashMap<>();
    columns.forEach(column -> byName.putIfAbsent(column.name, column));
    return names.stream()
        .map(
            name ->
                Optional.ofNullable(byName.get(name))
                    .orElseThrow(() -> missing(name, owner, names(columns))))
        .toList();
  }

  public static InvalidInput missing(String name, String owner, List<String> present) {
    String hint =
        present.stream()
            .filter(other -> other.replace("_", "").equalsIgnoreCase(name.replace("_", "")))
            .findFirst()
            .map(
                other ->
                    " Did you mean %s? Names must be the same; in a Java class, @SchemaFieldName sets a field's."
                        .formatted(Errors.quote(other)))
            .orElse("");
    return Errors.invalid(
        "There is no column %s in %s. Its columns are %s.%s",
        Errors.quote(name), owner, Errors.quote(present), hint);
  }

  /** Checks a user's list of column names: not empty, none blank, none twice. */
  public static List<String> checkNames(List<String> names, String what) {
    Errors.require(!names.isEmpty(), "Name at least one column as %s.", what);
    Set<String> seen = new HashSet<>();
    for (String name : names) {
      Errors.require(name != null && !name.isEmpty(), "A name among %s is empty.", what);
      Errors.require(seen.add(name), "Column %s is named twice in %s.", Errors.quote(name), what);
    }
    return List.copyOf(names);
  }
}
