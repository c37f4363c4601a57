package io.lancebeam.evolve.internal.fragment;

import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.plan.Reducer;
import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Sorts each range of a large fragment into a staged run. All else passes through. */
record StageRanges(JobContext job) implements Reducer<Keyed> {
  @Override
  public Group<Keyed> open(long key) {
    if (!ShuffleKeys.needsStaging(key)) {
      // Such a group fits the budget.
      List<byte[]> chunks = new ArrayList<>();
      return new Group<>() {
        @Override
        public void add(byte[] chunk) {
          chunks.add(chunk);
        }

        @Override
        public void finish(Consumer<Keyed> out) {
          chunks.forEach(chunk -> out.accept(new Keyed(key, chunk)));
        }
      };
    }

    return new SortedGroup<>(job) {
      @Override
      public void finish(Consumer<Keyed> out) {

        try (SortedRows rows = rows()) {
          Run.stage(rows, job.staging().folder(), job.staging().storage())
              .forEach(
                  run -> out.accept(new Keyed(ShuffleKeys.fragment(key), ShuffleKeys.pack(run))));
        }
      }
    };
  }
}
