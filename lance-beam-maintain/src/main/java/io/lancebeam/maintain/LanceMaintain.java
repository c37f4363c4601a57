package io.lancebeam.maintain;

import io.lancebeam.core.Errors;
import io.lancebeam.core.index.DropIndex;
import io.lancebeam.core.index.RefreshIndexes;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.lance.Refs;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.write.NewFragments;
import io.lancebeam.io.LanceTable;
import io.lancebeam.maintain.internal.compact.Compact;
import io.lancebeam.maintain.internal.export.ExportRows;
import io.lancebeam.maintain.internal.promote.PromoteColumns;
import io.lancebeam.maintain.internal.undo.RestoreVersion;
import io.lancebeam.maintain.internal.undo.UndoRows;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * Looks after a Lance table: its indexes, its fragments and its versions.
 *
 * <pre>{@code
 * WriteResult embedded = p.apply(LanceEvolve.computeColumns(items, embed).withInputs("text"));
 * embedded.getReport().apply(LanceMaintain.createIndex(items, "vec", IndexType.IVF_PQ)).runAndWait();
 * LanceMaintain.cleanup(items, Duration.ofDays(7)).run();
 * }</pre>
 *
 * <p>Each transform is planned when it runs, on the newest version by then. Applied to the
 * pipeline, it starts at once, and whatever can be known fails when the pipeline is built. Applied
 * to a bounded {@code PCollection}, such as another job's report, it waits until that is complete.
 * It commits once or not at all, and keeps what other writers commit meanwhile, or else fails with
 * a {@link io.lancebeam.io.ConflictException}.
 */
public final class LanceMaintain {
  private LanceMaintain() {}

  /** Builds an index of a column, or of a field of a struct, named by its path. */
  public static BuildIndex createIndex(LanceTable table, String column, IndexType type) {
    return new BuildIndex(options(table), column, type);
  }

  /**
   * Makes every index cover every row, with its own parameters. It rebuilds only the segments that
   * are stale.
   */
  public static TableJob refreshIndexes(LanceTable table) {
    return new TableJob(options(table), RefreshIndexes.OPERATION, new RefreshIndexes());
  }

  /** Removes an index. Earlier versions keep it. */
  public static TableJob dropIndex(LanceTable table, String name) {
    return new TableJob(options(table).withParameters(name), "drop-index", new DropIndex(name));
  }

  /** Compacts into fragments of at most 1,048,576 rows. */
  public static TableJob compact(LanceTable table) {
    return compact(table, NewFragments.DEFAULT_ROWS);
  }

  /**
   * Joins fragments of fewer than so many rows, and rewrites those with many deleted rows, dropped
   * columns or column files. Rows get new addresses. A refresh of all indexes follows, unless that
   * is declined.
   */
  public static TableJob compact(LanceTable table, int targetRows) {
    Errors.require(
        targetRows >= 1,
        "The target rows of a fragment must be 1 or more, but are %s.",
        targetRows);
    return new TableJob(options(table).withIndexRefresh(true), "compact", new Compact(targetRows));
  }

  /** Makes a new version with the rows, columns, indexes and properties of an earlier one. */
  public static TableJob restore(LanceTable table, long version) {
    return new TableJob(about(version, options(table)), "restore", new RestoreVersion(version));
  }

  /**
   * Takes back what one version did, and keeps all that came later. If a later version changed the
   * same values, it is a conflict. A version that only changed columns gets its old files back. One
   * that inserted, deleted or moved rows has its changes merged in reverse.
   *
   * @param key the columns that tell those rows apart; by default the key of the job that made the
   *     version
   */
  public static TableJob undo(LanceTable table, long version, String... key) {
    return new TableJob(
        about(version, JobOptions.of(table.name())),
        "undo",
        new UndoRows(version, List.of(key))::expand);
  }

  /**
   * Brings columns from a branch to the table in one commit, with their fingerprints, however the
   * table's rows have moved since.
   */
  public static Promote promote(LanceTable table, String branch, String... columns) {
    return new Promote(
        JobOptions.of(table.name()),
        new PromoteColumns(
            branch,
            Column.checkNames(Arrays.asList(columns), "the columns to promote"),
            List.of()));
  }

  /** Writes the table, or its version or tag, as files into a folder that is new or empty. */
  public static Export export(LanceTable table, String folder) {
    return new Export(
        JobOptions.reading(table.name()).withIndexRefresh(false),
        new ExportRows(Storage.normalize(folder), ExportRows.Format.PARQUET, List.of(), null));
  }

  /** Reads now what the table, or its version or tag, holds. It opens every data file. */
  public static TableDescription describe(LanceTable table) {
    return new TableDescription(PipelineContext.standalone().read(table.name()));
  }

  /** Prepares to remove the versions that were replaced more than so long ago. */
  public static Cleanup cleanup(LanceTable table, Duration olderThan) {
    return new Cleanup(options(table).table(), olderThan);
  }

  /** Erases every deleted row, dropped column and replaced value, and with them all history. */
  public static Purge purge(LanceTable table) {
    return new Purge(options(table));
  }

  /** The table's tags. A new one names the table's version or tag, or else its newest. */
  public static VersionNames tags(LanceTable table) {
    return new VersionNames(table.name(), Refs.TAG, false);
  }

  /** The table's branches. A new one starts from the table's version or tag, or else its newest. */
  public static VersionNames branches(LanceTable table) {
    return new VersionNames(table.name(), Refs.BRANCH, false);
  }

  private static JobOptions options(LanceTable table) {
    return JobOptions.of(table.name()).withIndexRefresh(false);
  }

  /** The options of a job that a version's number tells from others of its kind. */
  private static JobOptions about(long version, JobOptions options) {
    Errors.require(version >= 1, "A version must be 1 or more, but is %s.", version);
    return options.withParameters(Long.toString(version));
  }
}
