package io.lancebeam.evolve.internal.join;

import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;

/** Sorts one side's records into {@link Buckets}, and emits their chunks. */
final class PartitionByKey extends DoFn<byte[], KV<Long, byte[]>> {
  private static final long serialVersionUID = 1L;

  private final byte side;
  private final KeySpec keys;
  private final int count;
  private final long budget;
  private transient Buckets buckets;

  PartitionByKey(byte side, KeySpec keys, int count, long budget) {
    this.side = side;
    this.keys = keys;
    this.count = count;
    this.budget = budget;
  }

  @StartBundle
  public void start() {
    buckets = new Buckets(side, keys, count, budget);
  }

  @ProcessElement
  public void process(@Element byte[] chunk, OutputReceiver<KV<Long, byte[]>> out) {
    for (Records records = new Records(chunk, 0, chunk.length); records.next(); ) {
      buckets.add(records);
    }
    if (buckets.isFull()) {
      buckets.flush(out::output);
    }
  }

  @FinishBundle
  public void finish(FinishBundleContext context) {
    buckets.flush(
        chunk ->
            context.output(chunk, GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE));
    start(); // Lets go of the buffers.
  }
}
