package io.lancebeam.core.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Limits;
import io.lancebeam.core.lance.workaround.NullBlobs;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;
import org.lance.BlobFile;

/**
 * Reads a batch of a blob column, for which a scan gives descriptors: as descriptors in one form
 * for both blob versions, or as bytes that are fetched a blob at a time.
 */
final class BlobReader implements VectorReader, AutoCloseable {
  private static final int EXTERNAL = 3;

  private final OpenTable table;
  private final IntToLongFunction addresses;
  private final Column column;
  private final StructVector descriptors;
  private final @Nullable BaseIntVector rowIds;
  private final boolean version2;
  private final Map<Integer, BlobFile> files = new HashMap<>();

  /** The row ids are needed only to fetch bytes. The function gives each row's address. */
  BlobReader(
      OpenTable table,
      Column column,
      FieldVector descriptors,
      @Nullable FieldVector rowIds,
      IntToLongFunction addresses) {
    this.table = table;
    this.addresses = addresses;
    this.column = column;
    this.descriptors = (StructVector) descriptors;
    this.rowIds = (BaseIntVector) rowIds;
    this.version2 = this.descriptors.getChild("kind") != null;
  }

  /** Format 2.0 marks NULL by the position 1. For format 2.2, see {@link NullBlobs}. */
  boolean isNull(int index) {
    if (descriptors.isNull(index)) {
      return true;
    } else if (!column.nullable() || !isEmpty(index)) {
      return false;
    }
    return version2
        ? number("position", index) == 0
            && table.hidesNullBlobs(Addresses.fragment(addresses.applyAsLong(index)), column.name())
        : number("position", index) == 1;
  }

  private boolean isEmpty(int index) {
    return number("size", index) == 0 && number("kind", index) != EXTERNAL;
  }

  private long number(String field, int index) {
    BaseIntVector vector = (BaseIntVector) descriptors.getChild(field);
    return vector == null || vector.isNull(index) ? 0 : vector.getValueAsLong(index);
  }

  @Override
  public void write(int index, ByteWriter out) {
    if (isNull(index)) {
      out.writeByte(Cells.NULL);
      return;
    }
    out.writeByte(Cells.VALUE);
    if (column.type().kind() == Kind.BLOB) {
      byte[] bytes = isEmpty(index) ? new byte[0] : fetch(index);
      out.writeSized(bytes, 0, bytes.length);
      return;
    }
    for (String field : List.of("kind", "position", "size", "blob_id")) {
      out.writeByte(Cells.VALUE);
      out.writeZigzag(number(field, index));
    }
    FieldVector uris = descriptors.getChild("blob_uri");
    byte[] uri = (uris == null ? "" : Objects.toString(uris.getObject(index), "")).getBytes(UTF_8);
    out.writeByte(Cells.VALUE);
    out.writeSized(uri, 0, uri.length);
  }

  private byte[] fetch(int index) {
    if (!files.containsKey(index)) {
      openFrom(index);
    }
    try (BlobFile file = requireNonNull(files.remove(index))) {
      Limits.checkRowBytes(file.size());
      return file.read();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Lance leaves NULL and empty blobs out of its answer, so none is asked for. */
  private void openFrom(int first) {
    List<Integer> indexes =
        IntStream.range(first, descriptors.getValueCount())
            .filter(i -> !isNull(i) && !isEmpty(i))
            .boxed()
            .toList();
    List<BlobFile> opened =
        table.dataset.takeBlobs(
            indexes.stream().map(requireNonNull(rowIds)::getValueAsLong).toList(), column.name());
    if (opened.size() != indexes.size()) {
      throw new IllegalStateException(
          "Lance returned " + opened.size() + " blobs for " + indexes.size() + " rows");
    }
    for (int i = 0; i < opened.size(); i++) {
      files.put(indexes.get(i), opened.get(i));
    }
  }

  @Override
  public void close() throws IOException {
    for (BlobFile file : files.values()) {
      file.close();
    }
  }
}
