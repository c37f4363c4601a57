package io.lancebeam.evolve.internal.catchup;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.catchup.Message.Hashed;
import io.lancebeam.evolve.internal.catchup.Message.Matches;
import io.lancebeam.evolve.internal.catchup.Message.Read;
import io.lancebeam.evolve.internal.catchup.Message.Tally;
import io.lancebeam.evolve.internal.fragment.CheckedRows;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import io.lancebeam.evolve.internal.sort.SortedRows;
import io.lancebeam.evolve.internal.sort.Sorter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * A join that finds, for rows that have values, the equal rows of a target version. Rows are equal
 * if their inputs and their old values are, so no value is replaced that another writer has set.
 *
 * <p>Only hashes and offsets are shuffled. The writer of each fragment then fetches the values from
 * where they lie.
 *
 * @param inputs the columns that the values depend on
 * @param columns those that are written
 * @param hasOldValues false if the columns are new
 */
public record Carry(List<Column> inputs, List<Column> columns, boolean hasOldValues, Rule rule)
    implements Serializable {
  private static final int ROWS_PER_BUCKET = 1 << 17;
  private static final int GROUPS_PER_FLUSH = 1 << 18;
  private static final HashFunction HASH = Hashing.murmur3_128();

  /** The join for the values of a target. */
  public static Carry of(List<Column> inputs, ColumnTarget target, Rule rule) {
    boolean hasOldValues = target.mode() != Mode.ADD;
    return new Carry(
        inputs.stream()
            .filter(input -> !hasOldValues || Column.find(target.columns(), input.name()).isEmpty())
            .toList(),
        target.columns(),
        hasOldValues,
        rule);
  }

  /** The first messages of a join. */
  public static List<Message> tasks(Snapshot target, List<Side> sides) {
    int buckets =
        (int) Math.min(1 << 16, 1 + sides.stream().mapToLong(Side::rows).sum() / ROWS_PER_BUCKET);
    List<Message> tasks = new ArrayList<>();
    sides.forEach(side -> tasks.add(new Read(tasks.size(), target, buckets, side)));
    tasks.add(Tally.of(-tasks.stream().mapToLong(Message::weight).sum(), TaskResult.EMPTY));
    return tasks;
  }

  /** Turns the tasks into {@link Matches}, and tallies. */
  public Flow<Message> match(Flow<Message> tasks) {
    Flow<Message> hashed =
        step("HashRows", tasks, Read.class, (reads, out) -> reads.forEach(read -> hash(read, out)));
    return step(
        "MatchRows",
        hashed,
        Hashed.class,
        (chunks, out) -> new Bucket(this, chunks.get(0).target()).match(chunks, out));
  }

  /**
   * Writes a file for each fragment that has matches, and finds the values that others have
   * changed.
   */
  public Flow<Message> write(Flow<Message> matched, ColumnTarget pinned, RowChecks checks) {
    return step(
        "WriteFiles",
        matched,
        Message.Work.class,
        (group, out) -> {
          Snapshot version = group.get(0).target();
          if (group.get(0) instanceof Matches) {
            out.accept(
                Tally.of(
                    0, writeFile(pinned.job().at(version), checks, only(Matches.class, group))));
          } else {
            new Bucket(this, version).findChangedValues(only(Message.Unpaired.class, group), out);
          }
        });
  }

  private TaskResult writeFile(JobContext job, RowChecks checks, List<Matches> matches) {
    int fragment = matches.get(0).fragment();
    ColumnTarget target = new ColumnTarget(job, columns, hasOldValues ? Mode.UPDATE : Mode.ADD);
    try (Sorter rows = fetch(job, matches)) {
      return target
          .writer()
          .write(fragment, () -> CheckedRows.of(target, checks, fragment, rows.finish()));
    }
  }

  /**
   * Shuffles the messages, gives those of one kind to the work, and passes the others on. Its tally
   * records the {@link Message#weight} of what it took, less that of what it gave.
   */
  private static <T extends Message> Flow<Message> step(
      String name, Flow<Message> input, Class<T> kind, Flow.FlatFn<List<T>, Message> work) {
    return Flow.group(
        name,
        input,
        Message.class,
        Message::key,
        (group, out) -> {
          List<T> own = only(kind, group);
          List<Message> tallies = new ArrayList<>(only(Tally.class, group));
          long[] balance = {own.stream().mapToLong(Message::weight).sum()};
          group.stream()
              .filter(message -> !kind.isInstance(message) && !(message instanceof Tally))
              .forEach(out);
          if (!own.isEmpty()) {
            work.apply(
                own,
                message -> {
                  if (message instanceof Tally) {
                    tallies.add(message);
                  } else {
                    balance[0] -= message.weight();
                    out.accept(message);
                  }
                });
          }
          tallies.add(Tally.of(balance[0], TaskResult.EMPTY));
          out.accept(Tally.sum(tallies));
        });
  }

  /** The messages of one kind. */
  public static <T> List<T> only(Class<T> kind, List<? extends Message> messages) {
    return messages.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  long hashOfNulls() {
    return HASH.hashBytes(new byte[columns.size()]).asLong();
  }

  private void hash(Read task, Consumer<Message> out) {
    Side side = task.side();
    Values given = side.values();
    RoaringBitmap offsets = side.offsets();
    // A checkpoint's files may be gone. Its rows are then computed again.
    if (offsets.isEmpty()
        || (side.role() == Side.Role.ANSWERED && !requireNonNull(given).isWhole())) {
      return;
    }
    TableState table = side.table();
    List<Column> read =
        Stream.concat(inputs.stream(), hasOldValues ? columns.stream() : Stream.empty()).toList();
    Map<EqualRows.Key, EqualRows> groups = new LinkedHashMap<>();
    ByteWriter cells = new ByteWriter();
    ByteReader hash = new ByteReader();
    long nulls = hashOfNulls();
    try (LiveRows rows = LiveRows.at(table, table.fragment(side.fragment()), read, offsets);
        SortedRows values = given == null ? SortedRows.none() : given.read(offsets)) {
      boolean more = values.next();
      for (int offset : offsets) {
        boolean hasValue = more && values.offset == offset;
        if (!hasValue && side.role() == Side.Role.ANSWERED) {
          continue;
        }
        rows.seek(offset);
        cells.clear();
        rows.cursor().write(0, inputs.size(), cells);
        int end = cells.size();
        rows.cursor().write(inputs.size(), read.size(), cells);
        long old =
            hasOldValues ? HASH.hashBytes(cells.array(), end, cells.size() - end).asLong() : nulls;
        long value =
            hasValue ? HASH.hashBytes(values.bytes, values.start, values.length).asLong() : old;
        hash.at(HASH.hashBytes(cells.array(), 0, end).asBytes(), 0);
        boolean changed = value != old || side.role() == Side.Role.ANSWERED;
        EqualRows.Key key = new EqualRows.Key(hash.readLong(), hash.readLong(), old, changed);
        groups.computeIfAbsent(key, any -> new EqualRows(side, key, value)).add(offset, value);
        more = hasValue ? values.next() : more;
        if (groups.size() == GROUPS_PER_FLUSH) {
          flush(task, groups, out);
        }
      }
    }
    flush(task, groups, out);
  }

  private void flush(Read task, Map<EqualRows.Key, EqualRows> groups, Consumer<Message> out) {
    Map<Integer, ByteWriter> buckets = new HashMap<>();
    for (EqualRows rows : groups.values()) {
      int bucket = Math.floorMod(rows.key.low() ^ rule.oldPart(rows.key), task.buckets());
      rows.write(buckets.computeIfAbsent(bucket, any -> new ByteWriter()));
    }
    buckets.forEach(
        (bucket, rows) ->
            out.accept(
                new Hashed(bucket, task.target(), task.buckets(), task.side(), rows.toArray())));
    groups.clear();
  }

  /** The offsets of a fragment's rows that take values. */
  public static RoaringBitmap offsets(List<Matches> matches) {
    RoaringBitmap offsets = new RoaringBitmap();
    matches.forEach(chunk -> forEachPair(chunk, pair -> offsets.add((int) pair)));
    return offsets;
  }

  /**
   * Gives each match as its old offset in the high half of a number, and its new one in the low.
   */
  private static void forEachPair(Matches chunk, LongConsumer out) {
    for (ByteReader in = new ByteReader(chunk.rows()); in.hasMore(); ) {
      long old = in.readVarint();
      EqualRows.readOffsets(in, offset -> out.accept(old << 32 | offset));
    }
  }

  /** Fetches the values of a fragment's matches, into a sorter that the caller closes. */
  public static Sorter fetch(JobContext job, List<Matches> matches) {
    Sorter sorter = new Sorter(job, job.memoryBudget() / 2);
    try {
      matches.stream()
          .collect(Collectors.groupingBy(Matches::values))
          .forEach(
              (values, chunks) -> {
                LongStream.Builder pairs = LongStream.builder();
                chunks.forEach(chunk -> forEachPair(chunk, pairs));
                fetch(values, pairs.build().sorted().toArray(), sorter);
              });
      return sorter;
    } catch (RuntimeException e) {
      sorter.close();
      throw e;
    }
  }

  private static void fetch(Values values, long[] pairs, Sorter sorter) {

    RoaringBitmap old = new RoaringBitmap();
    Arrays.stream(pairs).forEach(pair -> old.add((int) (pair >>> 32)));
    ByteWriter chunk = new ByteWriter();
    int next = 0;
    try (SortedRows rows = values.read(old)) {
      while (rows.next()) {
        for (; next < pairs.length && pairs[next] >>> 32 == rows.offset; next++) {
          chunk.writeVarint(pairs[next] & 0xFFFF_FFFFL);
          chunk.writeSized(rows.bytes, rows.start, rows.length);
          if (chunk.size() >= Keyed.CHUNK_BYTES || next == pairs.length - 1) {
            sorter.add(new ByteReader(chunk.toArray()));
            chunk.clear();
          }
        }
      }
    }
    Preconditions.checkState(next == pairs.length, "Values are missing from %s", values);
  }
}
