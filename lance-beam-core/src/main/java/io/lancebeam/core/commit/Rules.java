package io.lancebeam.core.commit;

import io.lancebeam.core.Errors;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Whether work is still right after another writer's change: a pure function, with one method for
 * each part of a {@link Footprint}.
 */
record Rules(Footprint ours) {
  static final Set<String> LEAVE_DATA_ALONE =
      Set.of("CreateIndex", "ReserveFragments", "UpdateConfig", "Rewrite");
  private static final Set<String> CHANGE_DATA =
      Set.of("Append", "Delete", "Update", "Merge", "Project", "DataReplacement");

  /** Why the change is a conflict, if it is one, as the end of "Version 7 (Update)...". */
  Optional<String> conflictWith(Change change) {
    Difference difference = change.difference();
    return history(change)
        .or(() -> wholeTable(change))
        .or(() -> columnsWritten(difference))
        .or(() -> columnsRead(difference))
        .or(() -> fragmentsWritten(change))
        .or(() -> fragmentsLosingRows(change))
        .or(() -> movesRows(difference))
        .or(() -> validatesAllRows(change))
        .or(() -> inserts(difference))
        .or(() -> uniqueKey(change))
        .or(() -> columnsRetyped(difference));
  }

  /** Nothing survives a change that replaces the rows, or that cannot be read. */
  private static Optional<String> history(Change change) {
    if (change.version() == 1) {
      return Optional.of("made the table first");
    }
    return switch (change.operation()) {
      case "Overwrite" -> Optional.of("replaced the table's rows");
      case "Restore" -> Optional.of("restored an earlier version");
      default ->
          when(
              !LEAVE_DATA_ALONE.contains(change.operation())
                  && !CHANGE_DATA.contains(change.operation()),
              "cannot be validated: its operation is unknown, or a cleanup removed it or the version before it");
    };
  }

  /** An overwrite would throw away whatever another writer changed. */
  private Optional<String> wholeTable(Change change) {
    return when(
        ours.wholeTable() && CHANGE_DATA.contains(change.operation()),
        "made a change that the overwrite would discard");
  }

  /** The columns that we write must be defined as they were, and untouched in our fragments. */
  private Optional<String> columnsWritten(Difference difference) {
    return first(
        ours.columnsWritten(),
        name ->
            reshaped(difference, name)
                .or(() -> when(difference.required().contains(name), "put NOT NULL or a check on"))
                .or(() -> when(difference.rewrote(name, ours.fragmentsWritten()), "rewrote")),
        ", which the job writes");
  }

  /** The keys, inputs and filter columns must hold what we read, wherever that counts. */
  private Optional<String> columnsRead(Difference difference) {
    Predicate<String> rewrote =
        name ->
            ours.readsOwnRows()
                ? difference.rewrote(name, ours.fragmentsWritten())
                : difference.rewritten().containsKey(name);
    return first(
        ours.columnsRead(),
        name -> reshaped(difference, name).or(() -> when(rewrote.test(name), "rewrote")),
        ", which the job read");
  }

  /** Rows that leave our fragments for new ones would miss their values. Deleted rows need none. */
  private Optional<String> fragmentsWritten(Change change) {
    return when(change.movedRowsOf(ours.fragmentsWritten()), "moved rows that the job writes to");
  }

  /**
   * Rows that we delete or move must be where they were, with the values that they had. Other
   * deletes are left to the operation, which knows its rows.
   */
  private Optional<String> fragmentsLosingRows(Change change) {
    Difference difference = change.difference();
    Set<Integer> fragments = ours.fragmentsLosingRows();

    return when(change.movedRowsOf(fragments), "moved rows that the job deletes or moves")
        .or(
            () ->
                first(
                    difference.rewritten().keySet(),
                    name -> when(difference.rewrote(name, fragments), "rewrote"),
                    " where the job deletes or moves rows"));
  }

  /** A moved row holds every column, as the table defined it. */
  private Optional<String> movesRows(Difference difference) {
    return first(
        difference.reshaped().keySet(),
        name -> reshaped(difference, name).filter(any -> ours.movesRows()),
        ", while the job moves whole rows");
  }

  /** A new constraint holds only for the rows that were validated. */
  private Optional<String> validatesAllRows(Change change) {
    return when(
        ours.validatesAllRows() && change.addsRows(), "added rows that the job has not validated");
  }

  /** New and moved rows were validated against the constraints that the table had. */
  private Optional<String> inserts(Difference difference) {
    return first(
        difference.required(),
        name -> when(ours.inserts() || ours.movesRows(), "put NOT NULL or a check on"),
        ", which the job's new rows may break");
  }

  /** An upsert must not make a duplicate key. */
  private Optional<String> uniqueKey(Change change) {
    return when(
        !ours.uniqueKey().isEmpty() && change.addsRows() && !change.keysDisjoint(),
        "added rows whose keys may be among those that the job inserts");
  }

  /** A retyped column gets a new field, which new fragments and indexes would know nothing of. */
  private Optional<String> columnsRetyped(Difference difference) {
    return first(
        ours.columnsRetyped(),
        name ->
            when(
                    !difference.added().isEmpty() || difference.rewritten().containsKey(name),
                    "wrote values of")
                .or(() -> when(difference.indexed().contains(name), "indexed")),
        ", whose type the job changes");
  }

  private static Optional<String> reshaped(Difference difference, String name) {
    return Optional.ofNullable(difference.reshaped().get(name))
        .map(how -> how.name().toLowerCase(Locale.ROOT));
  }

  /**
   * The conflict over the first column, by name, that breaks a rule.
   *
   * @param rule gives the verb for what was done to such a column
   */
  private static Optional<String> first(
      Collection<String> names, Function<String, Optional<String>> rule, String ending) {
    for (String name : new TreeSet<>(names)) {
      Optional<String> verb = rule.apply(name);
      if (verb.isPresent()) {
        return Optional.of(verb.get() + " the column " + Errors.quote(name) + ending);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> when(boolean broken, String reason) {
    return broken ? Optional.of(reason) : Optional.empty();
  }
}
