package io.lancebeam.core.table;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one version did to a column.
 *
 * @param before null if it added the column
 * @param after null if it dropped the column
 * @param fragments those in which it changed the column's files
 */
public record ColumnChange(
    @Nullable TableColumn before, @Nullable TableColumn after, Set<Integer> fragments) {
  /** The changes between two versions that have the same fragments. */
  public static List<ColumnChange> between(TableState before, TableState after) {
    Map<Integer, TableColumn> unpaired = new LinkedHashMap<>();
    before.tableColumns().forEach(column -> unpaired.put(column.fieldIds().get(0), column));
    // A renamed column keeps its id, and a retyped one its name.
    Map<String, TableColumn> byId = new HashMap<>();
    for (TableColumn now : after.tableColumns()) {
      Optional.ofNullable(unpaired.remove(now.fieldIds().get(0)))
          .ifPresent(old -> byId.put(now.name(), old));
    }
    List<ColumnChange> changes = new ArrayList<>();
    for (TableColumn now : after.tableColumns()) {
      TableColumn old = byId.get(now.name());
      if (old == null) {
        old =
            before
                .find(now.name())
                .map(named -> unpaired.remove(named.fieldIds().get(0)))
                .orElse(null);
      }
      changes.add(of(old, before, now, after));
    }
    unpaired.values().forEach(dropped -> changes.add(of(dropped, before, null, after)));
    return changes.stream()
        .filter(change -> change.changesDefinition() || !change.fragments.isEmpty())
        .toList();
  }

  private static ColumnChange of(
      @Nullable TableColumn old, TableState before, @Nullable TableColumn now, TableState after) {
    return new ColumnChange(
        old,
        now,
        after.fragments().keySet().stream()
            .filter(id -> !held(old, before.fragment(id)).equals(held(now, after.fragment(id))))
            .collect(Collectors.toSet()));
  }

  /** Which of a column's fields each file holds. */
  private static Map<String, List<Integer>> held(
      @Nullable TableColumn column, FragmentState fragment) {
    return column == null ? Map.of() : fragment.fieldsOf(column);
  }

  public boolean changesDefinition() {
    return !Objects.equals(before, after);
  }

  /** The column's names, before and after. */
  public Stream<String> names() {
    return Stream.concat(Stream.ofNullable(before), Stream.ofNullable(after))
        .map(TableColumn::name)
        .distinct();
  }

  public List<Integer> idsBefore() {
    return before == null ? List.of() : before.fieldIds();
  }

  public List<Integer> idsAfter() {
    return after == null ? List.of() : after.fieldIds();
  }
}
