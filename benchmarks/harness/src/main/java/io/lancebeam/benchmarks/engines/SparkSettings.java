package io.lancebeam.benchmarks.engines;

import org.apache.spark.SparkConf;

/** Spark's settings. A system property of the same name overrides each. */
final class SparkSettings {
  static final String MASTER = "local[2]";

  private SparkSettings() {}

  /** For every system. Shuffles stay on this machine, where compressing them only costs time. */
  static SparkConf shared() {
    return new SparkConf()
        .setMaster(MASTER)
        .setAppName("benchmark")
        .set("spark.ui.enabled", "false")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .setIfMissing("spark.shuffle.compress", "false")
        .setIfMissing("spark.shuffle.spill.compress", "false");
  }

  /** For the peers: few partitions, and hash joins in place of sorts where a side fits. */
  static SparkConf sql() {
    return shared()
        .setIfMissing("spark.sql.shuffle.partitions", "8")
        .setIfMissing("spark.sql.join.preferSortMergeJoin", "false")
        .setIfMissing("spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", "128m");
  }
}
