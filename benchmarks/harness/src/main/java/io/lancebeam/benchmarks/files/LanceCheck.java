package io.lancebeam.benchmarks.files;

import static java.util.Objects.requireNonNull;

import io.lancebeam.benchmarks.data.Change;
import io.lancebeam.benchmarks.data.Column;
import io.lancebeam.benchmarks.data.Verifier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.lance.BlobFile;
import org.lance.Dataset;
import org.lance.ipc.ScanOptions;

/** Checks every row of a Lance table against a change. */
public final class LanceCheck {
  private LanceCheck() {}

  public static void check(Path table, Change change) throws Exception {
    Verifier verifier = new Verifier(change);
    List<Column> written = change.inserted() > 0 ? change.keyAndColumns() : change.columns();
    List<Column> scanned = written.stream().filter(column -> column != Column.BLOB).toList();
    List<String> names =
        Stream.concat(Stream.of(Column.ID), scanned.stream())
            .map(Column::label)
            .distinct()
            .toList();
    try (Dataset dataset = LanceFiles.open(table)) {
      LanceFiles.scan(
          dataset,
          new ScanOptions.Builder().columns(names),
          batch -> verify(batch, ((BigIntVector) batch.getVector("id"))::get, scanned, verifier));
      if (written.contains(Column.BLOB)) {
        verifyBlobs(dataset, change.rowsAfter(), verifier);
      }
    }
    verifier.finish();
  }

  static void verify(
      VectorSchemaRoot batch, IntToLongFunction ids, List<Column> columns, Verifier verifier) {
    for (int row = 0; row < batch.getRowCount(); row++) {
      verifier.row(ids.applyAsLong(row));
    }
    for (Column column : columns) {
      FieldVector vector = requireNonNull(batch.getVector(column.label()), column.label());
      for (int row = 0; row < batch.getRowCount(); row++) {
        verifier.value(ids.applyAsLong(row), column, Vectors.get(vector, row));
      }
    }
  }

  /** Adding a column moves no row, so a row's position is its id. */
  private static void verifyBlobs(Dataset table, int rows, Verifier verifier) throws IOException {
    for (long id = 0; id < rows; id++) {
      List<BlobFile> found = table.takeBlobsByIndices(List.of(id), Column.BLOB.label());
      try (BlobFile blob = found.isEmpty() ? null : found.get(0)) {
        verifier.value(id, Column.BLOB, blob == null ? null : blob.read());
      }
    }
  }
}
