package io.lancebeam.maintain.internal.compact;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.workaround.FileContents;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Picks the fragments to rewrite, and groups them.
 *
 * @param targetRows the most rows of a fragment that is made of several
 */
public record Compact(int targetRows) implements Maintenance {
  /** One task rewrites a group. */
  private static final long MAX_GROUP_BYTES = 4L << 30;

  /** A fragment of at most this size is rewritten for any waste, or for a second file. */
  private static final long CHEAP_BYTES = 64 << 20;

  /**
   * A larger one is rewritten at this share of waste, or for more files than this. Deleted rows,
   * dropped columns and replaced values are waste.
   */
  private static final double MAX_WASTE = 0.1;

  private static final int MAX_FILES = 8;

  @Override
  public Work<?> plan(JobContext job) {
    TableState table = job.state();
    table.require(Access.MOVE_ROWS, "compact");
    Scanners.check(new Scan(table.snapshot(), table.columns(), null));
    Set<String> notes = new LinkedHashSet<>();
    Map<String, Set<Integer>> fixed = fixedByIndexes(table);
    Set<Integer> untidy = untidy(table);
    Map<List<?>, List<FragmentState>> alike = new LinkedHashMap<>();
    for (FragmentState fragment : table.fragments().values()) {
      if (fragment.liveRows() > 0
          && (fragment.liveRows() < targetRows || untidy.contains(fragment.id()))) {
        alike.computeIfAbsent(kind(table, fragment), any -> new ArrayList<>()).add(fragment);
      }
    }
    List<List<Integer>> groups = new ArrayList<>();
    for (List<FragmentState> fragments : alike.values()) {
      List<FragmentState> movable = new ArrayList<>(fragments);
      fixed.forEach(
          (index, covered) -> {
            Predicate<FragmentState> indexed = fragment -> covered.contains(fragment.id());
            movable.removeIf(indexed);
            if (!group(fragments.stream().filter(indexed).toList(), untidy).isEmpty()) {
              notes.add(
                  "The fragments of the index %s were left alone: lance-beam cannot build an index of its kind again. Drop it first, or compact with Lance."
                      .formatted(Errors.quote(index)));
            }
          });
      groups.addAll(group(movable, untidy));
    }

    Optional<String> obstacle = groups.isEmpty() ? Optional.empty() : GroupRewriter.obstacle(table);
    obstacle.ifPresent(reason -> notes.add("All fragments were left alone. " + reason));
    return CompactWork.of(table, obstacle.isPresent() ? List.of() : groups, List.copyOf(notes));
  }

  /** The fragments of each index that would lose them for good. */
  private static Map<String, Set<Integer>> fixedByIndexes(TableState table) {
    return table.indexNames().stream()
        .filter(
            name ->
                !table.segmentsOf(name).stream().allMatch(table::followsMovedRows)
                    && Indexes.definition(table, name).isEmpty())
        .collect(Collectors.toMap(name -> name, table::coverageOf));
  }

  /**
   * What the fragments of a group must share. A segment that follows moved rows can cover the new
   * fragment only if it covers all the old ones. Format 2.0 holds a NULL struct only as a missing
   * file.
   */
  private static List<?> kind(TableState table, FragmentState fragment) {
    return List.of(
        table.indexes().stream()
            .filter(segment -> table.followsMovedRows(segment) && segment.covers(fragment.id()))
            .map(TableState.Index::id)
            .toList(),
        table.tableColumns().stream()
            .filter(
                column ->
                    !table.format().keepsNullStructs()
                        && column.column().type().kind() == Kind.STRUCT)
            .map(column -> fragment.filesOf(column).isEmpty())
            .toList());
  }

  private static long bytes(FragmentState fragment) {
    return fragment.files().stream().mapToLong(FragmentState.File::bytes).sum();
  }

  /** The fragments that are worth a rewrite of their own. */
  private static Set<Integer> untidy(TableState table) {
    Set<Integer> withUnused = table.fragmentsWithUnusedFields();
    Map<Integer, Long> unused =
        FileContents.unusedBytes(
            table,
            withUnused.stream().filter(id -> bytes(table.fragment(id)) > CHEAP_BYTES).toList());
    return table.fragments().values().stream()
        .filter(
            fragment -> {
              double deleted =
                  (double) (fragment.physicalRows() - fragment.liveRows())
                      / fragment.physicalRows();
              return bytes(fragment) <= CHEAP_BYTES
                  ? deleted > 0 || fragment.files().size() > 1 || withUnused.contains(fragment.id())
                  : deleted + (double) unused.getOrDefault(fragment.id(), 0L) / bytes(fragment)
                          >= MAX_WASTE
                      || fragment.files().size() > MAX_FILES;
            })
        .map(FragmentState::id)
        .collect(Collectors.toSet());
  }

  /** Fills groups in the table's order, and leaves out those that would only copy one fragment. */
  private List<List<Integer>> group(List<FragmentState> fragments, Set<Integer> untidy) {
    List<List<FragmentState>> groups = new ArrayList<>();
    long rows = 0;
    long bytes = 0;
    for (FragmentState fragment : fragments) {
      if (groups.isEmpty()
          || rows + fragment.liveRows() > targetRows
          || bytes + bytes(fragment) > MAX_GROUP_BYTES) {
        groups.add(new ArrayList<>());
        rows = 0;
        bytes = 0;
      }
      groups.get(groups.size() - 1).add(fragment);
      rows += fragment.liveRows();
      bytes += bytes(fragment);
    }
    return groups.stream()
        .filter(group -> group.size() > 1 || untidy.contains(group.get(0).id()))
        .map(group -> group.stream().map(FragmentState::id).toList())
        .toList();
  }
}
