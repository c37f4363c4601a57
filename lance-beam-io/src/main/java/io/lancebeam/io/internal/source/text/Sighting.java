package io.lancebeam.io.internal.source.text;

import io.lancebeam.io.InvalidInputException;

/** A value that has two readings, and where it stands. */
record Sighting(String text, String position) {
  /**
   * Runs the parser on it, so that the job stops before it starts if nothing settled the matter.
   */
  void check(ValueParser parser) {
    try {
      parser.fromText(text);
    } catch (InvalidInputException e) {
      throw TextFile.errorAt(position, e);
    }
  }
}
