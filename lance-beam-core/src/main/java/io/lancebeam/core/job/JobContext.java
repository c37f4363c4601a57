package io.lancebeam.core.job;

import io.lancebeam.core.commit.JobId;
import io.lancebeam.core.lance.DataFileWriter;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.DeletionFiles;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.report.Outcomes;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What every stage of a job knows about it.
 *
 * @param run unique to this run, even where the user gave the operation id
 * @param memoryBudget the bytes that each worker thread may hold
 * @param parameters what tells the job from another of its kind under the same operation id
 * @param now the value of {@code now()} in all the job's SQL
 * @param added the columns that it treats as the table's, and adds in its commit
 */
public record JobContext(
    Snapshot pin,
    String operation,
    String operationId,
    String run,
    Execution execution,
    Outcomes outcomes,
    long memoryBudget,
    String parameters,
    Instant now,
    List<TableColumn> added)
    implements Serializable {
  /** A folder that all workers reach, and that the finalizer deletes. */
  public record Staging(String folder, Storage storage) {}

  /** A job that starts at present, and has no parameters. */
  public JobContext(
      Snapshot pin,
      String operation,
      String operationId,
      String run,
      Execution execution,
      Outcomes outcomes,
      long memoryBudget) {
    this(
        pin,
        operation,
        operationId,
        run,
        execution,
        outcomes,
        memoryBudget,
        "",
        Instant.now(),
        List.of());
  }

  /** The same job on another version. */
  public JobContext at(Snapshot other) {
    return with(other, added);
  }

  JobContext with(Snapshot version, List<TableColumn> newColumns) {
    return new JobContext(
        version,
        operation,
        operationId,
        run,
        execution,
        outcomes,
        memoryBudget,
        parameters,
        now,
        newColumns);
  }

  /**
   * A job that follows this one on the same table. It has no pin yet.
   *
   * @param id its operation id, or null for a random one
   */
  public JobContext next(String name, @Nullable String id) {
    String nextRun = UUID.randomUUID().toString();
    return new JobContext(
        Snapshot.absent(table()),
        name,
        Objects.requireNonNullElse(id, nextRun),
        nextRun,
        execution,
        outcomes,
        memoryBudget);
  }

  /** The same job for one batch of a stream, which has a time of its own. */
  public JobContext forBatch(Snapshot newest, String id) {
    return new JobContext(newest, operation, id, run, execution, outcomes, memoryBudget);
  }

  /** The operation id as a commit records it. */
  public JobId id() {
    boolean isUsers = !operationId.equals(run) && JobId.batchOf(operationId).isEmpty();
    return JobId.of(operationId, operation, parameters, isUsers);
  }

  public boolean isDryRun() {
    return execution == Execution.DRY_RUN;
  }

  public TableRef table() {
    return pin.table();
  }

  /** The pinned version, from this worker's one handle. */
  public TableState state() {
    return OpenTable.shared(pin).state().adding(added);
  }

  /** Begins a data file of columns that have passed the format's checks. */
  public DataFileWriter newFile(Format format, List<Column> columns) {
    return isDryRun()
        ? DataFileWriter.discarding(table(), format, columns)
        : DataFileWriter.create(table(), format, columns);
  }

  /** Writes a fragment's deletion file, with these rows beside those that the pin has deleted. */
  public Deletion deleteRows(int fragment, RoaringBitmap offsets) {
    return isDryRun()
        ? new Deletion(fragment, "", 0, 0, 0, 0, "", "")
        : DeletionFiles.write(state(), fragment, offsets);
  }

  /** Deletes files that no commit can name. */
  public void discard(TaskResult written) {
    written.files().forEach(file -> DataFiles.delete(table(), file));
    written.deletions().forEach(deletion -> DeletionFiles.delete(table(), deletion));
  }

  public Staging staging() {
    outcomes.cancellation().check();
    return locateStaging();
  }

  void deleteStaging() {
    Staging staging = locateStaging();
    staging.storage().deleteFolderQuietly(staging.folder());
  }

  /** A dry run writes nothing into the table's folder. */
  private Staging locateStaging() {
    return isDryRun()
        ? new Staging(outcomes.folder() + "-" + run, outcomes.storage())
        : new Staging(table().folder() + "/_lance_beam_" + run, table().storage());
  }
}
