package io.lancebeam.core.commit;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Cancellation;
import io.lancebeam.core.Errors;
import io.lancebeam.core.FaultInjection;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.lance.CommitAttempt;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.DeletionFiles;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits an operation exactly once: refresh, validate, swap, and again if the swap did not plainly
 * succeed. Whatever happened to an attempt, the next refresh finds out from the history.
 */
public final class CommitLoop {
  private static final int MAX_RACES = 100;
  private static final int MAX_FAILURES = 4;
  private static final Logger LOG = LoggerFactory.getLogger(CommitLoop.class);

  /** Writes the report that goes into the commit. */
  @FunctionalInterface
  public interface Reporter {
    /** The base is the version that the commit follows; the rows were appended since the pin. */
    String report(TableState base, long rowsAppended);
  }

  private final Snapshot pin;
  private final JobId job;
  private final String operationId;
  private final Operation operation;
  private final Footprint footprint;
  private final Reporter reporter;
  private final CommitErrors errors;
  private final History history;

  private int races;
  private int failures;
  private String lastFailure = "";

  /** The versions that attempts of ours may have made without telling us. */
  private final Map<Long, CommitProperties> inDoubt = new HashMap<>();

  /**
   * Prepares the commit of work that was done on the pinned snapshot.
   *
   * @param footprint that of the operation, with all else that the job read
   */
  public CommitLoop(
      Snapshot pin, JobId job, Operation operation, Footprint footprint, Reporter reporter) {
    this.pin = pin;
    this.job = job;
    this.operationId = job.id();

    this.operation = operation;
    this.footprint = footprint;
    this.reporter = reporter;
    this.errors = new CommitErrors(pin, operationId);
    this.history =
        new History(pin, InsertedKeys.comparing(operationId, footprint, operation.files()));
  }

  /**
   * Returns the operation's commit, whichever finalizer made it. Otherwise it throws one of {@link
   * CommitErrors}, or {@link InvalidInput} if the storage refused the commit. It stops if the job
   * is cancelled first.
   */
  public Committed run(Cancellation cancellation) {
    for (; ; pause()) {
      try {
        Optional<Committed> commit = attempt(cancellation);
        if (commit.isPresent()) {
          LOG.info(
              "Committed version {} of {}: operation id {}, read version {}, {} new files, {} attempts.",
              commit.get().version(),
              pin.table(),
              Errors.quote(operationId),
              pin.version(),
              operation.files().size(),
              races + failures + 1);
          return commit.get();
        }
        races++;
      } catch (StorageFailure e) {
        lastFailure = String.valueOf(e.getMessage());
        LOG.warn("A commit attempt failed. {}", lastFailure);
        if (++failures > MAX_FAILURES) {
          throw errors.unknown(e);
        }
      } catch (InvalidInput refused) {
        // Even a race that seemed lost may have been won, by a request that was sent twice.
        throw races > 0 || !inDoubt.isEmpty() ? errors.unknown(refused) : refused;
      }
    }
  }

