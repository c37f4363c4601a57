package io.lancebeam.core.storage;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The local disk. */
final class LocalBackend implements Backend {
  @Override
  public Optional<FileInfo> stat(String uri) throws IOException {
    Path path = Path.of(uri);
    if (!Files.isRegularFile(path)) {
      return Optional.empty();
    }
    return Optional.of(info(uri, Files.readAttributes(path, BasicFileAttributes.class)));
  }

  private static FileInfo info(String uri, BasicFileAttributes file) {
    return new FileInfo(
        uri, file.size(), file.lastModifiedTime().toString(), file.lastModifiedTime().toInstant());
  }

  @Override
  public Stream<FileInfo> list(String folder) throws IOException {
    return list(folder, any -> true, Integer.MAX_VALUE).stream();
  }

  @Override
  public Optional<FileInfo> find(String folder, Predicate<FileInfo> test) throws IOException {
    return list(folder, test, 1).stream().findFirst();
  }

  private static List<FileInfo> list(String folder, Predicate<FileInfo> test, int limit)
      throws IOException {
    List<FileInfo> files = new ArrayList<>();
    if (Files.isDirectory(Path.of(folder))) {
      Files.walkFileTree(
          Path.of(folder),
          EnumSet.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path path, BasicFileAttributes file) {
              FileInfo found = info(path.toString(), file);
              if (file.isRegularFile() && test.test(found)) {
                files.add(found);
              }
              return files.size() < limit ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
            }

            /** Another writer's temporary file may be gone by now. */
            @Override
            public FileVisitResult visitFileFailed(Path path, IOException error)
                throws IOException {
              return error instanceof NoSuchFileException
                  ? FileVisitResult.CONTINUE
                  : super.visitFileFailed(path, error);
            }
          });
    }
    return files;
  }

  @Override
  public InputStream read(String uri, long offset, long length) throws IOException {
    return Channels.newInputStream(FileChannel.open(Path.of(uri)).position(offset));
  }

  @Override
  public long write(String uri, Storage.Content content) throws IOException {
    Path draft = draftOf(uri);
    try {
      try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16)) {
        content.writeTo(out);
      }
      long size = Files.size(draft);
      Files.move(draft, Path.of(uri), StandardCopyOption.ATOMIC_MOVE);
      return size;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static Path draftOf(String uri) throws IOException {
    return Files.createDirectories(requireNonNull(Path.of(uri).getParent()))
        .resolve("." + UUID.randomUUID() + ".draft");
  }

  @Override
  public boolean createIfAbsent(String uri, byte[] content) throws IOException {
    Path draft = draftOf(uri);
    try {
      // Unlike a rename, a link never replaces a file. Lance's own writers commit in the same way.
      Files.createLink(Path.of(uri), Files.write(draft, content));
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  @Override
  public void delete(String uri) throws IOException {
    Files.deleteIfExists(Path.of(uri));
  }

  @Override
  public void deleteFolder(String folder) throws IOException {
    if (Files.isDirectory(Path.of(folder))) {
      MoreFiles.deleteRecursively(Path.of(folder), RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
