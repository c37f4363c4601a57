package io.lancebeam.files.parquet;

import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.SizeStatistics;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;

/** Estimates how many bytes one file's column chunks take as cells. */
final class SizeEstimator {
  private static final int SAMPLED_ENTRIES = 8192;

  /** The most that a sample takes as cells. */
  private static final int SAMPLED_BYTES = 4 << 20;

  /** A chunk is fetched whole, so no larger one is sampled. */
  private static final int LARGEST_SAMPLED = 16 << 20;

  private final Footer footer;
  private final Map<Integer, Double> meanBytes = new HashMap<>();

  SizeEstimator(Footer footer) {
    this.footer = footer;
  }

  double bytes(Node node, BlockMetaData group) {
    Leaf first = node.leaves().findFirst().orElseThrow();
    ColumnChunkMetaData chunk = group.getColumns().get(first.index());
    Type type = node.column().type();
    if (node.leaf() != null) {
      return chunk.getValueCount() + valueBytes(first, chunk);
    } else if (type.family() == Kind.Family.LIST && Cells.mayBeDense(type)) {
      return 4.0 * group.getRowCount() + nulls(chunk) + valueBytes(first, chunk);
    }
    return (type.kind() == Kind.STRUCT ? 1.0 : 3.0) * group.getRowCount()
        + node.children().stream().mapToDouble(child -> bytes(child, group)).sum();
  }

  private static long nulls(ColumnChunkMetaData chunk) {
    long nulls = chunk.getStatistics().getNumNulls();
    return nulls >= 0 && nulls <= chunk.getValueCount() ? nulls : 0;
  }

  private double valueBytes(Leaf leaf, ColumnChunkMetaData chunk) {
    double values = (double) (chunk.getValueCount() - nulls(chunk));
    if (leaf.type().width() > 0 || leaf.type().kind() == Kind.NULL) {
      return values * leaf.type().width();
    } else if (leaf.width() > 0) {
      return values * (1 + leaf.width());
    }
    long stated =
        Optional.ofNullable(chunk.getSizeStatistics())
            .flatMap(SizeStatistics::getUnencodedByteArrayDataBytes)
            .orElse(0L);
    if (stated > 0) {
      return values + stated;
    }
    double stored = (double) Math.max(chunk.getTotalUncompressedSize(), chunk.getTotalSize());
    // Where values share bytes, the chunk's size says little about theirs.
    boolean shared =
        chunk.getEncodings().stream()
            .anyMatch(each -> each.usesDictionary() || each == Encoding.DELTA_BYTE_ARRAY);
    return values > 0 && shared
        ? Math.max(stored, values * meanBytes.computeIfAbsent(leaf.index(), index -> sample(leaf)))
        : stored;
  }

  /** The mean bytes of a value at the start of one of the leaf's chunks. */
  private double sample(Leaf leaf) {
    double usual = (double) leaf.type().estimatedBytes();
    Optional<Chunk> largest =
        footer.groups().stream()
            .map(group -> Chunk.of(leaf, group, footer.file()))
            .filter(chunk -> chunk.length() <= LARGEST_SAMPLED)
            .max(Comparator.comparingLong(Chunk::length));
    if (largest.isEmpty()) {
      return usual;
    }
    try (RowGroupReader chunks = new RowGroupReader(footer.file(), List.of(largest.get()), 1)) {
      LeafReader reader = chunks.readers().get(0);
      ByteWriter out = new ByteWriter();
      int values = 0;
      for (int i = 0;
          values < SAMPLED_ENTRIES
              && i < 64 * SAMPLED_ENTRIES
              && out.size() < SAMPLED_BYTES
              && reader.hasNext();
          i++) {
        if (reader.definition() == leaf.maxDefinition()) {
          reader.writeValue(reader.repetition(), out);
          values++;
        } else {
          reader.skip(reader.repetition(), reader.definition());
        }
      }
      return values == 0 ? usual : (double) out.size() / values;
    } catch (RuntimeException | VirtualMachineError e) {
      // Reading meets the same fault, and can name its row.
      return usual;
    }
  }
}
