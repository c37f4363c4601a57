package io.lancebeam.core.index;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Failure;
import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.RefreshMode;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The refresh of indexes that follows a job, in a version of its own.
 *
 * @param committed the job's report
 */
public record RefreshAfterJob(RefreshMode mode, TableRef table, String committed)
    implements Maintenance {
  /** The job with its refresh, where one may be needed. */
  public static JobResult addTo(JobResult first) {
    RefreshMode mode = first.refresh();
    TableRef table = first.job().table();
    return mayBeNeeded(mode, first.job())
        ? DeferredJob.after(
            first,
            "RefreshIndexes",
            contextAfter(first.job()),
            report -> new RefreshAfterJob(mode, table, report))
        : first;
  }

  /** Refreshes on this thread, where that may be needed, and returns the job's full report. */
  public static String runInProcess(RefreshMode mode, JobContext job, String committed) {
    return !mayBeNeeded(mode, job)
        ? committed
        : DeferredJob.runInProcess(
            contextAfter(job), new RefreshAfterJob(mode, job.table(), committed));
  }

  private static boolean mayBeNeeded(RefreshMode mode, JobContext job) {
    if (mode == RefreshMode.NEVER || job.isDryRun()) {
      return false;
    }
    // A job that is planned when it runs has no pin yet.
    return mode == RefreshMode.ALL
        || (job.pin().exists()
            ? job.state().indexes().stream()
                .anyMatch(index -> index.isVector() || isEmptiedByRewrite(job.state(), index))
            : !job.operation().matches("create|overwrite"));
  }

  /** With stable row ids, a rewrite of one fragment empties the whole segment of a search index. */
  private static boolean isEmptiedByRewrite(TableState table, TableState.Index index) {
    return table.stableRowIds() && index.isForSearch();
  }

  private static JobContext contextAfter(JobContext first) {
    // Only an id of the user's is looked for again.
    return first.next(
        RefreshIndexes.OPERATION, first.id().isUsers() ? first.operationId() + "/indexes" : null);
  }

  @Override
  public String outcome(JobContext context) {
    try {
      String report = Reports.outcome(context);
      // A report that was found in the history is the refresh's own.
      return Reports.parse(report).path("operation").asText().equals(RefreshIndexes.OPERATION)
          ? report(report)
          : report;
    } catch (IllegalStateException noOutcome) {
      if (plan(DeferredJob.pin(context, this)).builds().isEmpty()) {
        return committed;
      }
      throw explain(
          new IllegalStateException("It has not ended, or the runner failed it.", noOutcome));
    } catch (RuntimeException e) {
      throw explain(e);
    }
  }

  @Override
  public IndexWork plan(JobContext job) {
    JsonNode report = Reports.parse(committed);
    TableState newest = job.state();
    if (!report.path("committed").asBoolean()) {
      return new IndexWork(List.of(), List.of());
    } else if (mode == RefreshMode.ALL) {
      return RefreshIndexes.plan(
          newest, newest.indexNames(), lostSince(newest, report.path("versionBefore").asLong()));
    }
    Set<String> affected =
        Streams.stream(report.path("indexesLosingCoverage"))
            .map(JsonNode::asText)
            .collect(Collectors.toSet());
    return RefreshIndexes.plan(
        newest,
        TableState.Index.names(
            newest.indexes().stream()
                .filter(
                    index ->
                        affected.contains(index.name())
                            && (isEmptiedByRewrite(newest, index)
                                || (index.isVector()
                                    && newest.coverageOf(index.name()).isEmpty())))),
        List.of());
  }

  /** The indexes that an overwrite has removed. */
  private List<IndexDefinition> lostSince(TableState newest, long version) {
    TableState then = OpenTable.stateOf(table, version).orElseGet(() -> TableState.absent(table));
    return then.indexNames().stream()
        .filter(name -> newest.segmentsOf(name).isEmpty())
        .flatMap(name -> Indexes.definition(then, name).stream())
        .toList();
  }

  @Override
  public String report(String own) {
    JsonNode refresh = Reports.parse(own);
    return refresh.path("committed").asBoolean() || !refresh.path("notes").isEmpty()
        ? Reports.parse(committed).set("indexRefresh", refresh).toString()
        : committed;
  }

  @Override
  public RuntimeException explain(RuntimeException error) {
    if (Failure.of(error)
        .filter(failure -> failure.reason() == Failure.Reason.INDEX_REFRESH)
        .isPresent()) {
      return error;
    }
    long version = Reports.parse(committed).path("versionAfter").asLong();
    RuntimeException explained =
        Errors.indexRefresh(
            version,
            "The job's data is committed, as version %d of %s, but its indexes were not refreshed, so a search may be slow. To finish, run: lance-beam index --table=%s%s --refresh%nThe refresh failed with: %s"
                .formatted(
                    version,
                    table,
                    forShell(table.uri()),
                    table.branch().isEmpty() ? "" : " --branch=" + table.branch(),
                    Failure.of(error)
                        .map(Failure::message)
                        .orElse(table.storage().redact(String.valueOf(error.getMessage())))));
    explained.initCause(error);
    return explained;
  }

  private static String forShell(String word) {
    return word.matches("[\\w./:@%+=-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
