package io.lancebeam.evolve.internal.sort;

import io.lancebeam.io.internal.storage.Storage;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Merges sorted inputs. A run is opened only when its first offset is reached, so runs of disjoint
 * ranges are read one at a time.
 */
final class Merge extends SortedRows {
  private final Storage storage;
  private final Deque<Run> waiting;
  private final PriorityQueue<SortedRows> open =
      new PriorityQueue<>(Comparator.comparingLong(rows -> rows.offset));
  private final @Nullable LongFunction<RuntimeException> clash;
  private @Nullable SortedRows current;

  /**
   * Starts a merge.
   *
   * @param clash makes the error for an offset that stands twice with different values. Without it,
   *     an offset's repeats are kept
   */
  Merge(
      SortedRows inMemory,
      List<Run> runs,
      Storage storage,
      @Nullable LongFunction<RuntimeException> clash) {
    this.storage = storage;
    this.waiting =
        runs.stream()
            .sorted(Comparator.comparingLong(Run::firstOffset))
            .collect(Collectors.toCollection(ArrayDeque::new));
    this.clash = clash;
    this.current = inMemory;
    this.offset = -1;
  }

  @Override
  public boolean next() {
    for (SortedRows least = advance(); least != null; least = advance()) {
      if (least.offset != offset || clash == null) {
        offset = least.offset;
        bytes = least.bytes;
        start = least.start;
        length = least.length;
        return true;
      }
      if (!least.hasCells(bytes, start, length)) {
        throw clash.apply(offset);
      }
    }
    return false;
  }

  private @Nullable SortedRows advance() {
    if (current != null && current.next()) {
      if (open.isEmpty()
          && (waiting.isEmpty() || waiting.element().firstOffset() > current.offset)) {
        return current;
      }
      open.add(current);
    } else if (current != null) {
      current.close();
    }
    while (!waiting.isEmpty()
        && (open.isEmpty() || waiting.element().firstOffset() <= open.element().offset)) {
      current = waiting.remove().open(storage);
      if (current.next()) {
        open.add(current);
      }
    }
    current = open.poll();
    return current;
  }

  @Override
  public void close() {
    open.forEach(SortedRows::close);
    if (current != null) {
      current.close();
    }
  }
}
