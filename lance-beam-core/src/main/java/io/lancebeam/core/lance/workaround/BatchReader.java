package io.lancebeam.core.lance.workaround;

import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.types.Column;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.c.ArrowArray;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.CDataDictionaryProvider;
import org.apache.arrow.c.Data;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.util.MemoryUtil;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.lance.Dataset;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.ScanOptions;

/**
 * Reads the batches of one of Lance's scans, with booleans on their right rows.
 *
 * <p>Lance hands over a slice of a boolean array as the whole bitmap and an offset, which Arrow's
 * Java importer ignores: the values would be those of other rows. So this class takes each batch
 * from the reader's C stream itself, and moves such bitmaps to offset 0 before the import.
 */
public final class BatchReader implements AutoCloseable {
  // Where the members of the C Data Interface's ArrowArray are.
  private static final int LENGTH = 0;
  private static final int OFFSET = 16;
  private static final int BUFFER_COUNT = 24;
  private static final int CHILD_COUNT = 32;
  private static final int BUFFERS = 40;
  private static final int CHILDREN = 48;

  private final LanceScanner scanner;
  private final ArrowReader reader;
  private final BufferAllocator allocator;
  private final List<ArrowBuf> moved = new ArrayList<>();

  public BatchReader(Dataset dataset, ScanOptions.Builder options) throws Exception {
    allocator = dataset.allocator();
    scanner = dataset.newScan(options.build());
    try {
      reader = scanner.scanBatches();
    } catch (Exception e) { // Lance throws IOException without declaring it.
      scanner.close();
      throw e;
    }
  }

  /** Decodes all of a scan's rows, and counts them. */
  public static long countRows(Dataset dataset, ScanOptions.Builder options) throws Exception {
    long rows = 0;
    try (BatchReader batches = new BatchReader(dataset, options)) {
      while (batches.reader.loadNextBatch()) {
        rows += batches.root().getRowCount();
      }
    }
    return rows;
  }

  /** The current batch. Its schema is known before the first is loaded. */
  public VectorSchemaRoot root() throws IOException {
    return reader.getVectorSchemaRoot();
  }

  public DictionaryProvider dictionaries() {
    return reader;
  }

  /** One of Lance's own columns of the current batch, such as the row addresses. */
  public UInt8Vector numbers(String column) throws IOException {
    return (UInt8Vector) root().getVector(column);
  }

  /** Reads a column of the current batch as cells. */
  public VectorReader cells(Column column) throws IOException {
    return VectorReader.of(column.type(), root().getVector(column.name()), reader);
  }

  /** Appends a row's cells of these columns, given its place in the current batch. */
  public VectorReader cells(List<Column> columns) throws IOException {
    return cells(reader, columns);
  }

  /** The same for a reader that is not a scan's. */
  public static VectorReader cells(ArrowReader batch, List<Column> columns) throws IOException {
    VectorSchemaRoot root = batch.getVectorSchemaRoot();
    VectorReader[] readers =
        columns.stream()
            .map(column -> VectorReader.of(column.type(), root.getVector(column.name()), batch))
            .toArray(VectorReader[]::new);
    return (row, out) -> {
      for (VectorReader reader : readers) {
        reader.write(row, out);
      }
    };
  }

  public boolean next() throws IOException {
    VectorSchemaRoot root = root();
    if (root.getFieldVectors().stream().noneMatch(BatchReader::hasBooleans)) {
      return reader.loadNextBatch();
    }
    root.clear();
    releaseMoved();
    try (ArrowArray array = ArrowArray.allocateNew(allocator)) {
      member("ownedStream", ArrowArrayStream.class).getNext(array);
      if (array.snapshot().release == 0) {
        return false;
      }
      realign(array.memoryAddress());
      Data.importIntoVectorSchemaRoot(
          allocator, array, root, member("provider", CDataDictionaryProvider.class));
      return true;
    }
  }

  private static boolean hasBooleans(FieldVector vector) {
    return vector.getField().getType() instanceof ArrowType.Bool
        || vector.getChildrenFromFields().stream().anyMatch(BatchReader::hasBooleans);
  }

  private <T> T member(String name, Class<T> type) {
    try {
      Field field = reader.getClass().getDeclaredField(name);
      field.setAccessible(true);
      return type.cast(field.get(reader));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(
          "This version of Arrow is not supported. Import lance-beam-bom in your build.", e);
    }
  }

  /** Arrow's Rust library gives an offset to no array but a boolean, whose buffers are bitmaps. */
  private void realign(long array) {
    long offset = MemoryUtil.getLong(array + OFFSET);
    for (int i = 0; offset != 0 && i < MemoryUtil.getLong(array + BUFFER_COUNT); i++) {
      long pointer = MemoryUtil.getLong(array + BUFFERS) + 8L * i;
      if (MemoryUtil.getLong(pointer) != 0) {
        MemoryUtil.putLong(
            pointer, move(MemoryUtil.getLong(pointer), offset, MemoryUtil.getLong(array + LENGTH)));
      }
    }
    MemoryUtil.putLong(array + OFFSET, 0);
    for (int i = 0; i < MemoryUtil.getLong(array + CHILD_COUNT); i++) {
      realign(MemoryUtil.getLong(MemoryUtil.getLong(array + CHILDREN) + 8L * i));
    }
  }

  private long move(long bitmap, long offset, long length) {
    ArrowBuf copy = allocator.buffer(length / 8 + 8);
    moved.add(copy);
    copy.setZero(0, copy.capacity());
    for (long bit = 0; bit < length; bit++) {
      int value = (MemoryUtil.getByte(bitmap + ((offset + bit) >> 3)) >> ((offset + bit) & 7)) & 1;
      copy.setByte(bit >> 3, copy.getByte(bit >> 3) | value << (bit & 7));
    }
    return copy.memoryAddress();
  }

  private void releaseMoved() {
    moved.forEach(ArrowBuf::close);
    moved.clear();
  }

  @Override
  public void close() throws Exception {
    AutoCloseables.close(reader, this::releaseMoved, scanner);
  }
}
