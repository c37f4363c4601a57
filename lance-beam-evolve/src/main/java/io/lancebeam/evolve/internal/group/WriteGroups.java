package io.lancebeam.evolve.internal.group;

import io.lancebeam.evolve.internal.join.Lookup;
import io.lancebeam.evolve.internal.join.Reducer;
import io.lancebeam.evolve.internal.join.Settlement;
import io.lancebeam.evolve.internal.write.ChangedColumns;
import io.lancebeam.evolve.internal.write.Checkpoints;
import io.lancebeam.evolve.internal.write.ColumnTarget;
import io.lancebeam.evolve.internal.write.Finished;
import io.lancebeam.io.internal.job.Tally;
import io.lancebeam.io.internal.table.TableState;
import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.write.FragmentWriter;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes what was grouped: a fragment's column file, or new fragments of inserted rows. */
record WriteGroups(
    ColumnTarget target, List<Column> inserted, Checkpoints checkpoints, @Nullable Lookup lookup)
    implements Reducer<Tally> {
  @Override
  public Group<Tally> open(long key) {
    if (lookup != null && Parcels.holdsStrays(key)) {
      return lookup.strays();
    }
    return key >= 0 ? fragment(key) : key == Parcels.NOTES ? settle() : insert(key);
  }

  private Group<Tally> fragment(long key) {
    return new SortedGroup<>(target.job(), key, lookup) {
      @Override
      public void finish(Consumer<Tally> out) {
        Tally written = ChangedColumns.write(target, fragment, this::values).plus(checks());
        out.accept(checkpoints.save(fragment, "", Finished.of(written)).tally());
      }
    };
  }

  private Group<Tally> settle() {
    Settlement settlement = new Settlement();
    return new Group<>() {
      @Override
      public void add(byte[] note) {
        settlement.add(note);
      }

      @Override
      public void finish(Consumer<Tally> out) {
        out.accept(
            settlement.finish(
                rows -> {
                  try (Group<Tally> inserts = insert(Parcels.NOTES)) {
                    inserts.add(rows);
                    inserts.finish(out);
                  }
                }));
      }
    };
  }

  private Group<Tally> insert(long key) {
    TableState table = target.job().state();
    table.checkInsertable(Column.names(inserted));
    FragmentWriter writer =
        new FragmentWriter(
            new FragmentWriter.Target(
                target.job(), table.format(), inserted, FragmentWriter.DEFAULT_ROWS),
            -key << 32);
    return new Group<>() {
      @Override
      public void add(byte[] rows) {
        writer.addAll(rows);
      }

      @Override
      public void finish(Consumer<Tally> out) {
        out.accept(writer.finish());
      }

      @Override
      public void close() {
        writer.close();
      }
    };
  }
}
