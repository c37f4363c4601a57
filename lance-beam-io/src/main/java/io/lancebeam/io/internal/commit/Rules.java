package io.lancebeam.io.internal.commit;

import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.table.Edit;
import io.lancebeam.io.internal.types.Column;
import java.util.Collection;
import java.util.Collections;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Whether a job's work is still right after another writer's change. One method for each rule. */
final class Rules {
  private static final Set<String> LEAVE_DATA_ALONE =
      Set.of("CreateIndex", "ReserveFragments", "UpdateConfig", "Rewrite");
  private static final Set<String> CHANGE_DATA =
      Set.of("Append", "Delete", "Update", "Merge", "Project", "DataReplacement");

  private final Plan plan;
  private final Set<Integer> ourFragments;

  Rules(Plan plan) {
    this.plan = plan;
    this.ourFragments = plan.fragments();
  }

  /** What the change did that the plan does not survive, as the end of "Version 7 (Update) ...". */
  Optional<String> objection(Change change) {
    Difference difference = change.difference();
    return history(change)
        .or(() -> replacing(change))
        .or(() -> ourColumns(difference))
        .or(() -> columnsRead(difference))
        .or(() -> rowsMoved(change))
        .or(() -> inserting(change))
        .or(() -> retyping(difference));
  }

  /** As {@link #objection}, for a change that Lance itself rebased our commit over. */
  Optional<String> objectionAfterCheck(Change change) {
    boolean undone = plan.edit() instanceof Edit.Reshape && change.difference().metadataChanged();
    return objection(change)
        .or(() -> when(undone, "changed schema metadata, which the job's commit has put back"));
  }

  /** Nothing survives a change that replaces the rows, or that cannot be read. */
  private Optional<String> history(Change change) {
    return switch (change.operation()) {
      case "Overwrite" ->
          Optional.of(plan.pin().exists() ? "replaced the table's rows" : "made the table first");
      case "Restore" -> Optional.of("restored an earlier version");
      default ->
          when(
              !LEAVE_DATA_ALONE.contains(change.operation())
                  && !CHANGE_DATA.contains(change.operation()),
              "cannot be judged: its operation is unknown, or a cleanup removed it or the version before it");
    };
  }

  /** An overwrite would throw away whatever another writer changed. */
  private Optional<String> replacing(Change change) {
    return when(
        plan.edit() instanceof Edit.Replace && CHANGE_DATA.contains(change.operation()),
        "made a change that the overwrite would discard");
  }

  /** The columns that we write must be defined as they were, and untouched in our fragments. */
  private Optional<String> ourColumns(Difference difference) {
    return first(
        plan.edit().columnNames(),
        name ->
            reshaped(difference, name)
                .or(() -> when(difference.required().contains(name), "made NOT NULL"))
                .or(
                    () ->
                        when(
                            !Collections.disjoint(
                                difference.rewritten().getOrDefault(name, Set.of()), ourFragments),
                            "rewrote"))
                .map(how -> how + " the column " + Errors.quote(name) + ", which the job writes"));
  }

  /** The keys, inputs and filter columns must hold what we read, in every fragment. */
  private Optional<String> columnsRead(Difference difference) {
    return first(
        plan.reads(),
        name ->
            reshaped(difference, name)
                .or(() -> when(difference.rewritten().containsKey(name), "rewrote"))
                .map(how -> how + " the column " + Errors.quote(name) + ", which the job read"));
  }

  /** Rows that leave our fragments for new ones would miss their values. Deleted rows need none. */
  private Optional<String> rowsMoved(Change change) {
    Difference difference = change.difference();
    return when(
        !difference.added().isEmpty() && !Collections.disjoint(difference.shrunk(), ourFragments),
        "moved rows that the job writes to");
  }

  /** New rows must hold every NOT NULL column, and an upsert must not double a key. */
  private Optional<String> inserting(Change change) {
    if (!plan.inserts()) {
      return Optional.empty();
    }
    return change.difference().required().stream()
        .findFirst()
        .map(
            name ->
                "made " + Errors.quote(name) + " a NOT NULL column, which the job's new rows lack")
        .or(
            () ->
                when(
                    !plan.uniqueKey().isEmpty() && addsRows(change) && !change.keysDisjoint(),
                    "added rows whose keys may be among those that the job inserts"));
  }

  /** A retyped column gets a new field, which new fragments and indexes would know nothing of. */
  private Optional<String> retyping(Difference difference) {
    if (!(plan.edit() instanceof Edit.Reshape reshape)) {
      return Optional.empty();
    }
    return first(
        Column.names(reshape.retyped()),
        name ->
            when(
                    !difference.added().isEmpty() || difference.rewritten().containsKey(name),
                    "wrote values of")
                .or(() -> when(difference.indexed().contains(name), "indexed"))
                .map(how -> how + " the column " + Errors.quote(name) + ", which the job widens"));
  }

  /** Whether the change brought rows whose keys may be new. A compaction does not. */
  static boolean addsRows(Change change) {
    return !change.difference().added().isEmpty() && !change.operation().equals("Rewrite");
  }

  private static Optional<String> reshaped(Difference difference, String name) {
    return Optional.ofNullable(difference.reshaped().get(name))
        .map(how -> how.name().toLowerCase(Locale.ROOT));
  }

  private static Optional<String> first(
      Collection<String> names, Function<String, Optional<String>> rule) {
    return names.stream().sorted().flatMap(name -> rule.apply(name).stream()).findFirst();
  }

  private static Optional<String> when(boolean broken, String objection) {
    return broken ? Optional.of(objection) : Optional.empty();
  }
}
