package io.lancebeam.evolve.internal.join;

import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.evolve.internal.fragment.Pairs;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import org.apache.beam.sdk.metrics.Metrics;

/** Looks a table's records up in a source's {@link KeyTable}, and remembers what matched. */
final class HashProbe {
  /** Spark holds all the Beam rows that are made of one batch of pairs. */
  private static final int PAIR_BYTES = 32 << 10;

  private final KeyTable source;
  private final BitSet matched = new BitSet();
  private final ByteWriter lefts = new ByteWriter();
  private final ByteReader values = new ByteReader();
  private int[] valuesAt = new int[64];
  private int pairs;
  private long bytes;
  private long unmatched;
  private long nullKeys;

  HashProbe(KeyTable source) {
    this.source = source;
  }

  void probe(Records record, Consumer<Located> out) {
    int entry = record.hasNullKey() ? -1 : source.find(record);
    if (source.keys().type() == JoinType.LEFT_ANTI) {
      lefts.write(record.bytes, record.payload, entry < 0 ? record.payloadLength : 0);
      if (lefts.size() >= PAIR_BYTES) {
        flush(out);
      }
      return;
    }
    if (entry < 0) {
      unmatched++;
      nullKeys += record.hasNullKey() ? 1 : 0;
      return;
    }
    matched.set(entry);
    if (source.isAmbiguous(entry)) {
      // The job will fail. Until then, no step may see a value that was picked by chance.
      return;
    }
    if (pairs == valuesAt.length) {
      valuesAt = Arrays.copyOf(valuesAt, 2 * pairs);
    }
    valuesAt[pairs] = source.values(entry);
    if (source.keys().left() == KeySpec.Left.PAYLOAD) {
      record.copyPayloadTo(lefts);
    } else {
      record.copyKeyAndPayloadTo(lefts);
    }
    bytes += values.at(source.arena(), valuesAt[pairs++]).readLength();
    if (bytes + lefts.size() >= PAIR_BYTES) {
      flush(out);
    }
  }

  void flush(Consumer<Located> out) {
    if (pairs > 0) {
      Metrics.counter("lance-beam", "rowsJoined").inc(pairs);
      out.accept(
          new Located.Matches(
              Pairs.sharing(lefts.toArray(), source.arena(), Arrays.copyOf(valuesAt, pairs))));
    } else if (lefts.size() > 0) {
      out.accept(new Located.UnmatchedLeftRows(lefts.toArray()));
    }
    lefts.clear();
    pairs = 0;
    bytes = 0;
  }

  BitSet matched() {
    return matched;
  }

  /** The table's counts. */
  TaskResult count() {
    return TaskResult.of(Count.ROWS_UNMATCHED_IN_TABLE, unmatched)
        .plus(Count.NULL_KEYS_IN_TABLE, nullKeys);
  }
}
