package io.lancebeam.core.lance;

import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import org.apache.arrow.vector.ipc.ArrowReader;

/** Fetches some columns of a snapshot's rows by their {@link Addresses#ROW_ID}. */
public record Take(Snapshot snapshot, List<Column> columns) implements Serializable {
  /** Whether it gives these columns as a scan does. */
  public static boolean suits(TableState table, List<Column> columns) {
    Set<Kind> unsuited = Set.of(Kind.BLOB, Kind.STRUCT, Kind.MAP);
    return !table.format().isLegacy()
        && Projections.suitsNaming(Column.names(columns), table)
        && columns.stream()
            .allMatch(
                column ->
                    column.name().matches("[A-Za-z]\\w*")
                        && !table.dictionaryColumns().contains(column.name())
                        && !column.type().contains(type -> unsuited.contains(type.kind())));
  }

  /**
   * Appends the rows' cells.
   *
   * @param ids those of live rows; it is fastest if they rise
   * @param rowEnded told of each row's place among the ids, once its cells are written
   */
  public void read(List<Long> ids, ByteWriter out, IntConsumer rowEnded) {
    OpenTable table = OpenTable.shared(snapshot);
    List<String> names = Column.names(columns).stream().distinct().toList();
    int read =
        table.call(
            () -> {
              int rows = 0;
              try (ArrowReader batches = table.dataset.takeRows(ids, names)) {
                while (batches.loadNextBatch()) {
                  VectorReader cells = BatchReader.cells(batches, columns);
                  int count = batches.getVectorSchemaRoot().getRowCount();
                  for (int row = 0; row < count; row++) {
                    cells.write(row, out);
                    rowEnded.accept(rows++);
                  }
                }
              }
              return rows;
            });
    // Lance leaves out a row that it does not find, which would shift all after it.
    if (read != ids.size()) {
      throw new IllegalStateException(
          "Lance gave %d of %d rows of %s.".formatted(read, ids.size(), snapshot));
    }
  }
}
