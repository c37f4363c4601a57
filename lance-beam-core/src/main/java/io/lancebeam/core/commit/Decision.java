package io.lancebeam.core.commit;

import java.util.List;
import java.util.Optional;

/** What to do with an operation, given every change since its pin. It does no I/O. */
sealed interface Decision {
  /** Commit on the newest version. */
  record Rebase(long rowsAppended) implements Decision {}

  /** The operation's commit is in the history. */
  record Done(Committed commit) implements Decision {}

  record Conflict(Change inTheWay, String reason) implements Decision {
    String describe() {
      return "version %d (%s) %s".formatted(inTheWay.version(), inTheWay.operation(), reason);
    }
  }

  static Decision of(String operationId, Footprint footprint, List<Change> sincePin) {
    // Our own commit comes first, or a retry would conflict with it.
    return sincePin.stream()
        .flatMap(change -> change.asCommitOf(operationId).stream())
        .findFirst()
        .<Decision>map(Done::new)
        .or(() -> firstConflict(sincePin, footprint))
        .orElseGet(() -> new Rebase(rowsAppended(sincePin)));
  }

  static Optional<Conflict> firstConflict(List<Change> changes, Footprint footprint) {
    Rules rules = new Rules(footprint);
    return changes.stream()
        .flatMap(
            change ->
                rules.conflictWith(change).map(reason -> new Conflict(change, reason)).stream())
        .findFirst();
  }

  /** The rows of new fragments, other than those that came out of old ones. */
  private static long rowsAppended(List<Change> changes) {
    return changes.stream()
        .map(Change::difference)
        .filter(difference -> difference.shrunk().isEmpty())
        .flatMap(difference -> difference.added().values().stream())
        .mapToLong(rows -> rows)
        .sum();
  }
}
