package io.lancebeam.evolve.internal.join;

import io.lancebeam.io.internal.cells.Out;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.jspecify.annotations.Nullable;

/** Sorts one side's records into buckets by the hash of their key, and emits them in chunks. */
final class PartitionByKey extends DoFn<byte[], KV<Long, byte[]>> {
  /** A chunk's first byte tells its side. */
  static final byte TABLE = 0;

  static final byte SOURCE = 1;

  private static final long serialVersionUID = 1L;

  private final byte side;
  private final KeySpec keys;
  private final int buckets;
  private final long budget;
  private transient @Nullable Out[] buffers;
  private long held;
  private int spread;

  PartitionByKey(byte side, KeySpec keys, int buckets, long budget) {
    this.side = side;
    this.keys = keys;
    this.buckets = buckets;
    this.budget = budget;
  }

  @StartBundle
  public void start() {
    buffers = new Out[buckets];
    held = 0;
  }

  @ProcessElement
  public void process(@Element byte[] chunk, OutputReceiver<KV<Long, byte[]>> out) {
    for (Records records = new Records(chunk, 0, chunk.length); records.next(); ) {
      // NULL keys are only counted, in whichever bucket.
      int bucket =
          records.hasNullKey()
              ? Math.floorMod(spread++, buckets)
              : Records.part(records.hash(), buckets);
      Out buffer = buffers[bucket];
      if (buffer == null) {
        // With room to spare, since half the buckets get more than the average.
        buffer = new Out((int) (budget / 6 / buckets) + 16);
        buffer.writeByte(side);
        buffers[bucket] = buffer;
      }
      records.copyTo(buffer);
    }
    held += chunk.length;
    if (held >= budget / 8) {
      flush(out::output);
    }
  }

  @FinishBundle
  public void finish(FinishBundleContext context) {
    flush(
        chunk ->
            context.output(chunk, GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE));
    buffers = new Out[0];
  }

  private void flush(Consumer<KV<Long, byte[]>> out) {
    long usual = held / buckets;
    for (int bucket = 0; bucket < buckets; bucket++) {
      Out buffer = buffers[bucket];
      if (buffer == null || buffer.size() == 1) {
        continue;
      }
      boolean hot = buffer.size() > 3 * usual + 1024;
      if (hot && side == SOURCE) {
        KeyTable combined = new KeyTable(keys, 1024, 0);
        combined.addAll(new Records(buffer.array(), 1, buffer.size()));
        buffer.truncate(1);
        combined.writeRecords(buffer);
      }
      out.accept(KV.of((long) bucket, buffer.toArray()));
      buffer.truncate(1);
      buffers[bucket] = hot ? null : buffer;
    }
    held = 0;
  }
}
