package io.lancebeam.core.lance.workaround;

import io.lancebeam.core.Parallel;
import io.lancebeam.core.lance.workaround.Protos.MapEntry;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads which operation made a version, and its commit properties, straight from the table's files.
 * Lance's own {@code readTransaction} aborts the JVM on operations that its Java library does not
 * know, such as the one that starts a branch.
 */
public final class Transactions {
  /** The name for an operation that is unknown, or whose record cannot be read. */
  public static final String UNKNOWN = "Unknown";

  // Field numbers from Lance's transaction.proto.
  private static final int PROPERTIES = 4;
  private static final int FIRST_OPERATION = 100;
  private static final int RESTORE = 106;
  private static final List<String> OPERATIONS =
      List.of(
          "Append",
          "Delete",
          "Overwrite",
          "CreateIndex",
          "Rewrite",
          "Merge",
          "Restore",
          "ReserveFragments",
          "Update",
          "Project",
          "UpdateConfig",
          "DataReplacement",
          "UpdateMemWalState",
          "Clone",
          "UpdateBases");

  /**
   * The record of one commit.
   *
   * @param restored the version that it restored, or 0
   */
  public record Transaction(String operation, Map<String, String> properties, long restored) {}

  /** A version with the record behind it. */
  public record Entry(Snapshot snapshot, Transaction transaction) {}

  private static final Transaction UNREADABLE = new Transaction(UNKNOWN, Map.of(), 0);

  private Transactions() {}

  /** The record behind a version; its operation is {@link #UNKNOWN} if it is gone or damaged. */
  public static Transaction read(TableRef table, long version) {
    return entry(table, version).map(Entry::transaction).orElse(UNREADABLE);
  }

  /**
   * The retained versions from one to another, oldest first. It takes a listing, and a request for
   * each.
   */
  public static List<Entry> history(TableRef table, long first, long last) {
    List<Long> versions =
        Manifests.list(table).keySet().stream()
            .filter(version -> first <= version && version <= last)
            .toList();
    return Parallel.map(versions, version -> entry(table, version)).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  private static Optional<Entry> entry(TableRef table, long version) {
    try {
      return Manifests.read(table, version)
          .map(
              manifest ->
                  new Entry(
                      new Snapshot(table, version, Manifests.timestamp(manifest)),
                      of(table, manifest)));
    } catch (IndexOutOfBoundsException damaged) {
      return Optional.empty();
    }
  }

  private static Transaction of(TableRef table, ProtoMessage manifest) {
    try {
      return locate(table, manifest).map(Transactions::parse).orElse(UNREADABLE);
    } catch (IndexOutOfBoundsException damaged) {
      return UNREADABLE;
    }
  }

  private static Optional<ProtoMessage> locate(TableRef table, ProtoMessage manifest) {
    Optional<ProtoMessage.Field> inline =
        manifest
            .field(Table.NEW_TRANSACTION_SECTION)
            .or(() -> manifest.field(Table.TRANSACTION_SECTION));
    if (inline.isPresent()) {
      return Optional.of(manifest.section(inline.get().varint()));
    }
    String name = manifest.text(Table.TRANSACTION_FILE);
    if (name.isEmpty() || name.indexOf(0) >= 0) {
      return Optional.empty();
    }
    return table
        .storage()
        .readIfExists(table.folder() + "/_transactions/" + name)
        .map(ProtoMessage::of);
  }

  private static Transaction parse(ProtoMessage transaction) {
    String operation = UNKNOWN;
    Map<String, String> properties = new HashMap<>();
    for (ProtoMessage.Field field : transaction.fields()) {
      int known = field.number() - FIRST_OPERATION;
      if (known >= 0 && known < OPERATIONS.size()) {
        operation = OPERATIONS.get(known);
      } else if (field.number() == PROPERTIES) {
        properties.put(field.content().text(MapEntry.KEY), field.content().text(MapEntry.VALUE));
      }
    }
    return new Transaction(operation, properties, transaction.message(RESTORE).number(1));
  }
}
