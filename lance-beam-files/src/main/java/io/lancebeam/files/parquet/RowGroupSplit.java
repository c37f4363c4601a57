package io.lancebeam.files.parquet;

import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.types.Column;
import io.lancebeam.files.SourceFile;
import java.util.List;

/**
 * One row group, with all that a worker needs to read it without the footer.
 *
 * @param chunks for each column, those of its leaves
 * @param firstRow how many rows of the file come before it
 */
record RowGroupSplit(
    SourceFile file,
    List<Node> columns,
    List<List<Chunk>> chunks,
    long firstRow,
    long rows,
    long bytes)
    implements Split {
  @Override
  public RowCursor open() {
    return new RowGroupCursor(this);
  }

  @Override
  public Split select(List<Column> all, List<Integer> places) {
    List<Node> kept = places.stream().map(columns::get).toList();
    List<List<Chunk>> theirs = places.stream().map(chunks::get).toList();
    return new RowGroupSplit(file, kept, theirs, firstRow, rows, bytes);
  }
}
