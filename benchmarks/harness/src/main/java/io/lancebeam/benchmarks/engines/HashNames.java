package io.lancebeam.benchmarks.engines;

import io.lancebeam.evolve.BatchFunction;
import java.util.zip.CRC32;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The CRC-32 of each name's UTF-8 bytes. */
final class HashNames implements BatchFunction {
  private static final long serialVersionUID = 1;

  @Override
  public VectorSchemaRoot apply(VectorSchemaRoot input, BufferAllocator allocator) {
    VarCharVector names = (VarCharVector) input.getVector("name");
    BigIntVector hashes = new BigIntVector("name_hash", allocator);
    hashes.allocateNew(input.getRowCount());
    byte[] text = new byte[names.getStartOffset(input.getRowCount())];
    names.getDataBuffer().getBytes(0, text);
    CRC32 crc = new CRC32();
    for (int row = 0, start = names.getStartOffset(0), end;
        row < input.getRowCount();
        row++, start = end) {
      end = names.getEndOffset(row);
      if (!names.isNull(row)) {
        crc.reset();
        crc.update(text, start, end - start);
        hashes.set(row, crc.getValue());
      }
    }
    hashes.setValueCount(input.getRowCount());
    return VectorSchemaRoot.of(hashes);
  }
}
