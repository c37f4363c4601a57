package io.lancebeam.benchmarks.driver;

import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.worker.Worker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Starts the measured JVMs, all with the same collector and flags.
 *
 * @param home the {@code benchmarks} folder
 * @param baseline the {@code benchmarks} folder of the checkout to compare with
 * @param work the folder for data and logs
 * @param ourFlags further JVM flags for lance-beam
 * @param peerFlags further JVM flags for lance-spark and Delta
 */
public record Launcher(
    Path home, Path baseline, Path work, List<String> ourFlags, List<String> peerFlags) {
  private static final List<String> OPENED =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.security.action",
          "sun.util.calendar");

  /** Holds the copies of tables and all temporary files. It is deleted after a run. */
  Path scratch() {
    return work.resolve("scratch");
  }

  Jvm start(Contender system, String job, String heap, List<String> flags) throws IOException {
    Files.createDirectories(scratch());
    List<String> command =
        system == Contender.PYLANCE || system == Contender.DUCKDB
            ? python()
            : java(system, heap, flags);
    Path log =
        Files.createDirectories(work.resolve("logs")).resolve(job + "." + system.label() + ".log");
    return new Jvm(new ProcessBuilder(command).directory(scratch().toFile()), log);
  }

  private List<String> python() {
    String python = System.getenv("LANCE_BEAM_PYTHON");
    if (python == null) {
      throw new IllegalArgumentException(
          "Set LANCE_BEAM_PYTHON to a Python that has pylance and duckdb, or leave those out of --systems.");
    }
    return List.of(python, home.resolve("peers.py").toString());
  }

  private List<String> java(Contender system, String heap, List<String> flags) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx" + heap, "-XX:+UseParallelGC", "-XX:+ExitOnOutOfMemoryError"));
    command.add("-Djava.io.tmpdir=" + Files.createDirectories(scratch().resolve("tmp")));
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    OPENED.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.addAll(flags);
    command.addAll(
        system == Contender.LANCE_BEAM ? ourFlags : isPeer(system) ? peerFlags : List.of());
    command.addAll(List.of("-cp", classpath(system), Worker.class.getName(), engine(system)));
    return command;
  }

  private String classpath(Contender system) throws IOException {
    String module = isPeer(system) ? system.family().label() : "harness";
    Path built = system == Contender.BASELINE ? baseline : home;
    return built.resolve("harness/target/classes")
        + File.pathSeparator
        + Files.readString(built.resolve(module).resolve("target/classpath.txt")).strip();
  }

  private static boolean isPeer(Contender system) {
    return system.family() == Contender.LANCE_SPARK || system.family() == Contender.DELTA;
  }

  /** By name, since the driver lacks the peers' libraries. */
  private static String engine(Contender system) {
    return "io.lancebeam.benchmarks.engines."
        + switch (system) {
          case LANCE_BEAM, BASELINE -> "BeamEngine";
          case LANCE_SPARK, LANCE_SPARK_MERGE -> "LanceSparkEngine";
          case DELTA, DELTA_DV -> "DeltaEngine";
          case LANCE_NATIVE -> "NativeEngine";
          case FLOOR -> "FloorEngine";
          case PYLANCE, DUCKDB -> throw new IllegalArgumentException(system + " runs in Python.");
        };
  }
}
