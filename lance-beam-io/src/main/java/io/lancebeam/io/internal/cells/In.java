package io.lancebeam.io.internal.cells;

import java.io.InputStream;

/** A position in a byte array, from which it reads what {@link Out} wrote. */
public final class In {
  private byte[] bytes;
  private int position;

  public In() {
    this(new byte[0]);
  }

  public In(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Moves to a place in another array, and returns this. */
  public In at(byte[] bytes, int position) {
    this.bytes = bytes;
    this.position = position;
    return this;
  }

  public byte[] array() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public boolean hasMore() {
    return position < bytes.length;
  }

  /** Passes over this many bytes, and returns where they start. */
  public int skip(int length) {
    position += length;
    return position - length;
  }

  public byte readByte() {
    return bytes[position++];
  }

  public int readInt() {
    return (int) Out.INT.get(bytes, skip(4));
  }

  public long readLong() {
    return (long) Out.LONG.get(bytes, skip(8));
  }

  public long readVarint() {
    byte next = bytes[position++];
    if (next >= 0) {
      return next;
    }
    long value = next & 0x7f;
    for (int shift = 7; next < 0; shift += 7) {
      next = bytes[position++];
      value |= (long) (next & 0x7f) << shift;
    }
    return value;
  }

  public int readLength() {
    return (int) readVarint();
  }

  public long readZigzag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }

  /** A stream that reads from here to the end of the array. */
  public InputStream asStream() {
    return new InputStream() {
      @Override
      public int read() {
        return hasMore() ? readByte() & 0xff : -1;
      }

      @Override
      public int read(byte[] target, int start, int length) {
        int available = Math.min(length, bytes.length - position);
        System.arraycopy(bytes, In.this.skip(available), target, start, available);
        return available == 0 && length > 0 ? -1 : available;
      }
    };
  }
}
