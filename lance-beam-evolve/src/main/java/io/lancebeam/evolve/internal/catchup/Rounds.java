package io.lancebeam.evolve.internal.catchup;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Footprint;
import io.lancebeam.core.commit.Moves;
import io.lancebeam.core.job.CatchUp;
import io.lancebeam.core.job.Commit;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Staged;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.OneTask;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The catch-up of a job that gives columns new files. Each round takes the work that fits one
 * version to the newest. The files of fragments that are still there stay as they are.
 *
 * @param readsOwnRows whether no row's values depend on another row
 * @param skipsConflicts whether a row keeps another writer's values, and the job goes on
 */
public record Rounds(
    Carry carry,
    ColumnTarget target,
    RowChecks checks,
    boolean readsOwnRows,
    boolean skipsConflicts)
    implements CatchUp {
  /** A job with more than so many memory budgets of values has its first round on the workers. */
  private static final int BUDGETS_FOR_ONE_TASK = 8;

  /** The assumed size of a blob or a list. Guessing too high costs only a few idle stages. */
  private static final long UNKNOWN_BYTES = 16 << 10;

  /**
   * The state at the start of a round, which passes through its steps to {@link #finish}.
   *
   * @param stale the fragments whose files the round replaces
   */
  private record Start(Staged staged, Snapshot newest, Set<Integer> stale, long rowsAppended)
      implements Message {}

  @Override
  public Footprint narrow(Footprint footprint) {
    return readsOwnRows ? footprint.readingOwnRows() : footprint;
  }

  @Override
  public Optional<Staged> round(Staged staged, Commit commit) {
    JobContext job = target.job();
    return plan(staged, commit)
        .map(tasks -> OneTask.run(run(Flow.of("Plan", tasks)), job.outcomes(), job.memoryBudget()))
        .map(this::finish);
  }

  @Override
  public Optional<Flow<Staged>> firstRound(Flow<TaskResult> results, Commit commit) {
    JobContext job = target.job();
    double rowBytes =
        Stream.concat(carry.inputs().stream(), carry.columns().stream())
            .mapToLong(Rounds::estimatedBytes)
            .sum();
    if (job.isDryRun()
        || rowBytes * job.state().rows() <= BUDGETS_FOR_ONE_TASK * job.memoryBudget()) {
      return Optional.empty();
    }
    return Optional.of(results.stage("CatchUp", all -> roundOnWorkers(all, commit)));
  }

  private static long estimatedBytes(Column column) {
    boolean unknown = column.type().contains(type -> type.kind() == Kind.BLOB || type.isRepeated());
    return unknown ? UNKNOWN_BYTES : column.type().estimatedBytes();
  }

  private Flow<Staged> roundOnWorkers(Flow<TaskResult> results, Commit commit) {
    Flow<Message> tasks =
        Flow.group(
            "FindMoves",
            results,
            TaskResult.class,
            any -> 0L,
            (all, out) -> planOnWorker(Staged.of(target.job(), all), commit).forEach(out));
    return Flow.group(
        "Collect", run(tasks), Message.class, any -> 0L, (all, out) -> out.accept(finish(all)));
  }

  /** The finalizer reports a conflict, once it has validated the work. */
  private List<Message> planOnWorker(Staged staged, Commit commit) {
    try {
      return plan(staged, commit).orElseGet(() -> unmoved(staged));
    } catch (RuntimeException e) {
      if (!Errors.isConflict(e)) {
        throw e;
      }
      return unmoved(staged);
    }
  }

  private static List<Message> unmoved(Staged staged) {
    return List.of(new Start(staged, staged.base(), Set.of(), 0));
  }

  private Flow<Message> run(Flow<Message> tasks) {
    return carry.write(carry.match(tasks), target, checks);
  }

  private Optional<List<Message>> plan(Staged staged, Commit commit) {
    TaskResult total = staged.total();
    if (!total.deletions().isEmpty() || total.files().stream().anyMatch(NewFile::isNewFragment)) {
      return Optional.empty();
    }
    return Moves.since(staged.base(), target.job().operationId(), commit.footprint(total))
        .map(moves -> moves.left().isEmpty() ? unmoved(staged) : tasks(staged, moves));
  }

  private List<Message> tasks(Staged staged, Moves moves) {
    Snapshot base = staged.base();
    Snapshot newest = moves.newest().snapshot();
    Map<Integer, Values> values = new HashMap<>();
    for (NewFile file : staged.total().files()) {
      values.put(file.fragment(), new Values.InFile(base, file, carry.columns()));
    }
    List<Side> sides = new ArrayList<>(Side.of(Side.Role.TARGET, newest, moves.arrived()));
    for (int id : moves.left()) {
      Snapshot unlessIn = moves.rewritten().contains(id) ? null : newest;
      sides.add(new Side(Side.Role.SEEN, base, id, unlessIn, values.get(id)));
    }
    Set<Integer> stale = new HashSet<>(values.keySet());
    stale.removeIf(
        id -> moves.newest().fragments().containsKey(id) && !moves.rewritten().contains(id));
    List<Message> messages = new ArrayList<>(Carry.tasks(newest, sides));
    messages.add(new Start(staged, newest, stale, moves.rowsAppended()));
    return messages;
  }

  private Staged finish(List<Message> messages) {
    Start start = Carry.only(Start.class, messages).get(0);
    Staged before = start.staged();
    Message.Tally tally = Message.Tally.sum(messages);
    if (tally.weight() != 0 || start.newest().equals(before.base())) {
      // Nothing moved, or a lost worker made the runner plan twice. The finalizer catches up by
      // itself.
      return before;
    }
    if (!tally.conflicts().isEmpty() && !skipsConflicts) {
      throw Errors.conflict(
          start.newest().version(),
          Transactions.read(start.newest().table(), start.newest().version()).operation(),
          "Cannot commit to %s; this job changed nothing. %s Run the job again on the latest version."
              .formatted(start.newest().table(), tally.reason()));
    }
    Map<Boolean, List<NewFile>> files =
        before.total().files().stream()
            .collect(Collectors.partitioningBy(file -> start.stale().contains(file.fragment())));
    long leftStale = Math.min(tally.lost(), tally.surplus());
    TaskResult total =
        before
            .total()
            .withFiles(requireNonNull(files.get(false)))
            .plus(TaskResult.of(tally.result().files()))
            .plus(Count.ROWS_CARRIED_OVER, tally.result().get(Count.ROWS_MATCHED))
            .plus(Count.ROWS_LEFT_STALE, leftStale)
            .plus(Count.ROWS_APPENDED_MEANWHILE, start.rowsAppended())
            .plus(Count.FRAGMENTS_SKIPPED, tally.conflicts().size());
    return new Staged(
        start.newest(),
        total.counts().containsKey(Count.ROWS_REMAINING)
            ? total.plus(Count.ROWS_REMAINING, leftStale)
            : total,
        Stream.concat(before.superseded().stream(), requireNonNull(files.get(true)).stream())
            .toList());
  }
}
