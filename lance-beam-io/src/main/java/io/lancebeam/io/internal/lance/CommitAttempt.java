package io.lancebeam.io.internal.lance;

import io.lancebeam.io.internal.FaultInjection;
import io.lancebeam.io.internal.lance.workaround.Manifests;
import io.lancebeam.io.internal.table.Snapshot;
import io.lancebeam.io.internal.table.TableRef;
import java.io.FileNotFoundException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.OptionalLong;
import org.lance.CommitBuilder;
import org.lance.Dataset;
import org.lance.ReadOptions;
import org.lance.Transaction;

/** One attempt to publish an operation as the version after a given one. */
public final class CommitAttempt {
  /**
   * At read version 0, Lance overwrites a table that has appeared meanwhile. At a version that
   * cannot exist it fails instead, while it ignores the number if there is still no table.
   */
  private static final long NO_VERSION = 0xffffffffL;

  private final Snapshot base;
  private final TableRef table;
  private final LanceOperation operation;
  private final CommitHandler handler;

  public CommitAttempt(Snapshot base, LanceOperation operation) {
    this.base = base;
    this.table = base.table();
    this.operation = operation;
    this.handler = CommitHandler.after(base);
  }

  /**
   * Commits on top of the base, or makes the table if that is absent.
   *
   * @return the new version, or nothing if the table is no longer at the base. That may be the work
   *     of this very attempt, if a request was sent twice.
   * @throws InvalidInput if the commit was refused
   * @throws StorageFailure if its outcome is unknown
   */
  public OptionalLong run(Map<String, String> properties) {
    try (Transaction transaction =
        new Transaction.Builder()
            .readVersion(base.exists() ? base.version() : NO_VERSION)
            .transactionProperties(properties)
            .operation(operation.operation)
            .build()) {
      FaultInjection.BEFORE_COMMIT.reached();
      try {
        return OptionalLong.of(execute(transaction));
      } catch (Exception e) { // Lance throws IOException without declaring it.
        // Lance has many errors for an operation that does not fit a newer version.
        if (handler.lostRace() || !OpenTable.newest(table).equals(base)) {
          return OptionalLong.empty();
        }
        throw table.storage().failure("commit to", table.uri(), e);
      }
    }
  }

  private long execute(Transaction transaction) throws FileNotFoundException {
    if (operation.reusedNames.isEmpty()) {
      return execute(new CommitBuilder(table.folder(), Native.allocator()), transaction);
    }
    try (Dataset masked = maskedBase()) {
      return execute(new CommitBuilder(masked), transaction);
    }
  }

  private long execute(CommitBuilder commit, Transaction transaction) {
    operation.layout.ifPresent(
        layout ->
            commit
                .storageFormat("v" + layout.format().version().replace('.', '_'))
                .useStableRowIds(layout.stableRowIds()));
    try (Dataset committed =
        handler
            .configure(commit)
            .writeParams(table.storage().current())
            .maxRetries(1)
            .execute(transaction)) {
      return committed.version();
    }
  }

  /**
   * Lance's Java library refuses a new schema in which a name has another type than before. So it
   * gets a handle on the base whose fields have other names; the commit replaces them all anyway.
   */
  private Dataset maskedBase() throws FileNotFoundException {
    byte[] manifest =
        Manifests.withFieldNamesHidden(base)
            .orElseThrow(() -> new FileNotFoundException(base + " was not found"));
    ReadOptions options =
        new ReadOptions.Builder()
            .setStorageOptions(table.storage().current())
            .setSerializedManifest(ByteBuffer.allocateDirect(manifest.length).put(manifest).flip())
            .build();
    return handler
        .locate(Dataset.open())
        .allocator(Native.allocator())
        .readOptions(options)
        .build();
  }
}
