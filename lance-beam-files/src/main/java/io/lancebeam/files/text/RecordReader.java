package io.lancebeam.files.text;

import org.jspecify.annotations.Nullable;

/** Steps through the records of a CSV or JSON file, for the first pass or for the job itself. */
abstract class RecordReader implements AutoCloseable {
  final TextFile file;
  final TextInput input;
  final @Nullable String nullText;

  /** The line on which the current record starts. */
  long line = 1;

  /** Whether the last call of {@link #next} found the end of its record, even if it then threw. */
  boolean foundEnd;

  RecordReader(TextFile file) {
    this.file = file;
    nullText = file.options().nullText().orElse(null);
    input = new TextInput(file);
  }

  /** Moves to the next record, or returns false at the end. */
  abstract boolean next();

  final String position() {
    return file.position(line);
  }

  /** Whether the job skips bad rows, and the last error concerns the current record alone. */
  final boolean canGoOn() {
    return foundEnd && file.options().skipsBadRows();
  }

  @Override
  public final void close() {
    input.close();
  }
}
