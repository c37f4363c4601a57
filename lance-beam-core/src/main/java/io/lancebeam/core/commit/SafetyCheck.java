package io.lancebeam.core.commit;

import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Checks a commit for what no swap prevents. Whoever finds a commit in the history checks it too,
 * and so fails as its finalizer did, or would have if it had lived.
 *
 * @param checked the version that the job had validated
 * @param files the new data files that the commit names
 */
public record SafetyCheck(Snapshot checked, Committed commit, List<NewFile> files) {
  /** Returns a commit that was found in a table's history, unless it is unsafe. */
  public static Committed ofFound(TableRef table, Committed commit) {
    CommitProperties properties = commit.properties();
    Optional<TableState> checked = OpenTable.stateOf(table, properties.checkedVersion());
    Optional<TableState> after = OpenTable.stateOf(table, commit.version());
    if (checked.isEmpty() || after.isEmpty()) {
      // A cleanup has left nothing to compare with.
      return commit;
    }
    Snapshot snapshot = checked.get().snapshot();
    if (!properties.checkedTime().isEmpty()
        && !properties.checkedTime().equals(snapshot.timestamp().toString())) {
      throw CommitErrors.replaced(table, commit);
    }
    Predicate<String> isNew = Predicate.not(checked.get().dataFiles()::contains);
    return new SafetyCheck(snapshot, commit, DataFiles.own(after.get().snapshot(), isNew)).run();
  }

  Committed run() {
    TableRef table = checked.table();
    if (checked.exists() && OpenTable.wasReplaced(checked)) {
      throw CommitErrors.replaced(table, commit);
    }
    if (!DataFiles.missing(table, files).isEmpty()) {
      throw CommitErrors.unsafe(table, commit, "the job's files were removed");
    }
    return commit;
  }
}
