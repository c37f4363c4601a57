package io.lancebeam.files.text;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.files.SourceFiles;

/**
 * Decides how much of each file the first pass reads: all of a small source, a share of a large.
 */
final class Sample {
  /** What the first pass learned of a file's size. The rows are -1 unless it read them all. */
  record Extent(long rows, long bytes) {}

  private static final long WHOLE_SOURCE = 256 << 20;
  private static final long MIN_PER_FILE = 64 << 10;

  private final long share;
  private long left;

  Sample(SourceFiles files) {
    this(files, WHOLE_SOURCE);
  }

  Sample(SourceFiles files, long wholeSource) {
    long total = files.files().stream().mapToLong(FileInfo::size).sum();
    // Characters have a bound too, since a compressed file holds far more text than its size.
    left = wholeSource + wholeSource / 4;
    share = total <= wholeSource ? left : wholeSource / 8 / files.files().size();
  }

  /** Runs the step on each record, until the file ends or its share is read. */
  Extent read(RecordReader records, Runnable step) {
    TextInput input = records.input;
    long allowed = Math.max(MIN_PER_FILE, Math.min(share, left));
    long rows = 0;
    while (next(records, step)) {
      rows++;
      if (input.characters() > allowed) {
        rows = -1;
        break;
      }
    }
    left -= input.characters();
    return new Extent(rows, input.estimatedLength());
  }

  /** A bad row that the job will skip tells nothing about types. */
  private static boolean next(RecordReader records, Runnable step) {
    try {
      boolean found = records.next();
      if (found) {
        step.run();
      }
      return found;
    } catch (InvalidInput e) {
      if (records.canGoOn()) {
        return true;
      }
      throw e;
    }
  }
}
