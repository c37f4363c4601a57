package io.lancebeam.evolve.internal.fragment;

import io.lancebeam.evolve.internal.sort.Sorter;
import io.lancebeam.io.internal.job.JobContext;
import io.lancebeam.io.internal.report.TaskResult;
import io.lancebeam.io.internal.table.Addresses;
import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.write.NewFragments;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The write step for changes that fit one worker's memory: it groups them there. */
public final class BatchChanges {
  private final Map<Integer, List<Pairs>> updates = new TreeMap<>();
  private final List<byte[]> inserts = new ArrayList<>();
  private final List<TaskResult> results = new ArrayList<>();

  /** Takes updates, inserts and counts. */
  public void add(Change change) {
    if (change instanceof Change.Updates matches) {
      Set<Integer> fragments = new HashSet<>();
      matches
          .rows()
          .forEach(
              (address, length, values, size) ->
                  fragments.add(Addresses.fragment(address.readLong())));
      fragments.forEach(
          id -> updates.computeIfAbsent(id, any -> new ArrayList<>()).add(matches.rows()));
    } else if (change instanceof Change.Inserts rows) {
      inserts.add(rows.rows());
    } else {
      results.add(((Change.Counts) change).result());
    }
  }

  /** Writes all files. Each row must have been given at most once. */
  public TaskResult write(FragmentWriter writer, NewFragments.Target inserted) {
    JobContext job = inserted.job();
    try (MovedRows moved = MovedRows.together(job);
        NewFragments fragments = new NewFragments(inserted, 0)) {
      FragmentWriter moving = writer.movingRowsTo(moved);
      updates.forEach(
          (id, pairs) -> {
            try (Sorter sorter = new Sorter(job)) {
              pairs.forEach(some -> ShuffleKeys.sort(ShuffleKeys.rowsIn(id, some), sorter));
              results.add(moving.write(id, sorter::finish));
            }
          });
      for (byte[] rows : inserts) {
        job.state().checkInsertable(Column.names(inserted.columns()));
        fragments.addAll(rows);
      }
      return TaskResult.sum(results).plus(TaskResult.of(moved.finish())).plus(fragments.finish());
    }
  }
}
