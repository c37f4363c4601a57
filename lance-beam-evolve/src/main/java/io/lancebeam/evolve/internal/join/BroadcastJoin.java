package io.lancebeam.evolve.internal.join;

import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.job.Outcomes;
import io.lancebeam.io.internal.job.Pins;
import io.lancebeam.io.internal.job.Tally;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/** Gives every worker the whole source, so that the table's rows are not shuffled. */
final class BroadcastJoin {
  private static final TupleTag<Joined> JOINED = new TupleTag<>("joined");
  private static final TupleTag<KV<Long, byte[]>> MATCHED = new TupleTag<>("matched");

  /** The source as a side input. */
  private record Source(
      PCollectionView<Iterable<byte[]>> view, KeySpec keys, long budget, Outcomes outcomes)
      implements Serializable {
    /** Sorted chunks number the entries alike on every worker. */
    KeyTable load(Iterable<byte[]> sideInput) {
      List<byte[]> chunks = new ArrayList<>();
      long bytes = 0;
      for (byte[] chunk : sideInput) {
        chunks.add(chunk);
        bytes += chunk.length;
        if (bytes > budget) {
          throw outcomes.failed(
              Errors.invalid(
                  "The source is over %s MiB, too large to broadcast. Use the bucketed strategy, or raise --lanceMemoryMb.",
                  budget >> 20));
        }
      }
      chunks.sort(Arrays::compare);
      KeyTable table = new KeyTable(keys, (int) bytes);
      chunks.forEach(chunk -> table.addAll(new Records(chunk, 0, chunk.length)));
      return table;
    }
  }

  private BroadcastJoin() {}

  static PCollection<Joined> expand(
      PCollection<byte[]> table, PCollection<byte[]> rows, KeySpec keys, Pins pins) {
    Source source =
        new Source(
            rows.apply("BroadcastSource", View.asIterable()),
            keys,
            pins.memoryBudget(),
            pins.outcomes());
    PCollectionTuple probed =
        table.apply(
            "Probe",
            ParDo.of(new ProbeFn(source))
                .withSideInputs(source.view())
                .withOutputTags(JOINED, TupleTagList.of(MATCHED)));
    PCollection<KV<Long, byte[]>> seed =
        table
            .getPipeline()
            .apply("NothingMatched", Create.of(KV.of(0L, new byte[0])).withCoder(Shuffle.CODER));
    PCollection<KV<Long, byte[]>> matched =
        PCollectionList.of(probed.get(MATCHED).setCoder(Shuffle.CODER))
            .and(seed)
            .apply("AllMatchedKeys", Flatten.pCollections());
    PCollection<Joined> rest =
        Shuffle.group(matched, "GroupMatchedKeys")
            .apply("FindUnmatched", ParDo.of(new SettleFn(source)).withSideInputs(source.view()))
            .setCoder(Joined.CODER);
    return PCollectionList.of(probed.get(JOINED).setCoder(Joined.CODER))
        .and(rest)
        .apply("Joined", Flatten.pCollections());
  }

  /** Emits the pairs, and which of the source's keys matched. */
  private static final class ProbeFn extends DoFn<byte[], Joined> {
    private static final long serialVersionUID = 1L;

    private final Source source;
    private transient @Nullable KeyTable rows;
    private transient BitSet matched;
    private transient Tally counts;

    ProbeFn(Source source) {
      this.source = source;
    }

    @StartBundle
    public void start() {
      matched = new BitSet();
      counts = Tally.EMPTY;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      if (rows == null) {
        rows = source.load(context.sideInput(source.view()));
      }
      Prober prober = new Prober(rows);
      byte[] chunk = context.element();
      Consumer<Joined> out = context::output;
      for (Records records = new Records(chunk, 0, chunk.length); records.next(); ) {
        prober.probe(records, out);
      }
      prober.flush(out);
      matched.or(prober.matched());
      counts = counts.plus(prober.count());
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      // The DirectRunner runs empty bundles until the side input is ready; output would keep it
      // busy.
      if (counts.equals(Tally.EMPTY)) {
        return;
      }
      Instant end = GlobalWindow.INSTANCE.maxTimestamp();
      context.output(new Joined.Counts(counts), end, GlobalWindow.INSTANCE);
      context.output(MATCHED, KV.of(0L, matched.toByteArray()), end, GlobalWindow.INSTANCE);
    }
  }

  /** Counts the source's rows, and emits those that matched on no worker. */
  private static final class SettleFn extends DoFn<KV<Long, Iterable<byte[]>>, Joined> {
    private static final long serialVersionUID = 1L;

    private final Source source;

    SettleFn(Source source) {
      this.source = source;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      BitSet matched = new BitSet();
      context.element().getValue().forEach(bits -> matched.or(BitSet.valueOf(bits)));
      KeyTable rows = source.load(context.sideInput(source.view()));
      byte[] inserts = rows.unmatchedRows(matched);
      if (inserts.length > 0) {
        context.output(new Joined.Inserts(0, inserts));
      }
      context.output(new Joined.Counts(rows.count(matched)));
    }
  }
}
