package io.lancebeam.core.lance;

import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Kind.Family;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Tells where a column's index cannot miss a row. */
final class CurrentIndexes {
  private static final String BTREE = IndexKind.BTREE.name();

  /** Each earlier version of an index costs the opening of a manifest. */
  private static final int MAX_VERSIONS = 16;

  private CurrentIndexes() {}

  /**
   * The fragments for which a BTREE or BITMAP index surely knows every value. Lance commits an
   * index that was built before the values were rewritten, so each fragment must have the files
   * that it had then. Lance chooses among a column's indexes by itself, so there must be no other.
   */
  static Set<Integer> fragments(TableState table, TableColumn column) {
    List<TableState.Index> segments = ofFilters(table, column);
    // A BITMAP index loses rows where it has NaNs of both signs.
    boolean floats = column.column().type().contains(type -> type.family() == Family.FLOAT);
    Set<String> exact = floats ? Set.of(BTREE) : Set.of(BTREE, IndexKind.BITMAP.name());
    if (segments.stream().anyMatch(segment -> !exact.contains(segment.type()))
        || TableState.Index.names(segments.stream()).size() != 1) {
      return Set.of();
    }
    OpenTable open = OpenTable.shared(table.snapshot());
    Set<Integer> current = new TreeSet<>();
    Map<Long, Boolean> stale = new HashMap<>();
    for (Map.Entry<Long, Set<Integer>> part : coverageByVersion(table, column).entrySet()) {
      TableState built = open.stateAt(part.getKey()).orElse(null);
      if (built != null && !wasStale(open, built, column, stale)) {
        part.getValue().stream()
            .filter(id -> sameFiles(built, table, id, column).orElse(false))
            .forEach(current::add);
      }
    }
    return current;
  }

  /** The fragments that the column's index covers, by the version at which it read them. */
  private static Map<Long, Set<Integer>> coverageByVersion(TableState table, TableColumn column) {
    Map<Long, Set<Integer>> coverage = new TreeMap<>();
    for (TableState.Index segment : ofFilters(table, column)) {
      coverage
          .computeIfAbsent(segment.version(), any -> new TreeSet<>())
          .addAll(segment.fragments().orElse(Set.of()));
    }
    return coverage;
  }

  /**
   * Whether the column's index is seen to have been stale at a version. An index that was made
   * there may be a merge of that one with new rows, and so may that one be in turn.
   *
   * @param known the answers for the versions that were looked at
   */
  private static boolean wasStale(
      OpenTable open, TableState at, TableColumn column, Map<Long, Boolean> known) {
    long version = at.snapshot().version();
    if (known.size() < MAX_VERSIONS && known.putIfAbsent(version, false) == null) {
      for (Map.Entry<Long, Set<Integer>> part : coverageByVersion(at, column).entrySet()) {
        TableState built = open.stateAt(part.getKey()).orElse(null);
        if (built != null
            && (part.getValue().stream()
                    .anyMatch(id -> !sameFiles(built, at, id, column).orElse(true))
                || wasStale(open, built, column, known))) {
          known.put(version, true);
        }
      }
    }
    return known.getOrDefault(version, false);
  }

  /** Whether a column has the same files in a fragment, if both versions have that fragment. */
  private static Optional<Boolean> sameFiles(
      TableState before, TableState after, int id, TableColumn column) {
    FragmentState then = before.fragments().get(id);
    FragmentState now = after.fragments().get(id);
    return then == null || now == null
        ? Optional.empty()
        : Optional.of(then.pathsOf(column).equals(now.pathsOf(column)));
  }

  /** The index segments that Lance might use for a comparison of the column. */
  static List<TableState.Index> ofFilters(TableState table, TableColumn column) {
    return table.indexesOn(column).stream().filter(index -> !index.isForSearch()).toList();
  }
}
