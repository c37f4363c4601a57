package io.lancebeam.files.parquet;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import java.util.Iterator;
import java.util.List;

/** Reads a row group row by row. */
final class RowGroupCursor implements RowCursor {
  private final RowGroupSplit split;
  private final RowGroupReader chunks;
  private final Assembler[] columns;
  private long row;

  RowGroupCursor(RowGroupSplit split) {
    this.split = split;
    chunks =
        new RowGroupReader(
            split.file(), split.chunks().stream().flatMap(List::stream).toList(), split.rows());
    Iterator<LeafReader> readers = chunks.readers().iterator();
    columns =
        split.columns().stream().map(node -> Assembler.of(node, readers)).toArray(Assembler[]::new);
  }

  @Override
  public boolean next(ByteWriter out) {
    if (row == split.rows()) {
      return false;
    }
    row++;
    int start = out.size();
    for (Assembler column : columns) {
      try {
        column.write(0, out);
        if (row == split.rows()) {
          Corruption.check(column.isFinished(), "a column has more rows than its row group");
        }
        Limits.checkRowBytes(out.size() - start);
      } catch (RuntimeException | VirtualMachineError e) {
        out.truncate(start);
        RuntimeException cause = Corruption.undecodable("a page", e);
        throw cause instanceof InvalidInput
            ? Errors.invalid(
                "Cannot read column %s in %s. %s",
                Errors.quote(column.node.column().name()), position(), cause.getMessage())
            : cause;
      }
    }
    return true;
  }

  @Override
  public String position() {
    return "row " + (split.firstRow() + row) + " of " + split.file().uri();
  }

  @Override
  public void close() {
    chunks.close();
  }
}
