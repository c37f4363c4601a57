package io.lancebeam.evolve.internal.join;

import io.lancebeam.io.internal.job.Runners;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.IterableCoder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** The one way in which chunks cross a shuffle. */
public final class Shuffle {
  public static final Coder<KV<Long, byte[]>> CODER =
      KvCoder.of(VarLongCoder.of(), ByteArrayCoder.of());

  /**
   * Spark keeps the last 50 chunks that it read from each of its spill files, so they are small.
   */
  public static final int CHUNK_BYTES = 64 << 10;

  private Shuffle() {}

  /** Groups chunks by key. Read a group only once: some runners stream it. */
  public static PCollection<KV<Long, Iterable<byte[]>>> group(
      PCollection<KV<Long, byte[]>> chunks, String name) {
    chunks.setCoder(CODER);
    if (!Runners.cachesGroups(chunks.getPipeline().getOptions())) {
      return chunks.apply(name, GroupByKey.create());
    }
    return chunks
        .apply(name, ParDo.of(new GroupBySorting()))
        .setCoder(KvCoder.of(VarLongCoder.of(), IterableCoder.of(ByteArrayCoder.of())));
  }

  /**
   * Does what {@link GroupByKey} does. For that, SparkRunner builds whole groups on both sides of
   * the shuffle, and caches the result. For a stateful step with sorted input, it streams the
   * chunks through a sort instead, and holds one group at a time.
   */
  private static final class GroupBySorting
      extends DoFn<KV<Long, byte[]>, KV<Long, Iterable<byte[]>>> {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("UnusedVariable") // Beam reads it by reflection.
    @StateId("chunks")
    private final StateSpec<BagState<byte[]>> chunksSpec = StateSpecs.bag(ByteArrayCoder.of());

    @SuppressWarnings("UnusedVariable") // Beam reads it by reflection.
    @TimerId("end")
    private final TimerSpec endSpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

    @ProcessElement
    @RequiresTimeSortedInput
    public void process(
        @Element KV<Long, byte[]> chunk,
        @StateId("chunks") BagState<byte[]> chunks,
        @TimerId("end") Timer end) {
      if (chunks.isEmpty().read()) {
        end.set(GlobalWindow.INSTANCE.maxTimestamp());
      }
      chunks.add(chunk.getValue());
    }

    @OnTimer("end")
    public void end(
        @Key Long key,
        @StateId("chunks") BagState<byte[]> chunks,
        OutputReceiver<KV<Long, Iterable<byte[]>>> out) {
      out.output(KV.of(key, chunks.read()));
    }
  }
}
