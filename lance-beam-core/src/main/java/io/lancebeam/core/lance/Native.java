package io.lancebeam.core.lance;

import io.lancebeam.core.Errors;
import io.lancebeam.core.storage.Storage;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.JniLoader;

/** Starts Arrow and Lance once, after checking that this JVM can run them. */
public final class Native {
  private static @Nullable BufferAllocator allocator;

  /** A class whose loading failed does not tell the cause a second time. */
  private static @Nullable String loadFailure;

  private Native() {}

  /** The allocator for all Arrow memory. It lives as long as the JVM. */
  public static synchronized BufferAllocator allocator() {
    if (allocator == null) {
      Optional<String> problem = Environment.current().problem();
      if (problem.isPresent()) {
        throw new IllegalStateException(problem.get());
      }
      loadLibraries();
      allocator = new RootAllocator();
    }
    return allocator;
  }

  private static void loadLibraries() {
    if (loadFailure != null) {
      throw Errors.storage(loadFailure);
    }
    // Lance has the JVM delete the unpacked file only once it is whole, so an exit must wait.
    CompletableFuture<Void> unpacked = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(unpacked::join, "lance-beam-unpacking"));
    try {
      JniLoader.ensureLoaded();
      org.apache.arrow.c.jni.JniLoader.get().ensureLoaded();
    } catch (ExceptionInInitializerError | UnsatisfiedLinkError | IllegalStateException e) {
      RuntimeException failure =
          Storage.temporaryFailure("unpack Lance's native library (200 MB) into", e);
      loadFailure = failure.getMessage();
      throw failure;
    } finally {
      unpacked.complete(null);
    }
  }
}
