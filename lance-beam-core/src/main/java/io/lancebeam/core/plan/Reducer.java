package io.lancebeam.core.plan;

import java.io.Serializable;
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
}
