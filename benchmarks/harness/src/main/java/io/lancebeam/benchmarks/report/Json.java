package io.lancebeam.benchmarks.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Results as a JSON array. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static void write(Path file, List<? extends Record> results) throws IOException {
    Files.writeString(
        file, MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(results) + "\n");
  }

  public static List<Result> read(Path file) throws IOException {
    return List.of(MAPPER.readValue(file.toFile(), Result[].class));
  }
}
