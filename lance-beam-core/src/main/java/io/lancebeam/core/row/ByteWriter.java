package io.lancebeam.core.row;

import io.lancebeam.core.Limits;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array to append to. Numbers are little-endian. */
public final class ByteWriter extends OutputStream {

  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** The bit of each byte that continues a varint. */
  static final long HIGH_BITS = 0x8080808080808080L;

  private static final int LARGEST = Integer.MAX_VALUE - 16;

  private byte[] bytes;
  private int size;

  public ByteWriter() {
    this(64);
  }

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  /** The backing array, which any later write may replace. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public void truncate(int size) {
    this.size = size;
  }

  public void clear() {
    size = 0;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** Appends this many bytes, with any content, and returns where they start. */
  public int reserve(int length) {
    ensure(length);
    size += length;
    return size - length;
  }

  private void ensure(int more) {
    if (more > bytes.length - size) {
      grow((long) size + more);
    }
  }

  private void grow(long needed) {
    if (needed > LARGEST) {
      Limits.checkRowBytes(needed);
    }
    long generous = bytes.length < 8 << 20 ? 2L * bytes.length : bytes.length + bytes.length / 4L;
    bytes = Arrays.copyOf(bytes, (int) Math.min(LARGEST, Math.max(needed + 16, generous)));
  }

  public void writeByte(int value) {
    ensure(1);
    bytes[size++] = (byte) value;
  }

  public void writeLong(long value) {
    ensure(8);
    LONG.set(bytes, size, value);
    size += 8;
  }

  /** The low {@code width} bytes of the value. */
  public void writeFixed(long value, int width) {
    ensure(8);
    LONG.set(bytes, size, value);
    size += width;
  }

  public void writeVarint(long value) {
    ensure(10);
    if (value >>> 7 == 0) {
      bytes[size++] = (byte) value;
    } else {
      size = putVarint(size, value);
    }
  }

  /** Returns where the varint ends. It may spoil the bytes after that, up to the tenth. */
  private int putVarint(int position, long value) {
    // Spreads 56 bits over eight bytes with no branch, since lengths vary at random.
    long word = (value & 0xfffffffL) | (value & 0xfffffff0000000L) << 4;
    word = (word & 0x00003fff00003fffL) | (word & 0x0fffc0000fffc000L) << 2;
    word = (word & 0x007f007f007f007fL) | (word & 0x3f803f803f803f80L) << 1;
    int width = varintBytes(value);
    if (width <= 8) {
      LONG.set(bytes, position, word | (HIGH_BITS & ((1L << (8 * width - 8)) - 1)));
    } else {
      LONG.set(bytes, position, word | HIGH_BITS);
      bytes[position + 8] = (byte) (value >>> 56);
      bytes[position + 9] = 1;
    }
    return position + width;
  }

  private static int varintBytes(long value) {
    return (70 - Long.numberOfLeadingZeros(value | 1)) / 7;
  }

  /**
   * Puts a varint into bytes that were reserved for it, and moves what follows if it needs more or
   * fewer. Returns how many it took.
   */
  public int fillVarint(int start, int reserved, int value) {
    int needed = varintBytes(value);
    if (needed != reserved) {
      int rest = size - start - reserved;
      ensure(needed);
      System.arraycopy(bytes, start + reserved, bytes, start + needed, rest);
      size = start + needed + rest;
    }
    for (int i = 0; i < needed - 1; i++) {
      bytes[start + i] = (byte) (value >>> (7 * i) | 0x80);
    }
    bytes[start + needed - 1] = (byte) (value >>> (7 * needed - 7));
    return needed;
  }

  /** Adds to each number of four or eight bytes, from a position to the end. */
  void addToEach(int start, int width, long amount) {
    for (int i = start; i < size; i += width) {
      if (width == 4) {
        ByteReader.INT.set(bytes, i, (int) ByteReader.INT.get(bytes, i) + (int) amount);
      } else {
        LONG.set(bytes, i, (long) LONG.get(bytes, i) + amount);
      }
    }
  }

  public void writeZigzag(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  @Override
  public void write(byte[] source, int start, int length) {
    ensure(length);
    if (length >= 8 && length <= 16) {
      // Most cells are short, and two words are copied sooner than a call is made.
      LONG.set(bytes, size, (long) LONG.get(source, start));
      LONG.set(bytes, size + length - 8, (long) LONG.get(source, start + length - 8));
    } else {
      System.arraycopy(source, start, bytes, size, length);
    }
    size += length;
  }

  /** A length, then the bytes. */
  public void writeSized(byte[] source, int start, int length) {
    writeVarint(length);
    write(source, start, length);
  }

  public void writeSized(ByteWriter source) {
    writeSized(source.bytes, 0, source.size);
  }

  @Override
  public void write(int value) {
    writeByte(value);
  }
}
