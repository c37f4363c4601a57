package io.lancebeam.files;

import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.types.Column;
import java.util.List;

/**
 * A split that fails unless its file is the one that was planned, both before its first row and
 * after the last that is read.
 */
record PinnedSplit(SourceFile file, Split split, long bytes) implements Split {
  @Override
  public long rows() {
    return split.rows();
  }

  @Override
  public RowCursor open() {
    file.checkUnchanged();
    return new Cursor(file.reading(split::open));
  }

  @Override
  public Split select(List<Column> columns, List<Integer> places) {
    return new PinnedSplit(file, split.select(columns, places), bytes);
  }

  private final class Cursor implements RowCursor {
    private final RowCursor rows;
    private boolean checked;

    Cursor(RowCursor rows) {
      this.rows = rows;
    }

    @Override
    public boolean next(ByteWriter out) {
      try {
        if (rows.next(out)) {
          return true;
        }
      } catch (RuntimeException e) {
        checked = !rows.canGoOn();
        // A file that has changed is noticed at its end, and not taken for one bad row.
        throw checked ? file.explain(e) : e;
      }
      check();
      return false;
    }

    @Override
    public boolean canGoOn() {
      return !checked && rows.canGoOn();
    }

    private void check() {
      if (!checked) {
        checked = true;
        file.checkUnchanged();
      }
    }

    @Override
    public String position() {
      return rows.position();
    }

    @Override
    public void close() {
      rows.close();
      check();
    }
  }
}
