package io.lancebeam.core.job;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Outcomes;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.runner.ElementCoder;
import io.lancebeam.core.runner.Lineages;
import io.lancebeam.core.types.BeamTypes;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Lineage;
import org.apache.beam.sdk.metrics.Metrics;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.windowing.DefaultTrigger;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.transforms.windowing.GlobalWindows;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.WindowingStrategy;
import org.jspecify.annotations.Nullable;

/** Packs rows into chunks: byte arrays of whole rows, one after another. */
public final class Chunks {
  /**
   * The size at which a chunk is emitted. All that the next step makes of it fits a processor's
   * cache.
   */
  private static final int BYTES = 32 << 10;

  private static final Counter ROWS_READ = Metrics.counter("lance-beam", "rowsRead");

  /** Makes writers that append a Beam row to a chunk, for one thread each. */
  @FunctionalInterface
  public interface RowPacker extends Serializable {
    BiConsumer<Row, ByteWriter> newWriter();
  }

  /** Gives a split's rows in chunks, and if it skips bad rows, each of those by itself. */
  private record ReadSplit(Split split, String location, boolean skipsBadRows)
      implements Task<Serializable> {
    @Override
    public long bytes() {
      return split.bytes();
    }

    @Override
    public long rows() {
      return skipsBadRows ? -1 : split.rows();
    }

    @Override
    public Elements<Serializable> open() {
      Lineages.add(Lineage.getSources(), location);
      RowCursor cursor = split.open();
      ByteWriter chunk = new ByteWriter(1 << 12);
      return new Elements<>() {
        private final long totalRows = split.rows();
        private final long totalBytes = split.bytes();
        private boolean more = true;
        private long rowsRead;
        private long bytesRead;

        @Override
        public long position() {
          // Only the cursor tells the end for sure, so the count of rows never does.
          if (!more) {
            return Long.MAX_VALUE;
          }
          long share =
              totalRows > 0 ? (long) ((double) rowsRead / totalRows * totalBytes) : bytesRead;
          return Math.max(0, Math.min(share, totalBytes - 1));
        }

        @Override
        public @Nullable Serializable next() {
          int rows = 0;
          int size = chunk.size();
          try {
            while (more && size < BYTES && (more = cursor.next(chunk))) {
              rows++;
              size = chunk.size();
            }
          } catch (InvalidInput e) {
            if (!skipsBadRows || !cursor.canGoOn()) {
              throw e;
            }
            // The rows before this one stay in the chunk, for the next call.
            chunk.truncate(size);
            return new Screened.BadRow(cursor.position(), String.valueOf(e.getMessage()));
          } finally {
            ROWS_READ.inc(rows);
            rowsRead += rows;
          }
          bytesRead += size;
          byte[] whole = size == 0 ? null : chunk.toArray();
          chunk.clear();
          return whole;
        }

        @Override
        public void close() {
          cursor.close();
        }
      };
    }
  }

  private Chunks() {}

  /** Reads splits, whose table or files are at the location. */
  @SuppressWarnings("unchecked") // Unless bad rows are skipped, every element is a chunk.
  public static Flow<byte[]> read(String name, List<? extends Split> splits, String location) {
    return (Flow<byte[]>) (Flow<?>) read(name, splits, location, false);
  }

  static Flow<Serializable> read(
      String name, List<? extends Split> splits, String location, boolean skipsBadRows) {
    return new Flow.Read<>(
        name,
        splits.stream()
            .<Task<Serializable>>map(split -> new ReadSplit(split, location, skipsBadRows))
            .toList(),
        512 << 20);
  }

  /** Puts elements into the global window, with the default trigger. */
  public static <T> Window<T> inOneWindow() {
    return Window.<T>into(new GlobalWindows())
        .triggering(DefaultTrigger.of())
        .discardingFiredPanes();
  }

  /** Packs the elements of a collection that passed {@link #checkRows}, in the global window. */
  public static Flow<byte[]> pack(PCollection<?> input, String name, RowPacker packer) {
    return new BeamFlow<>(graph -> packed(input, name, packer));
  }

  private static <T> PCollection<byte[]> packed(
      PCollection<T> input, String name, RowPacker packer) {
    PCollection<T> global =
        input.getWindowingStrategy().equals(WindowingStrategy.globalDefault())
            ? input
            : input.apply(name + "InOneWindow", inOneWindow());
    Outcomes outcomes = PipelineContext.of(input.getPipeline()).outcomes();
    return global
        .apply(name, ParDo.of(new Pack<>(input.getToRowFunction(), packer, outcomes)))
        .setCoder(new ElementCoder<>());
  }

  /** Refuses a collection that has no end, or no fields that Beam knows of. */
  public static void checkRows(PCollection<?> input, String owner) {
    Errors.require(
        input.isBounded() == PCollection.IsBounded.BOUNDED,
        "The input of %s is unbounded. A job makes one commit when its input ends, so it needs a bounded one. To commit a stream in batches, give an append, update, upsert, merge or delete `withTriggeringFrequency`.",
        owner);
    checkSchema(input, owner);
  }

  static void checkSchema(PCollection<?> input, String owner) {
    Errors.require(
        input.hasSchema(),
        "The input of %s has no schema. Call setRowSchema on a PCollection of Rows, or give its class a schema. %s",
        owner,
        BeamTypes.SCHEMA_ADVICE);
    Errors.require(
        input.getSchema().getFieldCount() > 0,
        "The schema of the input of %s has no fields. %s",
        owner,
        BeamTypes.SCHEMA_ADVICE);
  }

  private static final class Pack<T> extends DoFn<T, byte[]> {
    private static final long serialVersionUID = 1L;

    private final SerializableFunction<T, Row> toRow;
    private final RowPacker packer;
    private final Outcomes outcomes;
    private transient BiConsumer<Row, ByteWriter> writer;
    private transient ByteWriter chunk;

    Pack(SerializableFunction<T, Row> toRow, RowPacker packer, Outcomes outcomes) {
      this.toRow = toRow;
      this.packer = packer;
      this.outcomes = outcomes;
    }

    @StartBundle
    public void start() {
      writer = packer.newWriter();
      chunk = new ByteWriter();
    }

    @ProcessElement
    public void process(ProcessContext context) {
      try {
        int start = chunk.size();
        writer.accept(toRow.apply(context.element()), chunk);
        Limits.checkRowBytes(chunk.size() - start);
      } catch (RuntimeException e) {
        throw outcomes.failed(e);
      }
      if (chunk.size() >= BYTES) {
        context.output(chunk.toArray());
        chunk.clear();
      }
    }

    @FinishBundle
    public void finish(FinishBundleContext context) {
      if (chunk.size() > 0) {
        context.output(
            chunk.toArray(), GlobalWindow.INSTANCE.maxTimestamp(), GlobalWindow.INSTANCE);
      }
      chunk = new ByteWriter();
    }
  }
}
