package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.evolve.internal.catchup.Message;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.evolve.internal.sort.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of a fragment that one task computes; {@code parts} tasks share the fragment.
 *
 * @param carried the values that checkpoints of earlier versions have for some of the rows
 * @param answered the offsets of those rows
 */
record Part(
    int fragment,
    int parts,
    List<Scan.Slice> slices,
    RowLimitShare share,
    List<Run> carried,
    RoaringBitmap answered)
    implements Message {
  private static final int SHARES = 8;

  /**
   * The rows for each task if the user states none: few enough for several tasks on any table. It
   * is a power of two, so that parts stay as they are when the table grows a little.
   *
   * @param resumable whether a rerun reuses finished parts. Otherwise small ones gain less than it
   *     costs to stage them
   */
  static long defaultRows(long tableRows, boolean resumable) {
    return Math.min(
        resumable ? 1 << 20 : 1 << 22,
        Long.highestOneBit(Math.max(1024, tableRows / SHARES) * 2 - 1));
  }

  static List<Part> of(Scan scan, TableState table, FragmentState fragment, long maxRows) {
    List<List<Scan.Slice>> groups = new ArrayList<>(List.of(new ArrayList<>()));
    long rows = 0;
    for (Scan.Slice slice : scan.slices(table, fragment, maxRows)) {
      if (rows > 0 && rows + slice.rows() > maxRows) {
        groups.add(new ArrayList<>());
        rows = 0;
      }
      groups.get(groups.size() - 1).add(slice);
      rows += slice.rows();
    }
    return groups.stream()
        .map(
            slices ->
                new Part(
                    fragment.id(),
                    groups.size(),
                    slices,
                    RowLimitShare.UNLIMITED,
                    List.of(),
                    new RoaringBitmap()))
        .toList();
  }

  /** By this, parts are shared among workers. A row weighs much, since the function may be slow. */
  long weightInBytes() {
    return 256 * rows();
  }

  Part with(RowLimitShare other) {
    return new Part(fragment, parts, slices, other, carried, answered);
  }

  Part carrying(List<Run> values, RoaringBitmap offsets) {
    return new Part(fragment, parts, slices, share, values, offsets);
  }

  @Override
  public long key() {
    return fragment;
  }

  long rows() {
    return slices.stream().mapToLong(Scan.Slice::rows).sum();
  }

  long start() {
    return slices.isEmpty() ? 0 : slices.get(0).start();
  }

  /**
   * Tells this part from the others of its fragment, and from itself with other rows, in a
   * checkpoint.
   */
  String name() {
    return (parts == 1 ? Checkpoints.WHOLE : start() + "-" + slices.get(slices.size() - 1).end())
        + (share.equals(RowLimitShare.UNLIMITED)
            ? ""
            : "@" + share.first() + "+" + share.taken() + "/" + share.rows());
  }

  /** The counts of its rows that are over the row limit or carried over, if there are any. */
  TaskResult counts() {
    TaskResult remaining =
        share.remaining() == 0
            ? TaskResult.EMPTY
            : TaskResult.of(Count.ROWS_REMAINING, share.remaining());
    return answered.isEmpty()
        ? remaining
        : remaining.plus(Count.ROWS_CARRIED_OVER, answered.getLongCardinality());
  }

  /** Hands parts out to the workers anew. */
  static Flow<Part> spread(String name, Flow<Part> parts) {
    return Flow.group(
        name,
        parts,
        Part.class,
        part -> (long) Objects.hash(part.fragment(), part.start()),
        List::forEach);
  }
}
