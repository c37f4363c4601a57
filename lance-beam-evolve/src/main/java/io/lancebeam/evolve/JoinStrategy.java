package io.lancebeam.evolve;

/** How a join brings the two sides together. The result is the same with each. */
public enum JoinStrategy {
  /**
   * Broadcasts a source that is known to be small. With a large source and a small table, an add or
   * update may have each worker hold the table's keys instead. Otherwise it uses buckets.
   */
  AUTO,
  /** Shuffles both sides into buckets by key. It takes sources of any size. */
  BUCKETED,
  /** Sends the whole source to every worker. It must fit in one thread's memory budget. */
  BROADCAST
}
