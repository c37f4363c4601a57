package io.lancebeam.core.commit;

import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Answers questions about a table's past versions. */
public final class Versions {

  /**
   * A version that work on an earlier one conflicts with.
   *
   * @param operation Lance's name for it
   * @param description a clause that starts with "version"
   */
  public record Obstacle(long version, String operation, String description) {
    Obstacle(Decision.Conflict conflict) {
      this(conflict.inTheWay().version(), conflict.inTheWay().operation(), conflict.describe());
    }
  }

  private Versions() {}

  /** The first version after a snapshot that conflicts with a footprint. */
  public static Optional<Obstacle> firstConflict(Snapshot after, Footprint footprint) {
    History history = new History(after, (change, state) -> change);
    history.refresh();
    return Decision.firstConflict(history.changes(), footprint).map(Obstacle::new);
  }

  /**
   * Lance's names for the operations after one version and up to another, read as they are needed.
   */
  public static Stream<String> operations(TableRef table, long after, long last) {
    return LongStream.rangeClosed(after + 1, last)
        .mapToObj(version -> Transactions.read(table, version).operation());
  }

  /** Whether an operation is known to change no value, and to add and delete no row. */
  public static boolean leavesDataAlone(String operation) {
    return Rules.LEAVE_DATA_ALONE.contains(operation);
  }

  /** What a version did, in the words of the commands, given Lance's name for its operation. */
  public static String describe(Snapshot version, String operation) {
    return switch (operation) {
      case "Append" -> "append";
      case "Delete" -> "delete";
      case "Overwrite" -> version.version() == 1 ? "create" : "overwrite";
      case "CreateIndex" -> "index";
      case "Rewrite" -> "compact";
      case "Restore" -> "restore";
      case "ReserveFragments" -> "reserve";
      case "UpdateConfig" -> "set-properties";
      case "Clone" -> "branch";
      case "DataReplacement" -> "update-columns";
      case "Update" -> changesOf(version).orElse("merge");
      case "Merge", "Project" -> changesOf(version).orElse("alter");
      default -> "unknown";
    };
  }

  /** How a version differs from the one before, if both are still there and they differ. */
  private static Optional<String> changesOf(Snapshot version) {
    Optional<TableState> after = OpenTable.stateOf(version.table(), version.version());
    return OpenTable.stateOf(version.table(), version.version() - 1)
        .flatMap(before -> after.map(now -> describe(Difference.between(before, now))))
        .filter(changes -> !changes.isEmpty());
  }

  private static String describe(Difference difference) {
    if (!difference.added().isEmpty()) {
      return difference.shrunk().isEmpty() && difference.rewritten().isEmpty() ? "append" : "merge";
    }
    StringJoiner words = new StringJoiner(", ");
    new TreeSet<>(difference.reshaped().values()).forEach(how -> words.add(how.command));
    if (!difference.rewritten().isEmpty()) {
      words.add("update-columns");
    }
    if (!difference.shrunk().isEmpty()) {
      words.add("delete");
    }
    return words.toString();
  }
}
