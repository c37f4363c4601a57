package io.lancebeam.core.job;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Failure;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.Committed;
import io.lancebeam.core.commit.JobId;
import io.lancebeam.core.commit.OperationIds;
import io.lancebeam.core.commit.SafetyCheck;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Outcomes;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Writes a job's report as JSON, and finds it again. */
public final class Reports {

  /** The field with examples of the keys that matched no row. */
  public static final String UNMATCHED_KEYS = "unmatchedSourceKeys";

  /** The field with the columns on which a job matched rows. */
  public static final String KEY = "key";

  private static final ObjectMapper JSON = new ObjectMapper();

  private Reports() {}

  /** The report of a job that has not committed, and makes no version. */
  public static String draft(JobContext job, Plan plan, TaskResult total) {
    return withUnmatchedKeys(stored(job, plan, total, job.pin().version(), List.of()), total);
  }

  /** Adds the examples of unmatched keys, which only the launcher and the pipeline get. */
  static String withUnmatchedKeys(String report, TaskResult total) {
    ObjectNode json = parse(report);
    if (total.counts().containsKey(Count.ROWS_UNMATCHED_IN_SOURCE)) {
      total.unmatchedKeys().forEach(json.putArray(UNMATCHED_KEYS)::add);
    }
    return json.toString();
  }

  /**
   * The report that goes into a commit. It holds no value of any row, since nothing could erase
   * that.
   *
   * @param indexes those that the commit takes fragments out of
   */
  static String stored(
      JobContext job, Plan plan, TaskResult total, long versionBefore, List<String> indexes) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("table", job.table().uri())
            .put("operation", job.operation())
            .put("operationId", job.operationId())
            .put("committed", false)
            .put("alreadyCommitted", false)
            .put("dryRun", job.isDryRun())
            .put("versionRead", job.pin().version())
            .put("versionBefore", versionBefore)
            .put("versionAfter", versionBefore);
    TaskResult complete =
        total
            .plus(Count.ROWS_INSERTED, 0)
            .plus(Count.ROWS_DELETED, 0)
            .plus(Count.ROWS_MOVED, 0)
            .plus(Count.BYTES_WRITTEN, total.deletions().stream().mapToLong(Deletion::bytes).sum())
            .plus(Count.ROWS_APPENDED_MEANWHILE, 0)
            .plus(Count.FRAGMENTS_REUSED, 0)
            .plus(
                Count.FRAGMENTS_WRITTEN,
                Math.max(0, total.files().size() - total.get(Count.FRAGMENTS_REUSED)))
            .plus(Count.BYTES_WRITTEN, total.files().stream().mapToLong(NewFile::bytes).sum());
    complete.counts().forEach((count, value) -> json.put(count.fieldName(), value));
    json.remove(Count.DUPLICATE_KEYS.fieldName());
    indexes.forEach(json.putArray("indexesLosingCoverage")::add);

    plan.details().forEach((field, texts) -> texts.forEach(json.putArray(field)::add));

