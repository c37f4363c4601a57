package io.lancebeam.benchmarks.engines;

import io.lancebeam.benchmarks.data.Workload;
import io.lancebeam.benchmarks.worker.Order;

/** The MERGE statement that both peers use, from the view {@code source}. */
final class Merges {
  private Merges() {}

  static String into(String table, Order order) {
    String merge = "MERGE INTO %s t USING source s ON t.biz_key = s.biz_key ".formatted(table);
    if (order.workload() == Workload.UPSERT) {
      return merge + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
    }
    String column = order.change().columns().get(0).label();
    return merge + "WHEN MATCHED THEN UPDATE SET t.%s = s.%s".formatted(column, column);
  }
}
