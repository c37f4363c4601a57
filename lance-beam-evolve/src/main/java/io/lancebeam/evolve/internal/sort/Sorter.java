package io.lancebeam.evolve.internal.sort;

import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.storage.SpillFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sorts a fragment's rows by offset within a memory budget, spilling runs to local disk. */
public final class Sorter implements AutoCloseable {
  private static final int RADIX_BITS = 11;
  private static final int BLOCK_ROWS = 256;

  /** An entry and its place in the sort's second array. */
  private static final int BYTES_PER_ROW = 16;

  private final JobContext job;
  private final long budget;

  private final List<MergedRows.Input> runs = new ArrayList<>();
  private final List<byte[]> chunks = new ArrayList<>();
  private final SpillFile spill = new SpillFile();

  /** For each row held: its offset, then its number. */
  private long[] entries = new long[64];

  /** For each row's number: its chunk, then where its sized cells start. */
  private long[] places = new long[64];

  private int rows;
  private long held;

  /** Whether the entries are in order, as a pass leaves them. */
  private boolean inOrder = true;

  public Sorter(JobContext job) {
    this(job, job.memoryBudget());
  }

  /** A sorter that holds only this many bytes. */
  public Sorter(JobContext job, long budget) {
    this.job = job;
    this.budget = budget;
  }

  /** Adds the rest of a chunk, in which each row is a varint offset and sized cells. */
  public void add(ByteReader chunk) {
    while (chunk.hasMore()) {
      if (rows == entries.length) {
        entries = Arrays.copyOf(entries, 2 * rows);
        places = Arrays.copyOf(places, 2 * rows);
      }
      entries[rows] = chunk.readVarint() << 32 | rows;
      inOrder = inOrder && (rows == 0 || entries[rows - 1] < entries[rows]);
      places[rows++] = (long) chunks.size() << 32 | chunk.position();
      chunk.skip(chunk.readLength());
    }
    chunks.add(chunk.array());
    held += chunk.array().length;
    if (rows > 0 && held + (long) rows * (BYTES_PER_ROW + 8) > budget) {
      runs.add(Run.spill(sorted(), spill));
      chunks.clear();
      rows = 0;
      held = 0;
    }
  }

  /** Adds one row, whose cells it copies. */
  public void add(long offset, ByteWriter cells) {
    ByteWriter chunk = new ByteWriter(cells.size() + 16);
    chunk.writeVarint(offset);
    chunk.writeSized(cells);
    add(new ByteReader(chunk.toArray()));
  }

  /** Adds rows that are sorted already. */
  public void add(Run run) {
    runs.add(run.in(job.staging().storage()));
  }

  /** All rows that were added. It may be called again, for another pass. */
  public SortedRows finish() {
    return runs.isEmpty() ? sorted() : new MergedRows(sorted(), runs);
  }

  private SortedRows sorted() {
    entries = inOrder ? entries : radixSort();
    inOrder = true;
    long[] order = entries;
    ByteReader in = new ByteReader();
    return new SortedRows() {
      private final byte[][] arrays = new byte[BLOCK_ROWS][];
      private final int[] starts = new int[BLOCK_ROWS];
      private final int[] lengths = new int[BLOCK_ROWS];
      private int next;

      @Override
      public boolean next() {
        if (next == rows) {
          return false;
        }
        int inBlock = next % BLOCK_ROWS;
        if (inBlock == 0) {
          findBlock();
        }
        offset = order[next++] >>> 32;
        bytes = arrays[inBlock];
        start = starts[inBlock];
        length = lengths[inBlock];
        return true;
      }

      /** The rows lie all over memory. In short loops, the processor fetches many at once. */
      private void findBlock() {
        int count = Math.min(BLOCK_ROWS, rows - next);
        for (int i = 0; i < count; i++) {
          long place = places[(int) order[next + i]];
          arrays[i] = chunks.get((int) (place >>> 32));
          starts[i] = (int) place;
        }
        for (int i = 0; i < count; i++) {
          lengths[i] = in.at(arrays[i], starts[i]).readLength();
          starts[i] = in.position();
        }
      }
    };
  }

  private long[] radixSort() {
    long[] from = entries;
    long[] to = new long[rows];
    long greatest = Arrays.stream(from, 0, rows).max().orElse(0);
    int mask = (1 << RADIX_BITS) - 1;
    for (int shift = 32; shift < 64 && greatest >>> shift != 0; shift += RADIX_BITS) {
      int[] next = new int[mask + 2];
      for (int i = 0; i < rows; i++) {
        next[((int) (from[i] >>> shift) & mask) + 1]++;
      }
      for (int digit = 0; digit < mask; digit++) {
        next[digit + 1] += next[digit];
      }
      for (int i = 0; i < rows; i++) {
        to[next[(int) (from[i] >>> shift) & mask]++] = from[i];
      }
      long[] sorted = to;
      to = from;
      from = sorted;
    }
    return from;
  }

  @Override
  public void close() {
    spill.close();
  }
}
