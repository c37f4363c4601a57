package io.lancebeam.evolve.internal.sort;

import io.lancebeam.core.storage.SpillFile;
import io.lancebeam.core.storage.Storage;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * A file of sorted rows: for each a big-endian offset and length of four bytes, then its cells.
 * Checkpoints name such files, so this and the format of cells are stored formats.
 *
 * @param checksum the CRC-32C of the whole file
 */
public record Run(String uri, long bytes, long firstOffset, long checksum) implements Serializable {
  /** Well below the size that S3 takes in one request. */
  private static final long MAX_BYTES = 256 << 20;

  private static final int BUFFER_BYTES = 1 << 16;

  /** Writes all the rows into new files in the folder. */
  public static List<Run> stage(SortedRows rows, String folder, Storage storage) {
    List<Run> runs = new ArrayList<>();
    AtomicBoolean more = new AtomicBoolean(rows.next());
    while (more.get()) {
      String uri = folder + "/" + UUID.randomUUID() + ".run";
      long first = rows.offset;
      CRC32C checksum = new CRC32C();
      long bytes =
          storage.write(
              uri,
              file -> more.set(write(rows, new CheckedOutputStream(file, checksum), MAX_BYTES)));
      runs.add(new Run(uri, bytes, first, checksum.getValue()));
    }
    return runs;
  }

  /** Writes all the rows, of which there is at least one, to the end of a spill file. */
  static MergedRows.Input spill(SortedRows rows, SpillFile file) {
    rows.next();
    long first = rows.offset;
    long start = file.size();
    CRC32C checksum = new CRC32C();
    file.append(end -> write(rows, new CheckedOutputStream(end, checksum), Long.MAX_VALUE));
    Run run =
        new Run(
            System.getProperty("java.io.tmpdir"), file.size() - start, first, checksum.getValue());
    return new MergedRows.Input(
        first, () -> new Reader(run, Storage.AMBIENT, file.read(start, run.bytes)));
  }

  /** Writes from the current row on, until the limit is reached. Tells whether rows are left. */
  private static boolean write(SortedRows rows, OutputStream file, long limit) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file, BUFFER_BYTES));
    boolean more;
    do {
      out.writeLong(rows.offset << 32 | rows.length);
      out.write(rows.bytes, rows.start, rows.length);
      more = rows.next();
    } while (more && out.size() < limit);
    out.flush();
    return more;
  }

  /** Whether the file is there, byte for byte as it was written. */
  public boolean isWhole(Storage storage) {
    if (storage.stat(uri).filter(file -> file.size() == bytes).isEmpty()) {
      return false;
    }
    try (CheckedInputStream in =
        new CheckedInputStream(storage.read(uri, 0, bytes), new CRC32C())) {
      in.transferTo(OutputStream.nullOutputStream());
      return in.getChecksum().getValue() == checksum;
    } catch (IOException e) {
      throw storage.failure("read", uri, e);
    }
  }

  /** The rows of several runs, in one pass. */
  public static SortedRows merge(List<Run> runs, Storage storage) {
    return new MergedRows(SortedRows.none(), runs.stream().map(run -> run.in(storage)).toList());
  }

  /** The rows. The file is opened at the first of them, and checked at the last. */
  MergedRows.Input in(Storage storage) {
    return new MergedRows.Input(
        firstOffset, () -> new Reader(this, storage, storage.read(uri, 0, bytes)));
  }

  private static final class Reader extends SortedRows {
    private final Run run;
    private final Storage storage;
    private final CRC32C checksum = new CRC32C();
    private final DataInputStream in;
    private long unread;

    Reader(Run run, Storage storage, InputStream file) {
      this.run = run;
      this.storage = storage;
      this.unread = run.bytes;
      this.in =
          new DataInputStream(
              new BufferedInputStream(new CheckedInputStream(file, checksum), BUFFER_BYTES));
    }

    @Override
    public boolean next() {
      if (unread == 0) {
        bytes = new byte[0];
        return false;
      }
      try {
        long header = in.readLong();
        offset = header >>> 32;
        length = (int) header;
        unread -= 8L + length;
        if (length >= 0 && unread >= 0) {
          bytes = new byte[length];
          in.readFully(bytes);
        }
        if (length < 0 || unread < 0 || (unread == 0 && checksum.getValue() != run.checksum)) {
          throw new IOException("The staged file is damaged");
        }
        return true;
      } catch (IOException e) {
        throw storage.failure("read", run.uri, e);
      }
    }

    @Override
    public void close() {
      try {
        in.close();
      } catch (IOException e) {
        throw storage.failure("read", run.uri, e);
      }
    }
  }
}
