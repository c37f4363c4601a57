package io.lancebeam.benchmarks;

import io.lancebeam.benchmarks.data.Labelled;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Flags of the form {@code --name=value}, or {@code --name} for true. */
final class Flags {
  private final Map<String, String> values = new HashMap<>();

  Flags(String[] args, Set<String> known) {
    for (String arg : args) {
      String[] parts = arg.split("=", 2);
      if (!arg.startsWith("--") || !known.contains(parts[0].substring(2))) {
        throw new IllegalArgumentException("Unknown flag " + arg + ". Try --help.");
      }
      values.put(parts[0].substring(2), parts.length == 2 ? parts[1] : "true");
    }
  }

  String text(String name, String fallback) {
    return values.getOrDefault(name, fallback);
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  Path path(String name) {
    if (!has(name)) {
      throw new IllegalArgumentException("--" + name + " is required. Try --help.");
    }
    return Path.of(text(name, "")).toAbsolutePath().normalize();
  }

  int number(String name, int fallback, int least) {
    String text = text(name, String.valueOf(fallback));
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
      throw new IllegalArgumentException(
          "--%s must be a number from %s, but is %s.".formatted(name, least, text));
    }
    return Integer.parseInt(text);
  }

  List<String> words(String name) {
    return Stream.of(text(name, "").split("\\s+")).filter(word -> !word.isEmpty()).toList();
  }

  /** The named choices in their declared order; all, without the flag. */
  <T extends Enum<T> & Labelled> List<T> choices(String name, T[] all) {
    if (!has(name)) {
      return List.of(all);
    }
    return Stream.of(text(name, "").split(","))
        .map(label -> Labelled.parse(all, label))
        .distinct()
        .sorted()
        .toList();
  }
}
