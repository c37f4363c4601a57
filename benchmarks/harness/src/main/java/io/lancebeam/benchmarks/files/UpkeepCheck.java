package io.lancebeam.benchmarks.files;

import io.lancebeam.benchmarks.data.Column;
import io.lancebeam.benchmarks.data.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.BigIntVector;
import org.lance.Dataset;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Checks that a compaction joined the fragments, or that an index covers and finds the rows. */
public final class UpkeepCheck {
  private static final int PROBES = 20;

  private UpkeepCheck() {}

  public static void check(Path path, Workload workload, int rows) throws Exception {
    try (Dataset table = LanceFiles.open(path)) {
      if (workload == Workload.COMPACT) {
        // Each system aims at 1,048,576 rows a fragment, and must reach half of that on average.
        long most = Math.max(Workload.FRAGMENTS, rows / (1 << 19));
        require(table.getFragments().size() <= most, "Too many fragments are left.");
        return;
      }
      require(
          table.getIndexStatistics(table.listIndexes().get(0)).get("num_indexed_rows")
                  instanceof Number indexed
              && indexed.intValue() == rows,
          "The index does not cover all rows.");
      for (int probe = 0; probe < PROBES; probe++) {
        long id = (long) probe * rows / PROBES;
        require(
            find(table, workload, id).equals(List.of(id)),
            "The index does not find id " + id + ".");
      }
    }
  }

  private static List<Long> find(Dataset table, Workload workload, long id) throws Exception {
    ScanOptions.Builder scan = new ScanOptions.Builder().columns(List.of("id"));
    if (workload == Workload.INDEX_BTREE) {
      scan.filter("biz_key = '%s'".formatted(Column.BIZ_KEY.valueAt(id)));
    } else {
      scan.nearest(
          new Query.Builder()
              .setColumn(Column.VECTOR.label())
              .setKey((float[]) Column.VECTOR.valueAt(id))
              .setK(1)
              .setNprobes(4)
              .setRefineFactor(100)
              .build());
    }
    List<Long> ids = new ArrayList<>();
    LanceFiles.scan(
        table,
        scan,
        batch -> {
          for (int row = 0; row < batch.getRowCount(); row++) {
            ids.add(((BigIntVector) batch.getVector("id")).get(row));
          }
        });
    return ids;
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }
}
