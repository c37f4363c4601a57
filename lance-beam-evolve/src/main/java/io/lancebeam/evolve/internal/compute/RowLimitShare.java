package io.lancebeam.evolve.internal.compute;

import java.io.Serializable;

/**
 * The share of a row limit that falls to one part.
 *
 * @param rows the part's rows that are to be computed, in this run or a later one
 * @param first the index, among those rows, of the first that this run takes. The run wraps around
 *     from the last of them to the first
 */
record RowLimitShare(long rows, long first, long taken) implements Serializable {
  static final RowLimitShare UNLIMITED = new RowLimitShare(Long.MAX_VALUE, 0, Long.MAX_VALUE);

  /** A part's share, if the job's rows are numbered across all parts and taken from a start on. */
  static RowLimitShare of(long before, long rows, long total, long start, long limit) {
    long end = start + Math.min(limit, total);
    long taken =
        overlap(before, before + rows, start, end) + overlap(before, before + rows, 0, end - total);
    return new RowLimitShare(
        rows, start > before && start < before + rows ? start - before : 0, taken);
  }

  private static long overlap(long from, long to, long otherFrom, long otherTo) {
    return Math.max(0, Math.min(to, otherTo) - Math.max(from, otherFrom));
  }

  boolean takes(long place) {
    return (place >= first ? place - first : place - first + rows) < taken;
  }

  long remaining() {
    return rows - taken;
  }
}
