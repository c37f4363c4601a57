package io.lancebeam.core.lance;

import com.google.common.primitives.Bytes;
import io.lancebeam.core.FaultInjection;
import io.lancebeam.core.lance.workaround.ManifestFields;
import io.lancebeam.core.lance.workaround.StagedManifest;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.util.Map;
import org.lance.CommitBuilder;
import org.lance.Dataset;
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
  private final CompareAndSwap swap;

  /** The metadata is set in the new version's table metadata. */
  public CommitAttempt(Snapshot base, LanceOperation operation, Map<String, String> metadata) {
    this.base = base;
    this.table = base.table();
    this.operation = operation;
    operation.metadata.putAll(metadata);
    this.swap =
        new CompareAndSwap(
            new StagedManifest(
                base,
                operation.origin(base),
                operation.coverage,
                operation.metadata,
                operation.addedFields.length > 0));
  }

  /**
   * Commits on top of the base, or makes the table if that is absent.
   *
   * @return false if the table is no longer at the base. That may still be the work of this very
   *     attempt, if a request was sent twice.
   * @throws InvalidInput if the commit was refused
   * @throws StorageFailure if its outcome is unknown
   */
  public boolean run(Map<String, String> properties) {
    try (Transaction transaction =
        new Transaction.Builder()
            .readVersion(base.exists() ? base.version() : NO_VERSION)
            .transactionProperties(properties)
            .operation(operation.operation)
            .build()) {
      FaultInjection.BEFORE_COMMIT.reached();
      try {
        execute(transaction);
      } catch (Exception e) { // Lance throws IOException without declaring it.
        // Lance has many errors for an operation that does not fit a newer version.
        if (swap.outcome().isEmpty() && OpenTable.newest(table).equals(base)) {
          throw table.storage().failure("commit to", table.uri(), e);
        }
      }
      return swap.outcome().orElse(false);
    }
  }

  /**
   * Lance's Java library refuses a new schema in which a name has another type than before. So the
   * base's fields then get other names; the commit replaces them all anyway.
   */
  private void execute(Transaction transaction) {
    if (!base.exists()) {
      execute(new CommitBuilder(table.folder(), Native.allocator()), transaction);
      return;
    }
    // The handle below is made from memory, so Lance would not see that the table is gone.
    if (swap.locate(base.version()).isEmpty()) {
      return;
    }
    byte[] manifest =
        Bytes.concat(ManifestFields.forCommit(base, operation.reusesNames), operation.addedFields);
    try (Dataset handle = OpenTable.onManifest(table, swap.locate(Dataset.open()), manifest)) {
      execute(new CommitBuilder(handle), transaction);
    }
  }

  private void execute(CommitBuilder commit, Transaction transaction) {
    if (operation.layout != null) {
      commit.storageFormat("v" + operation.layout.format().version().replace('.', '_'));
      commit.useStableRowIds(operation.layout.stableRowIds());
    }
    swap.configure(commit)
        .writeParams(table.storage().current())
        // The cleanup of Lance 7 would delete files for versions that it does not understand.
        .skipAutoCleanup(true)
        .maxRetries(1)
        .execute(transaction)
        .close();
  }
}
