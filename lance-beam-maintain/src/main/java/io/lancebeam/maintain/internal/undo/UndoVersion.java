package io.lancebeam.maintain.internal.undo;

import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.commit.Versions;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.ColumnChange;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Takes back what one version did to columns, and keeps all that came later. */
record UndoVersion(long version) implements Maintenance {

  @Override
  public Work<?> plan(JobContext job) {
    TableRef table = job.table();
    Snapshot made = TableName.version(table, version);
    String action = "undo version " + version + " of " + table;
    Errors.require(version > 1, "Cannot %s: it made the table.", action);
    OldVersion before;
    try (OpenTable found =
        OpenTable.at(table, version - 1)
            .orElseThrow(
                () ->
                    Errors.invalid(
                        "Cannot %s: the version before it is gone, as after a cleanup.", action))) {
      before = new OldVersion(found.snapshot());
    }
    checkOnlyColumnsChange(before.state(), OpenTable.shared(made).state(), action);
    RevertColumns revert = new RevertColumns(before, made);
    Errors.require(
        !revert.changes().isEmpty(),
        "Cannot %s: it changed no column (%s).",
        action,
        Versions.describe(made, Transactions.read(table, version).operation()));
    before.checkFiles(revert.files(), action);
    String advice =
        "Cannot %s; nothing was changed. %s To take back all that followed too, restore version %d.";
    Versions.firstConflict(made, revert.footprint())
        .ifPresent(
            later -> {
              throw Errors.conflict(
                  later.version(),
                  later.operation(),
                  advice.formatted(
                      action, "Since then, " + later.description() + ".", version - 1));
            });
    revert
        .validate(job.state())
        .ifPresent(
            reason -> {
              throw Errors.conflict(
                  job.pin().version(),
                  Transactions.UNKNOWN,
                  advice.formatted(action, reason, version - 1));
            });
    List<String> columns =
        revert.changes().stream().flatMap(ColumnChange::names).distinct().toList();
    return Work.committing(
        "%s go back to version %d".formatted(Errors.quote(columns), version - 1),
        any -> new RevertColumns(before, made));
  }

  private void checkOnlyColumnsChange(TableState before, TableState after, String action) {
    Errors.require(
        deletions(before).equals(deletions(after)),
        "Cannot %s: it added, deleted or moved rows, so its undo cannot wait for another job. Run it in a pipeline of its own, or restore version %s.",
        action,
        version - 1);
    Errors.require(
        before.schemaMetadata().equals(after.schemaMetadata())
            && ColumnChange.between(before, after).stream().noneMatch(UndoVersion::allowsNewNulls),
        "Cannot %s: it changed a constraint or the schema's metadata, which later rows may rely on. Change that back with alter, or restore version %s.",
        action,
        version - 1);
  }

  private static boolean allowsNewNulls(ColumnChange change) {
    TableColumn old = change.before();
    TableColumn now = change.after();
    return old != null && now != null && !old.column().nullable() && now.column().nullable();
  }

  static Map<Integer, String> deletions(TableState table) {
    return table.fragments().values().stream()
        .collect(Collectors.toMap(FragmentState::id, FragmentState::deletions));
  }
}
