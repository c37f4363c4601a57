package io.lancebeam.core.table;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.FieldMetadata;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What one version of a table holds.
 *
 * @param columnsByName in the table's order
 * @param fragments by id, in the table's order
 * @param dictionaryColumns those that are or hold a dictionary, which are read as their values
 * @param forbidden the kinds of access that it does not allow, each with a sentence on why
 */
public record TableState(
    Snapshot snapshot,
    Format format,
    boolean stableRowIds,
    Map<String, TableColumn> columnsByName,
    List<String> dictionaryColumns,
    Map<Integer, FragmentState> fragments,
    List<Index> indexes,
    Map<String, String> properties,
    Map<String, String> schemaMetadata,
    Map<Access, String> forbidden) {

  /**
   * A segment of an index; it has no list of fragments if the Lance that built it kept none.
   *
   * @param version the version that it was built from
   * @param type Lance's name, which is {@code VECTOR} where only the files tell more
   * @param hasKnownSettings whether our Lance can open it, and would lose no setting by a rebuild
   */
  public record Index(
      String name,
      Set<Integer> fields,
      Optional<Set<Integer>> fragments,
      UUID id,
      long version,
      String type,
      Entries entries,
      boolean hasKnownSettings) {
    /** The type of a segment whose manifest tells none. */
    public static final String UNTYPED = "";

    /** What a segment knows its rows by. The two differ only in a table with stable row ids. */
    public enum Entries {
      ROW_IDS,
      ADDRESSES,
      UNKNOWN
    }

    /** The segment with what only Lance can tell of it. */
    public Index with(String resolvedType, Optional<Set<Integer>> resolvedFragments) {
      return new Index(
          name, fields, resolvedFragments, id, version, resolvedType, entries, hasKnownSettings);
    }

    public boolean isVector() {
      return type.equals("VECTOR") || type.startsWith("IVF");
    }

    /** Whether it ranks rows, as no filter does. */
    public boolean isForSearch() {
      return isVector() || Set.of("INVERTED", "MINHASH_LSH", UNTYPED).contains(type);
    }

    public boolean covers(int fragment) {
      return fragments.orElse(Set.of()).contains(fragment);
    }

    /** Each name once and in order: the segments of an index share its name. */
    public static List<String> names(Stream<Index> indexes) {
      return indexes.map(Index::name).distinct().sorted().toList();
    }
  }

  /** A table that does not exist yet: version 0, with no columns and no fragments. */
  public static TableState absent(TableRef table) {
    return of(Snapshot.absent(table), Format.defaultFor(Stream.empty()), Map.of());
  }

  /** A table that has these fragments, and no columns, indexes or metadata. */
  public static TableState of(
      Snapshot snapshot, Format format, Map<Integer, FragmentState> fragments) {
    return new TableState(
        snapshot, format, false, Map.of(), List.of(), fragments, List.of(), Map.of(), Map.of(),
        Map.of());
  }

  /** This version as a job sees it that adds columns. They are NULL in every row. */
  public TableState adding(List<TableColumn> added) {
    if (added.isEmpty()) {
      return this;
    }
    Map<String, TableColumn> all = new LinkedHashMap<>(columnsByName);
    added.forEach(column -> all.put(column.name(), column));
    return new TableState(
        snapshot,
        format,
        stableRowIds,
        all,
        dictionaryColumns,
        fragments,
        indexes,
        properties,
        schemaMetadata,
        forbidden);
  }

  public TableRef table() {
    return snapshot.table();
  }

  public Collection<TableColumn> tableColumns() {
    return columnsByName.values();
  }

  public List<Column> columns() {
    return tableColumns().stream().map(TableColumn::column).toList();
  }

  /** The named columns, which must exist. */
  public List<Column> columns(List<String> names) {
    return Column.select(columns(), names, table().toString());
  }

  public Optional<TableColumn> find(String name) {
    return Optional.ofNullable(columnsByName.get(name));
  }

  /** A column that must exist. */
  public TableColumn column(String name) {
    return find(name)
        .orElseThrow(() -> Column.missing(name, table().toString(), Column.names(columns())));
  }

  /** A column, or a field of a struct, that must exist. */
  public FieldPath field(String path) {
    return FieldPath.of(column(FieldPath.columnOf(path)).column(), path, table().toString());
  }

  /** The ids of the columns and of all fields below them, in the order that a file numbers them. */
  public List<Integer> fieldIds(List<Column> columns) {
    // Our files give a blob two fields, data and uri. A newer Lance gives it four.
    return columns.stream()
        .map(column -> column(column.name()))
        .flatMap(
            column ->
                column.fieldIds().stream()
                    .limit(column.column().type().kind() == Kind.BLOB ? 3 : Long.MAX_VALUE))
        .toList();
  }

  /** The ids of all fields. */
  public Set<Integer> fieldIds() {
    return tableColumns().stream()
        .flatMap(column -> column.fieldIds().stream())
        .collect(Collectors.toSet());
  }

  /** The fragments whose files still hold a dropped column, or values that were replaced. */
  public Set<Integer> fragmentsWithUnusedFields() {
    Set<Integer> used = fieldIds();
    return fragments.values().stream()
        .filter(
            fragment ->
                fragment.files().stream().anyMatch(file -> !used.containsAll(file.fields())))
        .map(FragmentState::id)
        .collect(Collectors.toSet());
  }

  /**
   * Refuses access that this version does not allow.
   *
   * @param action what is refused, as in "Cannot compact"
   */
  public void require(Access access, String action) {
    String reason = forbidden.get(access);
    Errors.require(reason == null, "Cannot %s %s. %s", action, table(), reason);
  }

  public FragmentState fragment(int id) {
    return requireNonNull(fragments.get(id));
  }

  /** The names of all its data files. */
  public Set<String> dataFiles() {
    return fragments.values().stream()
        .flatMap(fragment -> fragment.files().stream())
        .map(FragmentState.File::path)
        .collect(Collectors.toSet());
  }

  public long rows() {
    return fragments.values().stream().mapToLong(FragmentState::liveRows).sum();
  }

  /** The names of its indexes, without Lance's own, which are on no column. */
  public List<String> indexNames() {
    return Index.names(indexes.stream().filter(index -> !index.fields().isEmpty()));
  }

  public List<Index> segmentsOf(String index) {
    return indexes.stream().filter(segment -> segment.name().equals(index)).toList();
  }

  /** The fragments that an index covers. */
  public Set<Integer> coverageOf(String index) {
    return segmentsOf(index).stream()
        .flatMap(segment -> segment.fragments().orElse(Set.of()).stream())
        .filter(fragments::containsKey)
        .collect(Collectors.toSet());
  }

  public long rowsIn(Collection<Integer> ids) {
    return ids.stream().mapToLong(id -> fragment(id).liveRows()).sum();
  }

  /** The column or field of a struct that has this id, or that holds the list whose element has. */
  public Optional<FieldPath> fieldWithId(int id) {
    return tableColumns().stream()
        .filter(column -> column.fieldIds().contains(id))
        .flatMap(
            column ->
                new FieldPath(column.column(), List.of())
                    .withDescendants()
                    .filter(field -> column.idsOf(field).contains(id)))
        .reduce((outer, inner) -> inner);
  }

  public List<Index> indexesOn(TableColumn column) {
    return indexesOn(column.fieldIds());
  }

  public List<Index> indexesOn(FieldPath field) {
    return indexesOn(column(field.column().name()).idsOf(field));
  }

  public List<Index> indexesOn(Collection<Integer> fieldIds) {
    return indexes.stream()
        .filter(index -> !Collections.disjoint(index.fields(), fieldIds))
        .toList();
  }

  /** Whether a segment still finds a row that has moved. */
  public boolean followsMovedRows(Index segment) {
    return stableRowIds && segment.entries() == Index.Entries.ROW_IDS;
  }

  /**
   * Why rows should not move, if so. With stable row ids, an index that holds such ids still finds
   * a moved row by its old entry. If the row's values change, the segment must be emptied.
   */
  public Optional<String> obstacleToMoving(List<Column> updated) {
    Set<Integer> fields = Set.copyOf(fieldIds(updated));
    String reason = forbidden.get(Access.MOVE_ROWS);
    if (reason != null) {
      return Optional.of(reason.replaceFirst("\\.$", ""));
    }
    return indexesOn(fields).stream()
        .filter(index -> stableRowIds && index.entries() != Index.Entries.ADDRESSES)
        .findFirst()
        .map(
            index ->
                "the table has stable row ids, and its index %s is on an updated column, and would still find the old values"
                    .formatted(Errors.quote(index.name())));
  }

  /** Refuses a table whose columns or rows cannot be changed safely. */
  public void checkEditable() {
    Errors.require(
        format.isWritable(),
        "Cannot write to %s: it is in format %s, and only 2.0, 2.1 and 2.2 can be written. Copy it into a new table first.",
        table(),
        format);
  }

  /** Refuses to write values of a column that cannot take them. */
  public void checkWritable(Column column) {
    Errors.require(
        !dictionaryColumns.contains(column.name()),
        "Cannot write to column %s of %s: it is a dictionary (categorical) column. Leave it out, or first widen it to large_string, or copy the table, which stores its plain values.",
        Errors.quote(column.name()),
        table());
    format.checkType(column, table());
  }

  public void checkAbsent(String name) {
    Errors.require(
        find(name).isEmpty(),
        "Cannot add column %s to %s: it exists already. Update it instead, or choose another name.",
        Errors.quote(name),
        table());
  }

  /** Whether a table property makes a column of this name a blob when it is added. */
  public boolean storesAsBlob(String name) {
    return "blob".equalsIgnoreCase(properties.get(name + ".lance.encoding"));
  }

  /** A column as it is added here: nullable, and a blob if a table property says so. */
  public Column asNewColumn(Column column) {
    Column added =
        FieldMetadata.withoutKeys(
                storesAsBlob(column.name()) ? column.withType(Type.of(Kind.BLOB)) : column)
            .withNullable(true);
    Compatibility.checkConvertible(column.type(), added, table().toString());
    format.checkNewColumn(added, table());
    return added;
  }

  /** Refuses new rows that would lack a NOT NULL column. */
  public void checkInsertable(List<String> given) {
    Set<String> present = Set.copyOf(given);
    List<String> lacking =
        columns().stream()
            .filter(column -> !column.nullable() && !present.contains(column.name()))
            .map(Column::name)
            .toList();
    Errors.require(
        lacking.isEmpty(),
        "Cannot insert rows into %s without a value for %s, which is NOT NULL. Add it to the input.",
        table(),
        Errors.quote(lacking));
  }

  /** Each column's type, by its name. */
  public Map<String, Type> types() {
    return columns().stream().collect(Collectors.toMap(Column::name, Column::type));
  }

  /** The existing columns that the given ones go into, by name. */
  public List<Column> targetsOf(List<Column> given) {
    List<Column> targets = columns(Column.names(given));
    for (int i = 0; i < targets.size(); i++) {
      Compatibility.checkConvertible(given.get(i).type(), targets.get(i), table().toString());
      checkWritable(targets.get(i));
    }
    return targets;
  }
}
