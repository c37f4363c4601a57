package io.lancebeam.io.internal.lance;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;

/** Starts Arrow and Lance once, after checking that this JVM can run them. */
public final class Native {
  private static @Nullable BufferAllocator allocator;

  private Native() {}

  /** The allocator for all Arrow memory. It lives as long as the JVM. */
  public static synchronized BufferAllocator allocator() {
    if (allocator == null) {
      Environment.current()
          .problem()
          .ifPresent(
              problem -> {
                throw new IllegalStateException(problem);
              });
      allocator = new RootAllocator();
    }
    return allocator;
  }
}
