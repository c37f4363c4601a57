package io.lancebeam.runnertests;

import java.util.ArrayList;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** The embedded runners on which the suite of behaviour runs. */
enum Runner {
  DIRECT("--runner=DirectRunner"),
  SPARK("--runner=SparkRunner --sparkMaster=local[2] --enableSparkMetricSinks=false"),
  FLINK("--runner=FlinkRunner --parallelism=2");

  private final String flags;

  Runner(String flags) {
    this.flags = flags;
  }

  PipelineOptions options(String... more) {
    System.setProperty("spark.ui.enabled", "false");
    List<String> all = new ArrayList<>(List.of(flags.split(" ")));
    all.addAll(List.of(more));
    if (this == FLINK) {
      all.add("--flinkConfDir=" + FlinkCluster.SETTINGS);
      all.addAll(FlinkCluster.FLAGS.get());
    }
    return PipelineOptionsFactory.fromArgs(all.toArray(String[]::new)).create();
  }

  Pipeline pipeline(String... more) {
    return Pipeline.create(options(more));
  }
}
