package io.lancebeam.files.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/**
 * Reads run-length encoded levels a run at a time. The decoder of parquet-java gives one level for
 * each call, which makes two calls for each float of a vector. It also reads zeros where a page is
 * cut short.
 */
final class LevelRuns implements LeafReader.Levels {
  private final ByteBufferInputStream in;
  private final BytePacker packer;

  /** A bit-packed run is made of groups of eight levels. */
  private final byte[] packed;

  private final int[] group = new int[8];
  private int groupsLeft;
  private int next;
  private int unpacked;

  private byte repeated;
  private int repeatsLeft;

  LevelRuns(int highest, ByteBufferInputStream in) {
    this.in = in;
    packed = new byte[BytesUtils.getWidthFromMaxInt(highest)];
    packer = Packer.LITTLE_ENDIAN.newBytePacker(packed.length);
  }

  @Override
  public void fill(byte[] window, int count) throws IOException {
    for (int i = 0; i < count; ) {
      if (repeatsLeft > 0) {
        int run = Math.min(repeatsLeft, count - i);
        Arrays.fill(window, i, i + run, repeated);
        repeatsLeft -= run;
        i += run;
      } else if (next < unpacked) {
        window[i++] = (byte) group[next++];
      } else {
        advance();
      }
    }
  }

  private void advance() throws IOException {
    if (groupsLeft == 0) {
      Corruption.check(in.available() > 1, LeafReader.CUT_SHORT);
      int header = BytesUtils.readUnsignedVarInt(in);
      if ((header & 1) == 1) {
        groupsLeft = header >>> 1;
      } else {
        repeatsLeft = header >>> 1;
        repeated = (byte) BytesUtils.readIntLittleEndianPaddedOnBitWidth(in, packed.length);
      }
      return;
    }
    // Some writers leave out the padding of the last group.
    Corruption.check(in.available() > 0, LeafReader.CUT_SHORT);
    unpacked = 8 * in.readNBytes(packed, 0, packed.length) / packed.length;
    packer.unpack8Values(ByteBuffer.wrap(packed), 0, group, 0);
    groupsLeft--;
    next = 0;
  }
}