    plan.nameOf(Plan.Stage.LOCATE).ifPresent(name -> json.put("join", name));
    // A job that decides nothing has no rows to rewrite.
    plan.nameOf(Plan.Stage.DECIDE)
        .flatMap(any -> plan.nameOf(Plan.Stage.WRITE))
        .ifPresent(name -> json.put("rewrite", name));
    return json.toString();
  }

  /** The report stored in a commit, with the version that the commit got. */
  public static String of(Committed commit) {
    return parse(commit.properties().report())
        .put("committed", true)
        .put("operationId", commit.properties().operationId())
        .put("versionBefore", commit.version() - 1)
        .put("versionAfter", commit.version())
        .toString();
  }

  public static String replayed(String report) {
    return parse(report).put("alreadyCommitted", true).toString();
  }

  /** A report's fields; none if it is damaged. */
  public static ObjectNode parse(String report) {
    try {
      return JSON.readTree(report) instanceof ObjectNode json ? json : JSON.createObjectNode();
    } catch (JsonProcessingException damaged) {
      return JSON.createObjectNode();
    }
  }

  /**
   * The report of the commit under this id that a version descends from. Throws if that is another
   * job's, or unsafe. Once a cleanup has removed its version, the report has no counts.
   */
  private static Optional<String> find(Snapshot version, JobId job) {
    return OperationIds.find(version, job).map(entry -> of(committed(version.table(), job, entry)));
  }

  private static Committed committed(TableRef table, JobId job, OperationIds.Entry entry) {
    long version = entry.version();
    String bare =
        JSON.createObjectNode()
            .put("table", table.uri())
            .put("operation", entry.operation())
            .toString();
    return CommitProperties.of(Transactions.read(table, version))
        .filter(found -> found.operationId().equals(job.id()))
        .map(found -> SafetyCheck.ofFound(table, new Committed(version, found)))
        .orElse(new Committed(version, new CommitProperties(job.id(), version - 1, bare)));
  }

  /**
   * The report of an earlier run under the user's operation id, if there is such an id.
   *
   * @param newest gives the version to search back from
   */
  static Optional<String> replay(JobContext job, Supplier<Snapshot> newest) {
    if (job.operationId().equals(job.run())) {
      return Optional.empty();
    }
    return Optional.of(newest.get())
        .filter(Snapshot::exists)
        .flatMap(version -> find(version, job.id()))
        .map(Reports::replayed);
  }

  /** The report of the commit under this job's operation id, whichever finalizer made it. */
  private static Optional<String> findOwn(JobContext job) {
    return find(
        OpenTable.newest(job.table()), new JobId(job.operationId(), job.operation(), "", false));
  }

  /** The launcher may reach a table that the finalizer could not, and find the commit there. */
  private static Optional<String> afterDoubt(JobContext job, Failure failure) {
    if (failure.reason() != Failure.Reason.COMMIT_UNKNOWN) {
      return Optional.empty();
    }
    try {
      return findOwn(job);
    } catch (InvalidInput | StorageFailure unreachable) {
      return Optional.empty();
    }
  }

  /** How a job ended, as its launcher can tell: its report, or else its error, thrown. */
  public static String outcome(JobContext job) {
    Outcomes outcomes = job.outcomes();
    outcomes.collect(job.run());
    Optional<String> report = outcomes.report(job.run());
    Optional<Failure> failure = outcomes.finalizerFailure(job.run());
    // Of two finalizers, the one that saw the commit to be unsafe knows more.
    if (report.isPresent()
        && failure.filter(found -> found.reason() == Failure.Reason.UNSAFE_COMMIT).isEmpty()) {
      return report.get();
    }
    if (failure.isPresent()) {
      return afterDoubt(job, failure.get()).orElseThrow(failure.get()::toException);
    }
    // A finalizer may have died after its commit, or the workers may not share our disk.
    Optional<Failure> ofWorker = outcomes.workerFailure();
    if (ofWorker.isPresent()) {
      job.deleteStaging();
    }
    if (ofWorker.filter(found -> found.toException() instanceof InvalidInput).isEmpty()) {
      report = commitOf(job);
    }
    return report.orElseThrow(
        () ->
            ofWorker
                .map(Failure::toException)
                .orElseGet(
                    () ->
                        new IllegalStateException(
                            "The job on %s has not committed, and left no outcome in %s. It has not ended, or the runner failed it, or its workers cannot reach that folder: set --lanceReportLocation to one that they share with the launcher."
                                .formatted(job.table(), outcomes.folder()))));
  }

  /**
   * Keeps this JVM's workers from committing, and gives the report of the commit if it was first.
   */
  static Optional<String> cancel(JobContext job) {
    if (!job.outcomes().cancellation().cancel(Duration.ofSeconds(10))) {
      throw Errors.commitUnknown(
          job.operationId(),
          "It is unknown whether this job committed to %s: its commit has had no reply yet. Run it again with the operation id %s: it then commits only if this run did not."
              .formatted(job.table(), Errors.quote(job.operationId())));
    }
    job.deleteStaging();
    return commitOf(job);
  }

  /** The report of the job's commit. It can only be in a version after the pin. */
  private static Optional<String> commitOf(JobContext job) {
    return job.isDryRun() || OpenTable.newest(job.table()).equals(job.pin())
        ? Optional.empty()
        : findOwn(job);
  }
}
