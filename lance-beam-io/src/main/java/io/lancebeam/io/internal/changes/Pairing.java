package io.lancebeam.io.internal.changes;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hashing;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.plan.Mapper;
import io.lancebeam.core.plan.Reducer;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.storage.SpillFile;
import io.lancebeam.core.types.Column;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;

/**
 * Turns changes by address into changes by key. The rows are hashed into buckets. In each, a row
 * that left and came back the same is no change, and one that came back with other values is an
 * update. A NULL key pairs with nothing. With no key, all of a row's values serve as one.
 */
record Pairing(List<Column> columns, List<Integer> keyPlaces, int buckets)
    implements Reducer<byte[]> {
  /**
   * It is fixed, so that a stream that resumes within a version finds the rows in the same order.
   */
  private static final long BUCKET_BYTES = 8 << 20;

  private static final int BUFFERED_BYTES = 16 << 20;
  private static final int MAX_BUCKETS = 1 << 20;

  static Pairing of(Diff diff, List<Split> splits) {
    long bytes = splits.stream().mapToLong(Split::bytes).sum();
    return new Pairing(
        diff.columns(),
        RowKeys.places(
            diff.columns(), diff.key().isEmpty() ? Column.names(diff.columns()) : diff.key()),
        (int) Math.min(MAX_BUCKETS, 1 + bytes / BUCKET_BYTES));
  }

  /** Reads a row's values, and gives its key. That is the whole row if a part is NULL. */
  private ByteBuffer readKey(ByteReader in, int[] starts) {
    Cells.index(columns, in, starts, 0);
    ByteWriter key = new ByteWriter(16);
    for (int place : keyPlaces) {
      if (in.array()[starts[place]] == Cells.NULL) {
        key.clear();
        key.writeByte(Cells.NULL);
        key.write(in.array(), starts[0], in.position() - starts[0]);
        break;
      }
      key.write(in.array(), starts[place], starts[place + 1] - starts[place]);
    }
    return ByteBuffer.wrap(key.array(), 0, key.size());
  }

  /** Rows on their way into buckets. */
  private final class Buffers implements Mapper.Bundle<byte[], Keyed> {
    private final Map<Long, ByteWriter> rows = new HashMap<>();
    private final int[] starts = new int[columns.size() + 1];
    private long bytes;

    void add(ByteReader in) {
      long bucket =
          Math.floorMod(
              Hashing.farmHashFingerprint64().hashBytes(readKey(in, starts)).asLong(), buckets);
      Cells.skip(ChangeType.COLUMN.type(), in);
      rows.computeIfAbsent(bucket, any -> new ByteWriter())
          .write(in.array(), starts[0], in.position() - starts[0]);
      bytes += in.position() - starts[0];
    }

    @Override
    public void add(byte[] chunk, Consumer<Keyed> out) {
      for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
        add(in);
      }
      if (isFull()) {
        finish(out);
      }
    }

    @Override
    public void finish(Consumer<Keyed> out) {
      rows.forEach((bucket, chunk) -> out.accept(new Keyed(bucket, chunk.toArray())));
      rows.clear();
      bytes = 0;
    }

    boolean isFull() {
      return bytes >= BUFFERED_BYTES;
    }
  }

  /** The rows of one key. */
  private record Rows(List<ByteBuffer> left, List<ByteBuffer> came) {
    void write(ByteWriter out) {
      Multiset<ByteBuffer> old = LinkedHashMultiset.create(left);
      List<ByteBuffer> changed = came.stream().filter(row -> !old.remove(row)).toList();
      Iterator<ByteBuffer> before = old.iterator();
      for (ByteBuffer row : changed) {
        boolean update = before.hasNext();
        if (update) {
          write(before.next(), ChangeType.UPDATE_BEFORE, out);
        }
        write(row, update ? ChangeType.UPDATE_AFTER : ChangeType.INSERT, out);
      }
      before.forEachRemaining(row -> write(row, ChangeType.DELETE, out));
    }

    private static void write(ByteBuffer row, ChangeType type, ByteWriter out) {
      out.write(row.array(), row.arrayOffset() + row.position(), row.remaining());
      type.write(out);
    }
  }

  @Override
  public Group<byte[]> open(long bucket) {
    Map<ByteBuffer, Rows> byKey = new LinkedHashMap<>();
    int[] starts = new int[columns.size() + 1];
    return new Group<>() {
      @Override
      public void add(byte[] chunk) {
        for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
          Rows rows =
              byKey.computeIfAbsent(
                  readKey(in, starts), any -> new Rows(new ArrayList<>(1), new ArrayList<>(1)));
          ByteBuffer row = ByteBuffer.wrap(chunk, starts[0], in.position() - starts[0]);
          ChangeType type = ChangeType.read(in);
          (type == ChangeType.DELETE || type == ChangeType.UPDATE_BEFORE
                  ? rows.left()
                  : rows.came())
              .add(row);
        }
      }

      @Override
      public void finish(Consumer<byte[]> out) {
        ByteWriter chunk = new ByteWriter();
        for (Iterator<Rows> keys = byKey.values().iterator(); keys.hasNext(); keys.remove()) {
          keys.next().write(chunk);
          if (chunk.size() >= Keyed.CHUNK_BYTES || (chunk.size() > 0 && !keys.hasNext())) {
            out.accept(chunk.toArray());
            chunk.clear();
          }
        }
      }
    };
  }

  /** Pairs chunks of changes through a shuffle. */
  Flow<byte[]> pair(Flow<byte[]> changes) {
    return Flow.shuffle(
        "PairByKey", changes.mapBundles("PartitionByKey", () -> new Buffers()), this);
  }

  /** Pairs the splits' changes on this thread, through a spill file. */
  RowCursor open(List<Split> splits) {
    SpillFile spill = new SpillFile();
    Map<Long, List<Supplier<byte[]>>> chunks = new TreeMap<>();
    Buffers buffers = new Buffers();
    ByteWriter row = new ByteWriter();
    BiConsumer<Long, Supplier<byte[]>> keep =
        (bucket, chunk) -> chunks.computeIfAbsent(bucket, any -> new ArrayList<>()).add(chunk);
    try (RowCursor rows =
        RowCursor.concat(
            splits.stream().<Supplier<RowCursor>>map(split -> split::open).iterator(), () -> {})) {
      for (ByteReader in = new ByteReader(); rows.next(row); row.clear()) {
        buffers.add(in.at(row.array(), 0));
        if (buffers.isFull()) {
          buffers.finish(full -> keep.accept(full.key(), spill.store(full.chunk())));
        }
      }
    } catch (RuntimeException e) {
      spill.close();
      throw e;
    }
    buffers.finish(rest -> keep.accept(rest.key(), rest::chunk));
    List<Column> changeColumns =
        Stream.concat(columns.stream(), Stream.of(ChangeType.COLUMN)).toList();
    return RowCursor.concat(
        chunks.values().stream()
            .<Supplier<RowCursor>>map(bucket -> () -> RowCursor.of(paired(bucket), changeColumns))
            .iterator(),
        spill::close);
  }

  private byte[] paired(List<Supplier<byte[]>> bucket) {
    ByteWriter rows = new ByteWriter();
    try (Group<byte[]> group = open(0)) {
      bucket.forEach(chunk -> group.add(chunk.get()));
      group.finish(chunk -> rows.write(chunk, 0, chunk.length));
    }
    return rows.toArray();
  }
}
