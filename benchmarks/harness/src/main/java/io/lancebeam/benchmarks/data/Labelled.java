package io.lancebeam.benchmarks.data;

import java.util.Locale;
import java.util.stream.Stream;

/** An enum that the command line and the results spell in lower case, with hyphens. */
public interface Labelled {
  String name();

  default String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  static <T extends Labelled> T parse(T[] choices, String label) {
    for (T choice : choices) {
      if (choice.label().equals(label)) {
        return choice;
      }
    }
    throw new IllegalArgumentException(
        "'%s' is none of %s.".formatted(label, Stream.of(choices).map(Labelled::label).toList()));
  }
}
