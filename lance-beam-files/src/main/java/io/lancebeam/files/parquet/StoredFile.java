package io.lancebeam.files.parquet;

import io.lancebeam.files.SourceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** A file of a store, which parquet-java reads by ranges. */
record StoredFile(SourceFile file) implements InputFile {
  /** Shorter reads are served from a window of this size, so most footers take one request. */
  private static final int WINDOW = 64 << 10;

  /** A local file is copied through native memory as large as each read. */
  private static final int STEP = 256 << 10;

  @Override
  public long getLength() {
    return file.info().size();
  }

  @Override
  public SeekableInputStream newStream() {
    return new Ranges();
  }

  @Override
  public String toString() {
    return file.uri();
  }

  /** It holds a file or a connection only during a call. */
  private final class Ranges extends SeekableInputStream {
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowStart;
    private long position;

    @Override
    public void readFully(ByteBuffer target) {
      int length = target.remaining();
      Corruption.check(position >= 0 && length <= getLength() - position, "it ends too early");
      if (length >= WINDOW) {
        fetch(position, target);
      } else {
        if (position < windowStart || position + length > windowStart + window.limit()) {
          window = ByteBuffer.allocate((int) Math.min(WINDOW, getLength()));
          windowStart = Math.min(position, getLength() - window.limit());
          fetch(windowStart, window);
        }
        target.put(window.array(), (int) (position - windowStart), length);
      }
      position += length;
    }

    @Override
    public void readFully(byte[] target, int start, int length) {
      readFully(ByteBuffer.wrap(target, start, length));
    }

    @Override
    public void readFully(byte[] target) {
      readFully(ByteBuffer.wrap(target));
    }

    private void fetch(long start, ByteBuffer target) {
      byte[] step = new byte[Math.min(STEP, target.remaining())];
      try (InputStream in = file.storage().read(file.uri(), start, target.remaining())) {
        while (target.hasRemaining()) {
          int got = in.readNBytes(step, 0, Math.min(step.length, target.remaining()));
          Corruption.check(got > 0, "it is shorter than when the job began");
          target.put(step, 0, got);
        }
      } catch (IOException | RuntimeException e) {
        throw file.storage().failure("read", file.uri(), e);
      }
    }

    @Override
    public int read(ByteBuffer target) {
      int length = target.remaining();
      readFully(target);
      return length;
    }

    @Override
    public int read(byte[] target, int start, int length) {
      return read(ByteBuffer.wrap(target, start, length));
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      readFully(one);
      return one[0] & 0xff;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void seek(long to) {
      position = to;
    }
  }
}
