package io.lancebeam.core.runner;

import io.lancebeam.core.plan.Keyed;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.beam.sdk.coders.AtomicCoder;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.util.SerializableUtils;

/**
 * Encodes any element of a {@link Flow}: chunks as they are, and all else by Java's serialization.
 */
public final class ElementCoder<T> extends AtomicCoder<T> {
  private static final long serialVersionUID = 1L;
  private static final int CHUNK = 0;
  private static final int KEYED = 1;
  private static final int SERIALIZED = 2;

  @Override
  public void encode(T value, OutputStream out) throws IOException {
    if (value instanceof byte[] chunk) {
      out.write(CHUNK);
      ByteArrayCoder.of().encode(chunk, out);
    } else if (value instanceof Keyed keyed) {
      out.write(KEYED);
      ByteArrayCoder.of().encode(keyed.chunk(), out);
      VarLongCoder.of().encode(keyed.key(), out);
    } else {
      out.write(SERIALIZED);
      ByteArrayCoder.of().encode(SerializableUtils.serializeToByteArray((Serializable) value), out);
    }
  }

  @Override
  @SuppressWarnings("unchecked") // It decodes only what it encoded.
  public T decode(InputStream in) throws IOException {
    int kind = in.read();
    byte[] bytes = ByteArrayCoder.of().decode(in);
    return (T)
        switch (kind) {
          case CHUNK -> bytes;
          case KEYED -> new Keyed(VarLongCoder.of().decode(in), bytes);
          default -> Keyed.deserialize(bytes, Object.class);
        };
  }
}
