package io.lancebeam.io.internal.table;

import io.lancebeam.io.internal.types.Column;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a commit does to a table, apart from the files that it names. */
public sealed interface Edit extends Serializable {
  /** The names of the columns that the edit writes or alters. */
  Set<String> columnNames();

  /** Makes a table of new fragments, in place of any that was there. */
  record Replace(List<Column> columns, Format format) implements Edit {
    @Override
    public Set<String> columnNames() {
      return Set.copyOf(Column.names(columns));
    }
  }

  /**
   * Gives fragments new files for the updated columns, and appends fragments with the inserted.
   *
   * @param uniqueKey if not empty, no inserted row may share this key with a row added meanwhile
   */
  record Rewrite(List<Column> updated, List<Column> inserted, List<String> uniqueKey)
      implements Edit {
    @Override
    public Set<String> columnNames() {
      return Stream.concat(updated.stream(), inserted.stream())
          .map(Column::name)
          .collect(Collectors.toSet());
    }
  }

  /**
   * Changes the schema. Files hold the retyped columns if there are any, and otherwise the added.
   * Renamed, dropped and retyped columns go by the names they have before the edit.
   */
  record Reshape(
      List<Column> added, Map<String, String> renamed, List<String> dropped, List<Column> retyped)
      implements Edit {
    public static Reshape adding(List<Column> columns) {
      return new Reshape(columns, Map.of(), List.of(), List.of());
    }

    @Override
    public Set<String> columnNames() {
      return Stream.of(
              Column.names(added),
              renamed.keySet(),
              renamed.values(),
              dropped,
              Column.names(retyped))
          .flatMap(Collection::stream)
          .collect(Collectors.toSet());
    }

    /** A fragment, if any, that would be left with no file. Lance could not read it. */
    public Optional<FragmentState> emptiedFragment(TableState table) {
      List<TableColumn> kept =
          table.tableColumns().stream().filter(column -> !dropped.contains(column.name())).toList();
      return table.fragments().values().stream()
          .filter(fragment -> !dropped.isEmpty() && retyped.isEmpty())
          .filter(fragment -> kept.stream().allMatch(column -> fragment.filesOf(column).isEmpty()))
          .findFirst();
    }
  }

  /** Sets table properties. */
  record Configure(Map<String, String> properties) implements Edit {
    @Override
    public Set<String> columnNames() {
      return Set.of();
    }
  }
}
