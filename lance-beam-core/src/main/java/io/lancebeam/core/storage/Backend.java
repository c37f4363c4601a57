package io.lancebeam.core.storage;

import io.lancebeam.core.Parallel;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One kind of file system. */
interface Backend {
  Optional<FileInfo> stat(String uri) throws IOException;

  /** Every file below the folder, at any depth; none if there is no such folder. */
  Stream<FileInfo> list(String folder) throws IOException;

  /** The file's bytes from an offset on: at least {@code length} of them, if it has so many. */
  InputStream read(String uri, long offset, long length) throws IOException;

  /** The whole of a small file. */
  default Optional<byte[]> readIfExists(String uri) throws IOException {
    Optional<FileInfo> file = stat(uri);
    if (file.isEmpty()) {
      return Optional.empty();
    }
    try (InputStream in = read(uri, 0, file.get().size())) {
      return Optional.of(in.readNBytes(Math.toIntExact(file.get().size())));
    }
  }

  /** Writes a file that appears whole or not at all, and returns its size. */
  long write(String uri, Storage.Content content) throws IOException;

  /** Writes a small file atomically, unless it exists. Returns whether it did. */
  default boolean createIfAbsent(String uri, byte[] content) throws IOException {
    throw new UnsupportedOperationException("There is no conditional write for " + uri);
  }

  /** Any file below the folder that passes a test. */
  default Optional<FileInfo> find(String folder, Predicate<FileInfo> test) throws IOException {
    return list(folder).filter(test).findFirst();
  }

  /** Deletes a file, if it exists. */
  void delete(String uri) throws IOException;

  /** Deletes files of one bucket, in any order. */
  default void delete(List<String> uris) {
    Parallel.map(
        uris,
        uri -> {
          try {
            delete(uri);
            return uri;
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Deletes a folder and all below it. */
  default void deleteFolder(String folder) throws IOException {
    delete(list(folder).map(FileInfo::uri).toList());
  }
}
