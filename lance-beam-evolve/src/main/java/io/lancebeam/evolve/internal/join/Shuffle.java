package io.lancebeam.evolve.internal.join;

import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.transforms.GroupByKey;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;

/** The one way in which chunks cross a shuffle. */
public final class Shuffle {
  public static final Coder<KV<Long, byte[]>> CODER =
      KvCoder.of(VarLongCoder.of(), ByteArrayCoder.of());

  private Shuffle() {}

  /** Groups chunks by key. Read a group only once: some runners stream it. */
  public static PCollection<KV<Long, Iterable<byte[]>>> group(
      PCollection<KV<Long, byte[]>> chunks, String name) {
    return chunks.setCoder(CODER).apply(name, GroupByKey.create());
  }
}
