package io.lancebeam.benchmarks.worker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's peak resident memory, as Linux counts it; 0 elsewhere. */
final class ResidentMemory {
  private static final Path STATUS = Path.of("/proc/self/status");
  private static final Path RESET = Path.of("/proc/self/clear_refs");

  private ResidentMemory() {}

  static void resetPeak() throws IOException {
    if (Files.isWritable(RESET)) {
      Files.writeString(RESET, "5");
    }
  }

  static long peakBytes() throws IOException {
    if (!Files.exists(STATUS)) {
      return 0;
    }
    Matcher peak = Pattern.compile("VmHWM:\\s*(\\d+) kB").matcher(Files.readString(STATUS));
    return peak.find() ? Long.parseLong(peak.group(1)) * 1024 : 0;
  }
}
