package io.lancebeam.evolve.internal.feed;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * A remembered delete. Its bytes are a stored format.
 *
 * @param high with {@code low}, a salted hash of the key
 * @param sequence the cells of the event's sequence columns
 * @param second when the delete was applied, since the epoch
 */
@SuppressWarnings("ArrayRecordComponent") // Only their hashes are compared.
public record Tombstone(long high, long low, byte[] sequence, long second) {
  static final Comparator<Tombstone> BY_HASH =
      (a, b) -> a.high == b.high ? Long.compare(a.low, b.low) : Long.compare(a.high, b.high);

  /** Whether its event has a greater sequence than the other's. */
  boolean follows(Tombstone other, Comparator<ByteReader> order) {
    return order.compare(new ByteReader(sequence), new ByteReader(other.sequence)) > 0;
  }

  public void write(ByteWriter out) {
    out.writeLong(high);
    out.writeLong(low);
    out.writeSized(sequence, 0, sequence.length);
    out.writeVarint(second);
  }

  static Tombstone read(ByteReader in) {
    long high = in.readLong();
    long low = in.readLong();
    byte[] sequence = Arrays.copyOfRange(in.array(), in.skip(in.readLength()), in.position());
    return new Tombstone(high, low, sequence, in.readVarint());
  }

  static List<Tombstone> readAll(byte[] chunk) {
    List<Tombstone> all = new ArrayList<>();
    for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
      all.add(read(in));
    }
    return all;
  }
}
