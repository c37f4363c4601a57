package io.lancebeam.benchmarks.engines;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Counts the bytes that Spark's tasks write to shuffles. */
final class ShuffleMeter extends SparkListener {
  private final AtomicLong bytes = new AtomicLong();
  private final SparkContext spark;

  private ShuffleMeter(SparkContext spark) {
    this.spark = spark;
  }

  static ShuffleMeter on(SparkContext spark) {
    ShuffleMeter meter = new ShuffleMeter(spark);
    spark.addSparkListener(meter);
    return meter;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd task) {
    if (task.taskMetrics() != null) {
      bytes.addAndGet(task.taskMetrics().shuffleWriteMetrics().bytesWritten());
    }
  }

  /** The bytes since the last call. */
  long take() throws TimeoutException {
    spark.listenerBus().waitUntilEmpty();
    return bytes.getAndSet(0);
  }
}
