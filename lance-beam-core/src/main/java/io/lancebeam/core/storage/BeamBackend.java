package io.lancebeam.core.storage;

import io.lancebeam.core.Errors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.apache.beam.sdk.io.fs.MoveOptions.StandardMoveOptions;
import org.apache.beam.sdk.io.fs.ResourceId;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Any other file system that is registered with Beam, under its credentials. */
final class BeamBackend implements Backend {
  private BeamBackend() {}

  /** Refuses a location for which Beam has no file system. */
  static BeamBackend of(String uri) {
    if (!hasFileSystem(uri)) {
      // Beam registers them when a pipeline is made, and a table's history is read without one.
      FileSystems.registerFileSystemsOnce(PipelineOptionsFactory.create());
      Errors.require(
          hasFileSystem(uri),
          "Cannot reach %s: Beam has no file system for %s:// on the classpath. Add Beam's module for that store, or use a local folder, s3://, gs:// or az://.",
          uri,
          uri.substring(0, uri.indexOf(':')));
    }
    return new BeamBackend();
  }

  private static boolean hasFileSystem(String uri) {
    try {
      FileSystems.matchNewResource(uri, true);
      return true;
    } catch (IllegalArgumentException e) {
      return !String.valueOf(e.getMessage()).startsWith("No filesystem found");
    }
  }

  @Override
  public Optional<FileInfo> stat(String uri) throws IOException {
    return match(uri, "").filter(file -> file.uri().equals(uri)).findFirst();
  }

  @Override
  public Stream<FileInfo> list(String folder) throws IOException {
    return match(folder, "/**").filter(file -> file.uri().startsWith(folder + "/"));
  }

  /**
   * Beam takes every name for a glob, and its file systems share no way to escape one. So a special
   * character matches any, and callers leave out the files with other names.
   */
  private static Stream<FileInfo> match(String name, String wildcard) throws IOException {
    MatchResult result =
        FileSystems.match(
            name.replaceAll("[*\\[\\]{}\\\\]", "?") + wildcard, EmptyMatchTreatment.ALLOW);
    return result.metadata().stream()
        .filter(file -> !file.resourceId().isDirectory())
        .map(
            file ->
                new FileInfo(
                    file.resourceId().toString(),
                    file.sizeBytes(),
                    Long.toString(file.lastModifiedMillis()),
                    // A file system that tells no time gives 0.
                    file.lastModifiedMillis() > 0
                        ? Instant.ofEpochMilli(file.lastModifiedMillis())
                        : Instant.now()));
  }

  @Override
  public InputStream read(String uri, long offset, long length) throws IOException {
    return Channels.newInputStream(
        ((SeekableByteChannel) FileSystems.open(resource(uri))).position(offset));
  }

  @Override
  public long write(String uri, Storage.Content content) throws IOException {
    // Closing a channel of Beam publishes what it has, so it is opened once the content is whole.
    try (SpillFile draft = new SpillFile()) {
      draft.append(content);
      try (OutputStream out =
          Channels.newOutputStream(FileSystems.create(resource(uri), "application/octet-stream"))) {
        draft.read(0, draft.size()).transferTo(out);
      }
      return draft.size();
    }
  }

  @Override
  public void delete(String uri) throws IOException {
    FileSystems.delete(List.of(resource(uri)), StandardMoveOptions.IGNORE_MISSING_FILES);
  }

  private static ResourceId resource(String uri) {
    return FileSystems.matchNewResource(uri, false);
  }
}
