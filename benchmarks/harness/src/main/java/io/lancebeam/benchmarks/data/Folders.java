package io.lancebeam.benchmarks.data;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Whole folders of files. */
public final class Folders {
  private Folders() {}

  /** Copies by hard links, which is safe since neither Lance nor Delta changes a data file. */
  public static void link(Path from, Path to) throws IOException {
    for (Path path : walk(from)) {
      Path copy = to.resolve(from.relativize(path));
      if (Files.isDirectory(path)) {
        Files.createDirectories(copy);
      } else if (Files.size(path) < 4096) {
        Files.copy(path, copy); // A small file may point to the latest version.
      } else {
        Files.createLink(copy, path);
      }
    }
  }

  public static List<Path> files(Path folder) throws IOException {
    return walk(folder).stream().filter(Files::isRegularFile).toList();
  }

  public static long size(Path folder) throws IOException {
    return files(folder).stream().mapToLong(file -> file.toFile().length()).sum();
  }

  public static void delete(Path folder) throws IOException {
    List<Path> paths = Files.exists(folder) ? walk(folder) : List.of();
    for (int i = paths.size() - 1; i >= 0; i--) {
      Files.deleteIfExists(paths.get(i));
    }
  }

  private static List<Path> walk(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted().toList();
    }
  }
}
