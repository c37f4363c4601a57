package io.lancebeam.io.internal.runner;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.apache.beam.sdk.options.PipelineOptions;

/** What a pipeline must know of its runner. It asks by name, so that no runner is a dependency. */
public final class Runners {
  /** From here on, Java lacks what the Hadoop client of Spark 3 needs to start. */
  private static final int FIRST_JAVA_WITHOUT_SPARK_3 = 23;

  private Runners() {}

  public static boolean isSparkRunner(PipelineOptions options) {
    return options.getRunner().getSimpleName().equals("SparkRunner");
  }

  /** Whether it is any of Beam's runners for Spark. */
  public static boolean runsOnSpark(PipelineOptions options) {
    return options.getRunner().getSimpleName().contains("Spark");
  }

  public static boolean runsOnDataflow(PipelineOptions options) {
    return options.getRunner().getSimpleName().contains("Dataflow");
  }

  public static boolean isDirectRunner(PipelineOptions options) {
    return options.getRunner().getSimpleName().equals("DirectRunner");
  }

  /** Refuses a JVM in which the runner would fail with an error that names no fix. */
  public static void check(PipelineOptions options) {
    Class<?> runner = options.getRunner();
    if (runner.getSimpleName().startsWith("Spark")) {
      sparkProblem(
              sparkVersion(runner),
              Runtime.version().feature(),
              Object.class.getModule().isExported("sun.nio.ch", runner.getModule()))
          .ifPresent(
              problem -> {
                throw new IllegalStateException(problem);
              });
    }
  }

  static Optional<String> sparkProblem(String spark, int java, boolean channelsOpen) {
    if (spark.startsWith("3.") && java >= FIRST_JAVA_WITHOUT_SPARK_3) {
      return Optional.of(
          "Spark %s does not run on Java %d. Point JAVA_HOME at Java 17, or use another runner, such as --runner=DirectRunner."
              .formatted(spark, java));
    }
    return channelsOpen
        ? Optional.empty()
        : Optional.of(
            "Spark needs access to sun.nio.ch. Start Java with --add-opens=java.base/sun.nio.ch=ALL-UNNAMED.");
  }

  private static String sparkVersion(Class<?> runner) {
    Properties build = new Properties();
    try (InputStream in = runner.getResourceAsStream("/spark-version-info.properties")) {
      build.load(Objects.requireNonNullElse(in, InputStream.nullInputStream()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return build.getProperty("version", "");
  }
}
