package io.lancebeam.benchmarks.engines;

import io.lancebeam.benchmarks.worker.Engine;
import io.lancebeam.benchmarks.worker.Order;
import io.lancebeam.io.LanceOptions;
import org.apache.beam.runners.spark.SparkContextOptions;
import org.apache.beam.runners.spark.SparkRunner;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.spark.api.java.JavaSparkContext;

/** lance-beam on the SparkRunner, with a context that outlives its pipelines. */
public final class BeamEngine implements Engine {
  private final JavaSparkContext spark =
      new JavaSparkContext(
          Boolean.getBoolean("benchmarks.sparkDefaults")
              ? SparkSettings.plain()
              : SparkSettings.beam());
  private final ShuffleMeter shuffles = ShuffleMeter.on(spark.sc());

  @Override
  public void execute(Order order) {
    SparkContextOptions options = PipelineOptionsFactory.as(SparkContextOptions.class);
    options.setRunner(SparkRunner.class);
    options.setSparkMaster(SparkSettings.MASTER);
    options.setUsesProvidedSparkContext(true);
    options.setProvidedSparkContext(spark);
    LanceOptions lance = options.as(LanceOptions.class);
    lance.setLanceMemoryMb(Integer.getInteger("benchmarks.memoryMb", lance.getLanceMemoryMb()));
    new BeamJobs(Pipeline.create(options), order).build().runAndWait();
  }

  @Override
  public long settle() throws Exception {
    spark.getPersistentRDDs().values().forEach(cached -> cached.unpersist(true));
    return shuffles.take();
  }
}
