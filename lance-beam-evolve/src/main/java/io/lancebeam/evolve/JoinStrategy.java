package io.lancebeam.evolve;

/** How a join brings the two sides together. The result is the same with each. */
public enum JoinStrategy {
  /** Broadcasts a source that is known to be small, and otherwise uses buckets. */
  AUTO,
  /** Shuffles both sides into buckets by key. It takes sources of any size. */
  BUCKETED,
  /** Sends the whole source to every worker. It must fit in one thread's memory budget. */
  BROADCAST
}
