package io.lancebeam.io.internal.stream;

import io.lancebeam.io.internal.job.PipelineContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.state.BagState;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.values.KV;

/** Commits sealed batches in their order, whatever order they come in, and gives their reports. */
@SuppressWarnings("UnusedVariable") // Beam reads the specs by reflection.
final class CommitBatches extends DoFn<KV<Integer, byte[]>, String> {
  private static final long serialVersionUID = 1L;

  @StateId("next")
  private final StateSpec<ValueState<Long>> nextSpec = StateSpecs.value(VarLongCoder.of());

  @StateId("early")
  private final StateSpec<BagState<byte[]>> earlySpec = StateSpecs.bag(ByteArrayCoder.of());

  private final BatchCommit commit;

  /** It remembers the warnings, so that each is logged once. */
  private transient PipelineContext tables;

  CommitBatches(BatchCommit commit) {
    this.commit = commit;
  }

  @Setup
  public void setUp() {
    tables = PipelineContext.standalone();
  }

  @ProcessElement
  public void process(
      @Element KV<Integer, byte[]> sealed,
      @StateId("next") ValueState<Long> next,
      @StateId("early") BagState<byte[]> early,
      OutputReceiver<String> out) {
    List<SealedBatch> batches = new ArrayList<>(List.of(SealedBatch.decode(sealed.getValue())));
    long sequence = Objects.requireNonNullElse(next.read(), 0L);
    if (batches.get(0).sequence() > sequence) {
      early.add(sealed.getValue());
      return;
    }
    early.read().forEach(waiting -> batches.add(SealedBatch.decode(waiting)));
    early.clear();
    batches.sort(Comparator.comparingLong(SealedBatch::sequence));
    for (SealedBatch batch : batches) {
      if (batch.sequence() > sequence) {
        early.add(batch.encode());
      } else if (batch.sequence() == sequence) {
        commit.run(batch, tables).ifPresent(out::output);
        sequence++;
      }
    }
    next.write(sequence);
  }
}
