package io.lancebeam.benchmarks.worker;

/** What one order cost: the worker's line back to the driver. */
public record Usage(
    double wallSeconds,
    double secondsSinceJvmStart,
    double cpuSeconds,
    long peakResidentBytes,
    long shuffleBytes) {
  /** Tells a reply from whatever else a JVM prints. */
  public static final String PREFIX = "usage:";

  public static Usage parse(String line) {
    String[] words = line.split(" ", -1);
    return new Usage(
        Double.parseDouble(words[1]),
        Double.parseDouble(words[2]),
        Double.parseDouble(words[3]),
        Long.parseLong(words[4]),
        Long.parseLong(words[5]));
  }

  String line() {
    return "%s %s %s %s %s %s"
        .formatted(
            PREFIX, wallSeconds, secondsSinceJvmStart, cpuSeconds, peakResidentBytes, shuffleBytes);
  }
}
