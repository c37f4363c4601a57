package io.lancebeam.evolve.internal.catchup;

import com.google.common.base.Preconditions;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.StructCells;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import io.lancebeam.evolve.internal.sort.Run;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** A job's values for the rows of one fragment. Equal objects give the same values. */
public interface Values extends Serializable {
  /** The values of those of some live rows that have any. */
  SortedRows read(RoaringBitmap offsets);

  /** Whether its files are still there. */
  default boolean isWhole() {
    return true;
  }

  /** The values that a version holds. */
  record InTable(Snapshot version, int fragment, List<Column> columns) implements Values {
    @Override
    public SortedRows read(RoaringBitmap offsets) {
      TableState table = OpenTable.shared(version).state();
      LiveRows rows = LiveRows.at(table, table.fragment(fragment), columns, offsets);
      return new AtOffsets(offsets) {
        @Override
        void write(int at, ByteWriter out) {
          rows.seek(at);
          rows.cursor().write(0, columns.size(), out);
        }

        @Override
        public void close() {
          rows.close();
        }
      };
    }
  }

  /** The values in a file that is not committed. What the file leaves out is as in the version. */
  record InFile(Snapshot version, NewFile file, List<Column> columns) implements Values {
    @Override
    public boolean isWhole() {
      return DataFiles.isWhole(version.table(), file);
    }

    @Override
    public SortedRows read(RoaringBitmap offsets) {
      OpenTable opened = OpenTable.ofNewFile(version, file, columns);
      TableState state = opened.state();
      List<Column> held = state.columns();
      Scan scan = new Scan(version, held, null);
      ScanCursor cursor =
          new ScanCursor(opened, scan, scan.slicesAt(state, state.fragment(0), offsets));
      SortedRows old =
          held.equals(columns)
              ? SortedRows.none()
              : new InTable(version, file.fragment(), columns).read(offsets);
      ByteWriter part = new ByteWriter();
      return new AtOffsets(offsets) {
        @Override
        void write(int at, ByteWriter out) {
          do {
            Preconditions.checkState(cursor.advance(), "%s lacks the row %s", file, at);
          } while (cursor.address() < at);
          if (old.next()) {
            part.clear();
            cursor.write(0, held.size(), part);
            ByteReader stored = new ByteReader().at(old.bytes, old.start);
            StructCells.overlay(columns, stored, held, new ByteReader(part.array()), out);
          } else {
            cursor.write(0, held.size(), out);
          }
        }

        @Override
        public void close() {
          try (opened;
              old) {
            cursor.close();
          }
        }
      };
    }
  }

  /** The values that a part of a fragment has staged. */
  record InRuns(List<Run> runs, Storage storage) implements Values {
    @Override
    public boolean isWhole() {
      return runs.stream().allMatch(run -> run.isWhole(storage));
    }

    @Override
    public SortedRows read(RoaringBitmap offsets) {
      return Run.merge(runs, storage).where(offsets::contains);
    }
  }

  /** A row for each of some offsets. */
  abstract class AtOffsets extends SortedRows {
    private final IntIterator offsets;
    private final ByteWriter cells = new ByteWriter();

    AtOffsets(RoaringBitmap offsets) {
      this.offsets = offsets.getIntIterator();
    }

    abstract void write(int at, ByteWriter out);

    @Override
    public boolean next() {
      if (!offsets.hasNext()) {
        return false;
      }
      offset = offsets.next();
      cells.clear();
      write((int) offset, cells);
      bytes = cells.toArray();
      length = bytes.length;
      return true;
    }
  }
}
