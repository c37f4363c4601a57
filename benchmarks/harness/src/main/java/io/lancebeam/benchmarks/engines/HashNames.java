package io.lancebeam.benchmarks.engines;

import io.lancebeam.benchmarks.data.Values;
import io.lancebeam.evolve.BatchFunction;
import java.nio.ByteBuffer;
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
    for (int row = 0; row < input.getRowCount(); row++) {
      if (!names.isNull(row)) {
        hashes.set(row, Values.hash(ByteBuffer.wrap(names.get(row))));
      }
    }
    hashes.setValueCount(input.getRowCount());
    return VectorSchemaRoot.of(hashes);
  }
}
