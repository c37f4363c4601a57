package io.lancebeam.evolve.internal.fragment;

import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.table.FragmentState;
import java.util.OptionalLong;

/** How a fragment's rows get to its writer. */
public enum Grouping {
  /** In one shuffle, as one group. */
  DIRECT,

  /** As sorted files, which an earlier shuffle made of ranges of rows that fit the budget. */
  STAGED;

  /**
   * A runner may hold a whole group on the heap. Where it does not, or the group surely fits, one
   * shuffle is enough.
   *
   * @param rowBytes about how wide a row's values are, if that is known
   */
  public static Grouping choose(PipelineContext pipeline, JobContext job, OptionalLong rowBytes) {
    long largest =
        job.state().fragments().values().stream()
            .mapToLong(FragmentState::physicalRows)
            .max()
            .orElse(0);
    boolean fits =
        rowBytes.isPresent()
            && (double) largest * (rowBytes.getAsLong() + ShuffleKeys.ROW_OVERHEAD)
                <= job.memoryBudget() * 0.75;
    // One task would sort and spill most of the job, while the other workers wait.
    boolean unbalanced =
        largest > job.state().rows() / 4
            && (double) largest * rowBytes.orElse(0) > 4.0 * job.memoryBudget();
    return fits || (pipeline.streamsGroups() && !unbalanced) ? DIRECT : STAGED;
  }

  /** The shuffle key of a row whose values have this length. */
  long key(FragmentState fragment, long offset, int length, long budget) {
    return this == DIRECT
        ? fragment.id()
        : ShuffleKeys.boundedKey(fragment, offset, length, budget);
  }

  /** Groups chunks that have such keys, and writes each group. */
  Flow<WriteGroups.Written> write(Flow<Keyed> chunks, WriteGroups writer) {
    Flow<Keyed> bounded =
        this == DIRECT
            ? chunks
            : Flow.shuffle("StageRanges", chunks, new StageRanges(writer.job()));
    return Flow.shuffle("WriteFiles", bounded, writer);
  }
}
