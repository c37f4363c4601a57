package io.lancebeam.core.commit;

import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Reads the changes after a pinned snapshot, each once, however many attempts need them. */
final class History {

  private final Snapshot pin;
  private final BiFunction<Change, TableState, Change> inspector;
  private final List<Change> changes = new ArrayList<>();

  /** The version that the next change is compared with, unless a cleanup has removed it. */
  private Optional<TableState> previous = Optional.empty();

  /** The inspector adds to a change what only the rows of its version can tell. */
  History(Snapshot pin, BiFunction<Change, TableState, Change> inspector) {
    this.pin = pin;
    this.inspector = inspector;
  }

  /** The changes read so far, oldest first. */
  List<Change> changes() {
    return changes;
  }

  /** Reads up to the table's newest version, and returns that. */
  TableState refresh() {
    int known = changes.size();
    TableState latest = read();
    // A long read leaves a busy table ahead again, and a commit on a stale version is lost.
    return changes.size() - known > 1 ? read() : latest;
  }

  private TableState read() {
    try (OpenTable latest = OpenTable.latest(pin.table()).orElse(null)) {
      if (latest == null) {
        return TableState.absent(pin.table());
      }
      if (changes.isEmpty()) {
        previous =
            pin.exists()
                ? latest.stateAt(pin.version())
                : Optional.of(TableState.absent(pin.table()));
      }
      for (long version = pin.version() + changes.size() + 1;
          version <= latest.snapshot().version();
          version++) {
        Optional<TableState> after = latest.stateAt(version);
        changes.add(change(version, after));
        previous = after;
      }
      return latest.state();
    }
  }

  private Change change(long version, Optional<TableState> after) {
    Transactions.Transaction transaction = Transactions.read(pin.table(), version);
    Optional<CommitProperties> properties = CommitProperties.of(transaction);
    if (previous.isEmpty() || after.isEmpty()) {
      return new Change(version, Transactions.UNKNOWN, properties, Difference.NONE, false);
    }
    Difference difference = Difference.between(previous.get(), after.get());
    return inspector.apply(
        new Change(version, transaction.operation(), properties, difference, false), after.get());
  }
}
