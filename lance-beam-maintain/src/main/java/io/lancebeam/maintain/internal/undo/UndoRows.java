package io.lancebeam.maintain.internal.undo;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.Versions;
import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.evolve.internal.merge.RevertRows;
import io.lancebeam.evolve.internal.merge.SourceJob;
import io.lancebeam.io.internal.changes.Diff;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * Takes back a version that inserted, deleted or moved rows, by a merge of its changes in reverse.
 *
 * @param key none for that which the version's commit recorded
 */
public record UndoRows(long version, List<String> key) implements Serializable {
  /** Plans the undo of any version. One that only changed columns gets its old files back. */
  public JobResult expand(JobInput input, JobOptions options) {
    Optional<TableRef> table =
        options.table().find().filter(any -> input.rows().isEmpty() && version > 1);
    if (table.filter(this::changedRows).isEmpty()) {
      return DeferredJob.expand(input, "undo", options, new UndoVersion(version));
    }
    return Job.expand(input, "undo", options, job -> expand(job, options));
  }

  private boolean changedRows(TableRef table) {
    try (OpenTable before = OpenTable.at(table, version - 1).orElse(null);
        OpenTable after = OpenTable.at(table, version).orElse(null)) {
      return before != null
          && after != null
          && !UndoVersion.deletions(before.state()).equals(UndoVersion.deletions(after.state()));
    }
  }

  private JobResult expand(Job job, JobOptions options) {
    TableState now = job.table();
    TableRef table = now.table();
    TableState before = OpenTable.shared(TableName.version(table, version - 1)).state();
    TableState made = OpenTable.shared(TableName.version(table, version)).state();
    Transactions.Transaction transaction = Transactions.read(table, version);
    Optional<CommitProperties> ours = CommitProperties.of(transaction);
    String action = "Cannot undo version " + version + " of " + table;
    Errors.require(
        !Versions.leavesDataAlone(transaction.operation()),
        "%s: it changed no row (%s).",
        action,
        Versions.describe(made.snapshot(), transaction.operation()));
    Errors.require(
        made.types().entrySet().containsAll(before.types().entrySet())
            && now.types().entrySet().containsAll(made.types().entrySet()),
        "%s: it changed rows, and it or a later version has dropped, renamed or retyped a column. Restore version %s instead.",
        action,
        version - 1);
    List<String> matched =
        !key.isEmpty()
            ? key
            : ours.stream()
                .flatMap(commit -> Streams.stream(Reports.parse(commit.report()).path(Reports.KEY)))
                .map(JsonNode::asText)
                .toList();
    Errors.require(
        !matched.isEmpty(),
        "%s: it added, deleted or moved rows, and its commit does not tell their key. Name the key, or restore version %s.",
        action,
        version - 1);
    return SourceJob.on(options.table())
        .withMatching(matching -> matching.on(matched.toArray(String[]::new)))
        .expand(
            job,
            Diff.of(before.snapshot(), made, null, matched).asPairs("version " + version),
            new RevertRows(version, ours.map(CommitProperties::operationId).orElse(null)));
  }
}
