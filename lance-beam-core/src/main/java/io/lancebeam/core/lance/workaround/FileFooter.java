package io.lancebeam.core.lance.workaround;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.util.List;

/**
 * The metadata at the end of a data file of format 2, which Lance's Java library does not give out.
 * Field numbers are from Lance's file2.proto.
 *
 * @param start the offset in the file of the bytes that were read
 */
@SuppressWarnings("ArrayRecordComponent") // Footers are never compared.
record FileFooter(Storage storage, String uri, long start, byte[] bytes) {
  /** Three offsets, two counts, the version and the magic number. */
  private static final int FIXED_BYTES = 40;

  /** An offset and a size. */
  private static final int ENTRY_BYTES = 16;

  static FileFooter read(TableRef table, NewFile file) {
    return read(table.storage(), table.dataFile(file.name()), file.bytes());
  }

  /** A size of 0 is unknown. */
  private static FileFooter read(Storage storage, String uri, long knownSize) {
    long size =
        knownSize > 0
            ? knownSize
            : storage
                .stat(uri)
                .orElseThrow(() -> Errors.storage("The data file " + uri + " is missing."))
                .size();
    long start = new ByteReader(storage.readFully(uri, size - FIXED_BYTES, Long.BYTES)).readLong();
    return new FileFooter(
        storage, uri, start, storage.readFully(uri, start, Math.toIntExact(size - start)));
  }

  /** The footer of a data file that a version names. */
  static FileFooter read(Snapshot snapshot, ProtoMessage file) {
    String name = file.text(FileEntry.PATH);
    String uri =
        file.has(FileEntry.BASE_ID)
            ? requireNonNull(Manifests.basePaths(snapshot).get(file.number(FileEntry.BASE_ID)))
                .dataFile(name)
            : snapshot.table().dataFile(name);
    return read(snapshot.table().storage(), uri, file.number(FileEntry.BYTES));
  }

  private ByteReader fixed(int offset) {
    return new ByteReader().at(bytes, bytes.length - FIXED_BYTES + offset);
  }

  private ByteReader entry(long table, int index) {
    return new ByteReader().at(bytes, Math.toIntExact(table - start) + index * ENTRY_BYTES);
  }

  int columns() {
    return fixed(28).readInt();
  }

  /** The pages of a column, as ranges of {@link #bytes}. */
  List<ProtoMessage> pages(int column) {
    ByteReader entry = entry(fixed(8).readLong(), column);
    return ProtoMessage.of(bytes).range(entry.readLong() - start, entry.readLong()).all(2);
  }

  /** The size of a column's pages. Blobs lie outside them. */
  long pageBytes(int column) {
    return pages(column).stream()
        .flatMap(page -> page.numbers(2).stream())
        .mapToLong(size -> size)
        .sum();
  }

  /**
   * Whether one of {@link #fields} is at the top. The fields of a blob's descriptor have no ids.
   */
  static boolean isColumn(ProtoMessage field) {
    return ManifestFields.parentOf(field) == SchemaField.NO_PARENT
        && ManifestFields.idOf(field) >= 0;
  }

  /** The fields of the file's schema, as a manifest has them. */
  List<ProtoMessage> fields() {
    ByteReader entry = entry(fixed(16).readLong(), 0);
    return ProtoMessage.of(
            storage.readFully(uri, entry.readLong(), Math.toIntExact(entry.readLong())))
        .message(1)
        .all(1);
  }
}
