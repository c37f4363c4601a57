package io.lancebeam.files.text;

import io.lancebeam.files.SourceFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.slf4j.LoggerFactory;

/**
 * A file's stored bytes. Storage failures leave here unchecked, so that the layers above cannot
 * mistake them for damaged content.
 */
final class FileBytes extends InputStream {
  private final SourceFile file;
  private final InputStream in;
  private long position;

  FileBytes(SourceFile file) {
    this.file = file;
    long size = file.info().size();
    in = size == 0 ? InputStream.nullInputStream() : file.storage().read(file.uri(), 0, size);
  }

  long position() {
    return position;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] target, int start, int length) {
    if (available() == 0) {
      return -1;
    }
    try {
      int count = in.read(target, start, Math.min(length, available()));
      if (count < 0) {
        throw new EOFException("the file became shorter while it was read");
      }
      position += count;
      return count;
    } catch (IOException | RuntimeException e) {
      throw file.storage().failure("read", file.uri(), e);
    }
  }

  /** Exact, because gzip looks for a further member only if this says that bytes are left. */
  @Override
  public int available() {
    return (int) Math.min(Integer.MAX_VALUE, file.info().size() - position);
  }

  @Override
  public void close() {
    try {
      in.close();
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(FileBytes.class).debug("Could not close {}.", file.uri());
    }
  }
}
