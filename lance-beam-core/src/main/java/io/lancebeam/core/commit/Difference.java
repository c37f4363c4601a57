package io.lancebeam.core.commit;

import io.lancebeam.core.table.Check;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * How two consecutive versions differ. Each version is compared with the one before it, since Lance
 * reuses the id of a dropped field and two distant schemas can look alike.
 *
 * @param reshaped the columns whose definition changed; a renamed column is there by both names
 * @param required the columns that are NOT NULL now and were not before; all, if a check is new
 * @param rewritten for each column, the fragments in which other files hold it now
 * @param shrunk the fragments that lost rows, or are gone
 * @param added the new fragments, with their rows
 * @param indexed the columns that have an index now, and had none before
 */
record Difference(
    Map<String, How> reshaped,
    Set<String> required,
    Map<String, Set<Integer>> rewritten,
    Set<Integer> shrunk,
    Map<Integer, Long> added,
    Set<String> indexed) {
  static final Difference NONE =
      new Difference(Map.of(), Set.of(), Map.of(), Set.of(), Map.of(), Set.of());

  /** What happened to a column's definition. */
  enum How {
    ADDED("add-columns"),
    DROPPED("drop-columns"),
    RENAMED("rename"),
    RETYPED("retype");

    final String command;

    How(String command) {
      this.command = command;
    }
  }

  static Difference between(TableState before, TableState after) {
    Map<String, How> reshaped = new TreeMap<>();
    Set<String> required = new TreeSet<>();
    Set<String> indexed = new TreeSet<>();
    List<TableColumn> kept = new ArrayList<>();

    boolean newCheck =
        after.schemaMetadata().entrySet().stream()
            .anyMatch(
                entry ->
                    Check.isKey(entry.getKey())
                        && !entry.getValue().equals(before.schemaMetadata().get(entry.getKey())));
    Map<List<Integer>, TableColumn> byIds = new HashMap<>();
    for (TableColumn column : before.tableColumns()) {
      reshaped.put(column.name(), How.DROPPED);
      byIds.put(column.fieldIds(), column);
    }
    for (TableColumn now : after.tableColumns()) {
      Optional<TableColumn> old = before.find(now.name());
      Optional<TableColumn> sameIds = Optional.ofNullable(byIds.get(now.fieldIds()));
      boolean same = old.isPresent() && sameDefinition(old.get(), now);
      if (same) {
        reshaped.remove(now.name());
        kept.add(now);

      } else if (sameIds.isPresent() && !sameIds.equals(old)) {
        reshaped.put(sameIds.get().name(), How.RENAMED);
        reshaped.put(now.name(), How.RENAMED);
      } else {
        reshaped.put(now.name(), old.isPresent() ? How.RETYPED : How.ADDED);
      }
      if (newCheck
          || (!now.column().nullable() && old.map(was -> was.column().nullable()).orElse(true))) {
        required.add(now.name());
      }
      if (!after.indexesOn(now).isEmpty() && before.indexesOn(now).isEmpty()) {
        indexed.add(now.name());
      }
    }
    Map<String, Set<Integer>> rewritten = new TreeMap<>();
    Set<Integer> shrunk = new TreeSet<>();
    for (FragmentState old : before.fragments().values()) {
      FragmentState now = after.fragments().get(old.id());
      if (now == null || !now.deletions().equals(old.deletions())) {
        shrunk.add(old.id());
      }
      if (now != null && !now.files().equals(old.files())) {
        for (TableColumn column : kept) {
          if (!old.pathsOf(column).equals(now.pathsOf(column))) {
            rewritten.computeIfAbsent(column.name(), name -> new TreeSet<>()).add(old.id());
          }
        }
      }
    }
    Map<Integer, Long> added =
        after.fragments().values().stream()
            .filter(fragment -> !before.fragments().containsKey(fragment.id()))
            .collect(Collectors.toMap(FragmentState::id, FragmentState::liveRows));
    return new Difference(reshaped, required, rewritten, shrunk, added, indexed);
  }

  /** Whether the column has other files now in any of these fragments. */
  boolean rewrote(String column, Set<Integer> fragments) {
    return !Collections.disjoint(rewritten.getOrDefault(column, Set.of()), fragments);
  }

  /** The text of a type holds the names and nullability of nested fields, but no metadata. */
  private static boolean sameDefinition(TableColumn a, TableColumn b) {
    return a.fieldIds().equals(b.fieldIds())
        && a.column().type().toString().equals(b.column().type().toString());
  }
}
