package io.lancebeam.runnertests;

import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The embedded runners on which the suite of behaviour runs. */
enum Runner {
  DIRECT("--runner=DirectRunner"),
  SPARK("--runner=SparkRunner --sparkMaster=local[2] --enableSparkMetricSinks=false"),
  /** As the command runs it: each group can be read only once. */
  SPARK_STREAMING_GROUPS(SPARK.flags + " --preferGroupByKeyToHandleHugeValues");

  private final String flags;

  Runner(String flags) {
    this.flags = flags;
  }

  PipelineOptions options() {
    System.setProperty("spark.ui.enabled", "false");
    return PipelineOptionsFactory.fromArgs(flags.split(" ")).create();
  }

  Pipeline pipeline() {
    return Pipeline.create(options());
  }
}
