package io.lancebeam.files.parquet;

import io.lancebeam.core.storage.SpillFile;
import io.lancebeam.files.SourceFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.bytes.ByteBufferAllocator;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads some column chunks of one row group. */
final class RowGroupReader implements AutoCloseable {
  /**
   * The library fetches the chunks whole. Larger ones go into a mapped temporary file, and not onto
   * the heap.
   */
  private static final long MAX_BYTES_ON_HEAP = 32 << 20;

  private final SpillFile spill = new SpillFile();
  private final List<LeafReader> readers = new ArrayList<>();

  /** Fetches the chunks. The library is given a footer that has these alone, as flat columns. */
  RowGroupReader(SourceFile file, List<Chunk> chunks, long rows) {
    BlockMetaData group = new BlockMetaData();
    group.setRowCount(rows);
    List<ColumnDescriptor> columns = new ArrayList<>();
    for (Chunk chunk : chunks) {
      ColumnDescriptor column = chunk.leaf().descriptor("column" + columns.size());
      columns.add(column);
      group.addColumn(chunk.metadata(column));
    }
    MessageType schema =
        new MessageType(
            "chunks", columns.stream().<Type>map(ColumnDescriptor::getPrimitiveType).toList());
    ParquetMetadata footer =
        new ParquetMetadata(new FileMetaData(schema, Map.of(), ""), List.of(group));
    boolean large = group.getCompressedSize() > MAX_BYTES_ON_HEAP;
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new PageCodecs())
            .usePageChecksumVerification()
            .withAllocator(large ? new Mapped(spill) : new HeapByteBufferAllocator())
            .build();
    StoredFile input = new StoredFile(file);
    try (ParquetFileReader reader =
        new ParquetFileReader(input, footer, options, input.newStream())) {
      reader.setRequestedSchema(columns);
      PageReadStore pages = reader.readRowGroup(0);
      for (ColumnDescriptor column : columns) {
        readers.add(
            new LeafReader(chunks.get(readers.size()).leaf(), column, pages.getPageReader(column)));
      }
    } catch (IOException | RuntimeException | VirtualMachineError e) {
      close();
      throw Corruption.undecodable("a page", e);
    }
  }

  /** A reader for each chunk, in their order. */
  List<LeafReader> readers() {
    return readers;
  }

  @Override
  public void close() {
    spill.close();
  }

  private record Mapped(SpillFile spill) implements ByteBufferAllocator {
    @Override
    public ByteBuffer allocate(int size) {
      return spill.map(size);
    }

    @Override
    public void release(ByteBuffer buffer) {}

    @Override
    public boolean isDirect() {
      return true;
    }
  }
}
