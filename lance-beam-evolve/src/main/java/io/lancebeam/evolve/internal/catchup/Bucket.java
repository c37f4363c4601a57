package io.lancebeam.evolve.internal.catchup;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.catchup.Message.Hashed;
import io.lancebeam.evolve.internal.catchup.Message.Matches;
import io.lancebeam.evolve.internal.catchup.Message.Tally;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Matches the rows of one bucket of a {@link Carry}. */
final class Bucket {
  private record Group(long high, long low, long old) {}

  private record Route(Values values, int fragment) {}

  private final Carry carry;
  private final Snapshot target;
  private final Map<Route, ByteWriter> matches = new HashMap<>();
  private final Map<Integer, LongStream.Builder> unpaired = new HashMap<>();
  private final Set<Integer> conflicts = new HashSet<>();
  private final Map<Count, Long> counts = new EnumMap<>(Count.class);
  private final long hashOfNulls;
  private int buckets = 1;
  private String reason = "";
  private long lost;
  private long surplus;

  /** Looking a route up takes long, and most rows go the way of the one before. */
  private @Nullable Side lastFrom;

  private @Nullable Side lastTo;
  private ByteWriter lastRows = new ByteWriter();

  Bucket(Carry carry, Snapshot target) {
    this.carry = carry;
    this.target = target;
    this.hashOfNulls = carry.hashOfNulls();
  }

  void match(List<Hashed> chunks, Consumer<Message> out) {
    Map<Group, List<EqualRows>> groups = new LinkedHashMap<>();
    for (Hashed chunk : chunks) {
      buckets = chunk.buckets();
      for (ByteReader in = new ByteReader(chunk.groups()); in.hasMore(); ) {
        EqualRows rows = EqualRows.read(chunk.side(), in);
        Group group = new Group(rows.key.high(), rows.key.low(), carry.rule().oldPart(rows.key));
        groups.computeIfAbsent(group, any -> new ArrayList<>(2)).add(rows);
      }
    }
    for (List<EqualRows> group : groups.values()) {
      group.sort(Comparator.comparingLong(EqualRows::firstAddress));
      carry.rule().match(group, this);
    }
    matches.forEach(
        (route, rows) ->
            out.accept(new Matches(route.fragment(), target, route.values(), rows.toArray())));
    unpaired.forEach(
        (bucket, rows) -> out.accept(new Message.Unpaired(bucket, target, rows.build().toArray())));
    out.accept(tally());
  }

  /**
   * Finds the rows whose old values another writer has changed: a row that the job changed is gone,
   * and one with the same inputs but other old values has appeared.
   */
  void findChangedValues(List<Message.Unpaired> chunks, Consumer<Message> out) {
    long[] all =
        chunks.stream().flatMapToLong(chunk -> Arrays.stream(chunk.inputsAndAddresses())).toArray();
    Set<Long> missing = new HashSet<>();
    for (int i = 0; i < all.length; i += 2) {
      if (all[i + 1] < 0) {
        missing.add(all[i]);
      }
    }
    for (int i = 0; i < all.length; i += 2) {
      if (all[i + 1] >= 0 && missing.contains(all[i])) {
        conflict(all[i + 1], "Another writer has changed %2$s in %1$s, where the job writes too.");
      }
    }
    out.accept(tally());
  }

  private Message tally() {
    TaskResult result = new TaskResult(counts, List.of(), List.of(), List.of(), List.of());
    return new Tally(0, result, lost, surplus, conflicts, reason);
  }

  /** Gives the values of one row to a range of the target's rows. */
  void give(EqualRows from, int row, EqualRows to, int first, int end) {
    if (!from.side.equals(lastFrom) || !to.side.equals(lastTo)) {
      lastFrom = from.side;
      lastTo = to.side;
      Route route = new Route(requireNonNull(from.side.values()), to.side.fragment());
      lastRows = matches.computeIfAbsent(route, any -> new ByteWriter());
    }
    lastRows.writeVarint(from.offset(row));
    to.writeOffsets(first, end, lastRows);
  }

  /** Notes by how much the two sides of a group differ in their number of rows. */
  void countUnpaired(List<EqualRows> group, List<EqualRows> changed, List<EqualRows> targets) {
    long more = 2 * EqualRows.total(targets) - EqualRows.total(group);
    if (more == 0 || (more < 0 && changed.isEmpty())) {
      return;
    }
    surplus += Math.max(0, more);
    lost += Math.min(EqualRows.total(changed), Math.max(0, -more));
    if (carry.hasOldValues()) {
      long inputs = group.get(0).key.high();
      unpaired
          .computeIfAbsent(Math.floorMod(inputs, buckets), any -> LongStream.builder())
          .add(inputs)
          .add(more < 0 ? -1 : targets.get(0).firstAddress());
    }
  }

  void count(Count count, long rows) {
    counts.merge(count, rows, Long::sum);
  }

  long hashOfNulls() {
    return hashOfNulls;
  }

  /**
   * Notes a row of the target that is in conflict.
   *
   * @param sentence a format, whose arguments are the row and the written columns
   */
  void conflict(long address, String sentence) {
    conflicts.add(Addresses.fragment(address));
    if (reason.isEmpty()) {
      reason = sentence.formatted(show(address), Errors.quote(Column.names(carry.columns())));
    }
  }

  private String show(long address) {
    if (carry.inputs().isEmpty()) {
      return "the row at address " + Addresses.show(address);
    }
    try (SortedRows row =
        new Values.InTable(target, Addresses.fragment(address), carry.inputs())
            .read(RoaringBitmap.bitmapOf((int) Addresses.offset(address)))) {
      row.next();
      return "the row with " + RowKeys.show(carry.inputs(), new ByteReader(row.bytes));
    }
  }
}
