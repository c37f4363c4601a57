package io.lancebeam.evolve.internal.catchup;

import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Snapshot;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What passes between the steps of a {@link Carry}. Each step works on its own kind, and passes the
 * others on.
 */
@SuppressWarnings("ArrayRecordComponent") // Messages are never compared.
public interface Message extends Serializable {
  /** The key of the next shuffle. */
  default long key() {
    return -1;
  }

  /**
   * A checksum over a round. The planner subtracts the weights of its tasks, and each step adds
   * what it takes and subtracts what it gives. So the tallies sum to 0, unless a runner has planned
   * twice and mixed the tasks of two versions.
   */
  default long weight() {
    return 0;
  }

  /** A message that a later step takes. */
  interface Work extends Message {
    /** The version that is written. */
    Snapshot target();

    @Override
    default long weight() {
      return target().version();
    }
  }

  /** Rows to hash into so many buckets. */
  record Read(long key, Snapshot target, int buckets, Side side) implements Work {}

  /** The {@link EqualRows} of a side that fall into one bucket. */
  record Hashed(long key, Snapshot target, int buckets, Side side, byte[] groups) implements Work {}

  /**
   * Rows of a fragment that take values.
   *
   * @param rows for each value: its old offset, a count, and so many steps from one new offset to
   *     the next
   */
  record Matches(int fragment, Snapshot target, Values values, byte[] rows) implements Work {
    @Override
    public long key() {
      return fragment;
    }
  }

  /**
   * Hashes of inputs, each with the address of a row that has no counterpart, or with -1 if a
   * changed row has none.
   */
  record Unpaired(int bucket, Snapshot target, long[] inputsAndAddresses) implements Work {
    @Override
    public long key() {
      return -2L - bucket;
    }
  }

  /**
   * What a step has found or written.
   *
   * @param lost the changed rows that have no counterpart
   * @param surplus the target's rows that have none
   * @param conflicts the fragments of the target that have a row in conflict
   * @param reason a sentence on one such row
   */
  record Tally(
      long weight,
      TaskResult result,
      long lost,
      long surplus,
      Set<Integer> conflicts,
      String reason)
      implements Message {
    static Tally of(long weight, TaskResult result) {
      return new Tally(weight, result, 0, 0, Set.of(), "");
    }

    /** The sum of the tallies among some messages. */
    public static Tally sum(List<Message> messages) {
      List<Tally> all = Carry.only(Tally.class, messages);
      return new Tally(
          all.stream().mapToLong(Tally::weight).sum(),
          TaskResult.sum(all.stream().map(Tally::result).toList()),
          all.stream().mapToLong(Tally::lost).sum(),
          all.stream().mapToLong(Tally::surplus).sum(),
          all.stream().flatMap(tally -> tally.conflicts().stream()).collect(Collectors.toSet()),
          all.stream().map(Tally::reason).max(Comparator.naturalOrder()).orElse(""));
    }
  }
}
