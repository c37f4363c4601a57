package io.lancebeam.evolve.internal.group;

import io.lancebeam.evolve.internal.sort.Sorter;
import io.lancebeam.evolve.internal.write.ChangedColumns;
import io.lancebeam.evolve.internal.write.Checkpoints;
import io.lancebeam.evolve.internal.write.ColumnTarget;
import io.lancebeam.evolve.internal.write.Finished;
import io.lancebeam.io.internal.job.Tally;
import io.lancebeam.io.internal.table.TableState;
import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.write.FragmentWriter;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Writes what was grouped: a fragment's column file, or new fragments of inserted rows. */
final class WriteGroups extends DoFn<KV<Long, Iterable<byte[]>>, Tally> {
  private static final long serialVersionUID = 1L;

  private final ColumnTarget target;
  private final List<Column> inserted;
  private final Checkpoints checkpoints;

  WriteGroups(ColumnTarget target, List<Column> inserted, Checkpoints checkpoints) {
    this.target = target;
    this.inserted = inserted;
    this.checkpoints = checkpoints;
  }

  @ProcessElement
  public void process(@Element KV<Long, Iterable<byte[]>> group, OutputReceiver<Tally> out) {
    long key = group.getKey();
    Iterable<byte[]> chunks = group.getValue();
    target
        .job()
        .outcomes()
        .watch(
            () ->
                out.output(
                    key >= 0
                        ? fragment(Parcels.fragment(key), chunks)
                        : key == Parcels.TALLIES ? sum(chunks) : insert(-key, chunks)));
  }

  private Tally fragment(int fragment, Iterable<byte[]> chunks) {
    try (Sorter sorter = new Sorter(target.job(), fragment)) {
      Parcels.sort(chunks, sorter);
      return checkpoints
          .save(fragment, "", Finished.of(ChangedColumns.write(target, fragment, sorter::finish)))
          .tally();
    }
  }

  private static Tally sum(Iterable<byte[]> chunks) {
    Tally sum = Tally.EMPTY;
    for (byte[] chunk : chunks) {
      sum = sum.plus(Parcels.unpack(chunk, Tally.class));
    }
    return sum;
  }

  private Tally insert(long group, Iterable<byte[]> chunks) {
    TableState table = target.job().state();
    table.checkInsertable(Column.names(inserted));
    try (FragmentWriter writer =
        new FragmentWriter(
            new FragmentWriter.Target(
                target.job(), table.format(), inserted, FragmentWriter.DEFAULT_ROWS),
            group << 32)) {
      chunks.forEach(writer::addAll);
      return writer.finish();
    }
  }
}
