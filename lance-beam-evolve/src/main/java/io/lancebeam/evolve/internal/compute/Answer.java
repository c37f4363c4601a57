package io.lancebeam.evolve.internal.compute;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.lance.ArrowStreams;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * What a function in another process gave for some rows. It is sent as a byte for its kind, the
 * count of rows and the size of the content as big-endian integers, and the content.
 *
 * @param content an Arrow stream with the results, or else an error's text
 */
@SuppressWarnings("ArrayRecordComponent") // Answers are never compared.
record Answer(int kind, int rows, byte[] content) {
  private static final int RESULTS = 0;
  private static final int THROWN = 1;

  static Answer read(DataInputStream in) throws IOException {
    int kind = in.readByte();
    int rows = in.readInt();
    byte[] content = new byte[in.readInt()];
    in.readFully(content);
    return new Answer(kind, rows, content);
  }

  /**
   * The results, which the caller closes. A kind other than results or an exception means a mistake
   * in the job, which no row is to blame for.
   */
  VectorSchemaRoot results() throws Exception {
    if (kind == RESULTS) {
      return ArrowStreams.read(content);
    }
    String text = new String(content, UTF_8);
    throw kind == THROWN ? new Thrown(text) : new WrongShape("%s", text);
  }

  /** An exception of the other process, whose text starts with its class. */
  private static final class Thrown extends Exception {
    private static final long serialVersionUID = 1L;

    Thrown(String text) {
      super(text);
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // Users know it by the other process's name.
    public String toString() {
      return String.valueOf(getMessage());
    }
  }
}