  /** The last attempt only looks whether an earlier one landed. */
  private Optional<Committed> attempt(Cancellation cancellation) {
    FaultInjection.BEFORE_CHECK.reached();
    // This is slow, so it stays out of the time in which another writer can get ahead.
    List<String> missing =
        Stream.concat(
                DataFiles.missing(pin.table(), operation.files()).stream()
                    .map(file -> "data file " + file.name()),
                DeletionFiles.missing(pin.table(), operation.deletions()).stream()
                    .map(deletion -> "deletion file for fragment " + deletion.fragment()))
            .toList();
    TableState base = history.refresh();
    Decision decision = Decision.of(operationId, footprint, history.changes());
    if (decision instanceof Decision.Done done) {
      if (pin.exists() && OpenTable.wasReplaced(pin)) {
        throw CommitErrors.replaced(pin.table(), done.commit());
      }
      CommitProperties theirs = done.commit().properties();
      job.checkSameAs(theirs.operation(), theirs.digest(), done.commit().version(), pin.table());
      // Another run of this job may have made the commit, with other files than ours.
      return Optional.of(SafetyCheck.ofFound(pin.table(), done.commit()));
    }
    if (history.changes().stream()
        .filter(change -> inDoubt.containsKey(change.version()))
        .anyMatch(change -> change.operation().equals(Transactions.UNKNOWN))) {
      // A cleanup has removed the version, but the newest one still lists its operation id.
      return Optional.of(
          OperationIds.recorded(base.snapshot(), operationId)
              .map(OperationIds.Entry::version)
              .filter(inDoubt::containsKey)
              .map(version -> new Committed(version, requireNonNull(inDoubt.get(version))))
              .orElseThrow(() -> errors.historyLost(Collections.min(inDoubt.keySet()))));
    }
    if (pin.exists() && !base.snapshot().equals(pin)) {
      OpenTable.reopen(pin).close();
    }
    if (decision instanceof Decision.Rebase rebase) {
      validate(base, missing);
      return swap(base, rebase.rowsAppended(), cancellation);
    }
    throw errors.conflict((Decision.Conflict) decision);
  }

  private void validate(TableState base, List<String> missing) {
    if (failures >= MAX_FAILURES) {
      throw errors.unknown(lastFailure);
    }
    long version = base.snapshot().version();
    Access access = footprint.movesRows() ? Access.MOVE_ROWS : Access.ADD_FILES;
    Optional<String> problem =
        missing.stream()
            .findFirst()
            .map(file -> "Its " + file + " is missing or cut short; a cleanup may have removed it.")
            .or(() -> Optional.ofNullable(base.forbidden().get(access)))
            .or(() -> operation.validate(base));
    if (problem.isEmpty() && races >= MAX_RACES) {
      problem = Optional.of("Other writers were first " + races + " times in a row.");
    }
    if (problem.isPresent()) {
      // Until another writer takes its version, a request that got no reply may still land.
      throw inDoubt.containsKey(version + 1)
          ? errors.unknown(problem.get())
          : errors.conflict(version, problem.get());
    }
  }

  private Optional<Committed> swap(TableState base, long rowsAppended, Cancellation cancellation) {
    long checked = base.snapshot().version();
    CommitProperties properties =
        new CommitProperties(
            operationId,
            checked,
            reporter.report(base, rowsAppended),
            base.snapshot().timestamp().toString(),
            job.digest());
    LanceOperation built = operation.build(base);
    long version = checked + 1;
    Map<String, OperationIds.Entry> ids = new HashMap<>(job.entry(version));
    operation.undoneId().ifPresent(id -> ids.put(OperationIds.key(id), OperationIds.Entry.UNDONE));
    Snapshot origin = built.origin(base.snapshot());
    // The search was of the pin's ancestors, which need not be those of a restored version.
    OperationIds.Search search =
        origin.equals(base.snapshot()) ? OperationIds.search(pin, job) : OperationIds.Search.NONE;
    CommitAttempt attempt =
        new CommitAttempt(base.snapshot(), built, OperationIds.after(origin, version, search, ids));
    try {
      if (!cancellation.unlessCancelled(() -> attempt.run(properties.toProperties()))) {
        return Optional.empty();
      }
    } catch (StorageFailure e) {
      inDoubt.put(version, properties);
      throw e;
    }
    inDoubt.put(version, properties);
    FaultInjection.AFTER_COMMIT.reached();
    return Optional.of(
        new SafetyCheck(base.snapshot(), new Committed(version, properties), operation.files())
            .run());
  }

  private void pause() {
    try {
      Thread.sleep(
          ThreadLocalRandom.current()
              .nextLong(Math.min(3000, 25L << Math.min(races / 2 + 3 * failures, 8))));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw errors.unknown("It was interrupted.");
    }
  }
}
