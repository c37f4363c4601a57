package io.lancebeam.io.internal.cells;

import io.lancebeam.io.internal.Limits;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growing byte array to append to. Numbers are little-endian. */
public final class Out {
  static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int LARGEST = Integer.MAX_VALUE - 16;

  private byte[] bytes;
  private int size;

  public Out() {
    this(64);
  }

  public Out(int capacity) {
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

  public void writeInt(int value) {
    ensure(4);
    INT.set(bytes, size, value);
    size += 4;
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
    long rest = value;
    while ((rest & ~0x7fL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
  }

  public void writeZigzag(long value) {
    writeVarint((value << 1) ^ (value >> 63));
  }

  public void write(byte[] source, int start, int length) {
    ensure(length);
    System.arraycopy(source, start, bytes, size, length);
    size += length;
  }

  /** A length, then the bytes. */
  public void writeSized(byte[] source, int start, int length) {
    writeVarint(length);
    write(source, start, length);
  }

  public void writeSized(Out source) {
    writeSized(source.bytes, 0, source.size);
  }

  /** A stream that appends here. */
  public OutputStream asStream() {
    return new OutputStream() {
      @Override
      public void write(int value) {
        writeByte(value);
      }

      @Override
      public void write(byte[] source, int start, int length) {
        Out.this.write(source, start, length);
      }
    };
  }
}
