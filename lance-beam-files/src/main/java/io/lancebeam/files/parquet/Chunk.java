package io.lancebeam.files.parquet;

import io.lancebeam.core.Errors;
import io.lancebeam.files.SourceFile;
import java.io.Serializable;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/**
 * Where one leaf's pages lie in a row group. Unlike the library's metadata, it can be sent to a
 * worker.
 *
 * @param entries its values, NULLs and empty lists
 */
record Chunk(Leaf leaf, long start, long length, CompressionCodecName codec, long entries)
    implements Serializable {
  /** Refuses a chunk that cannot be this leaf's in a row group of this file. */
  static Chunk of(Leaf leaf, BlockMetaData group, SourceFile file) {
    Errors.require(
        group.getPath() == null || group.getPath().isEmpty(),
        "The file only points to data in other files. Read those instead.");
    ColumnChunkMetaData stored = group.getColumns().get(leaf.index());
    if (stored.isEncrypted()) {
      throw Footer.encrypted();
    }
    long start = stored.getStartingPos();
    long length = stored.getTotalSize();
    long entries = stored.getValueCount();
    Corruption.check(
        start >= 4 && length > 0 && length <= file.info().size() - start,
        "a column lies outside the file");
    Corruption.check(
        leaf.maxRepetition() == 0 ? entries == group.getRowCount() : entries >= group.getRowCount(),
        "a column and its row group disagree on the number of rows");
    return new Chunk(leaf, start, length, stored.getCodec(), entries);
  }

  ColumnChunkMetaData metadata(ColumnDescriptor column) {
    return ColumnChunkMetaData.get(
        ColumnPath.get(column.getPath()),
        column.getPrimitiveType(),
        codec,
        null,
        Set.of(),
        null,
        start,
        0,
        entries,
        length,
        length);
  }
}
