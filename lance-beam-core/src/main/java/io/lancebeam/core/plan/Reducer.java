package io.lancebeam.core.plan;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Turns the chunks of each key of a shuffle into elements, with no need to hold all the chunks. */
public interface Reducer<T> extends Serializable {
  Group<T> open(long key);

  /** The work on one key. It is closed whether it finished or not. */
  interface Group<T> extends AutoCloseable {
    void add(byte[] chunk);

    void finish(Consumer<T> out);

    @Override
    default void close() {}
  }

  /** A group that is known to fit in memory. The function gets all its chunks at once. */
  static <T> Group<T> collecting(BiConsumer<List<byte[]>, Consumer<T>> function) {
    List<byte[]> chunks = new ArrayList<>();
    return new Group<>() {
      @Override
      public void add(byte[] chunk) {
        chunks.add(chunk);
      }

      @Override
      public void finish(Consumer<T> out) {
        function.accept(chunks, out);
      }
    };
  }
}
