package io.lancebeam.io.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.beam.sdk.io.FileSystems;
import org.apache.beam.sdk.io.fs.EmptyMatchTreatment;
import org.apache.beam.sdk.io.fs.MatchResult;
import org.apache.beam.sdk.io.fs.MoveOptions.StandardMoveOptions;
import org.apache.beam.sdk.io.fs.ResourceId;

/** Any file system that is registered with Beam, such as {@code gs://}, under its credentials. */
final class BeamBackend implements Backend {
  @Override
  public Optional<FileInfo> stat(String uri) throws IOException {
    return match(uri).stream().filter(file -> file.uri().equals(uri)).findFirst();
  }

  @Override
  public List<FileInfo> list(String folder) throws IOException {
    return match(folder + "/**");
  }

  private static List<FileInfo> match(String pattern) throws IOException {
    MatchResult result = FileSystems.match(pattern, EmptyMatchTreatment.ALLOW);
    return result.metadata().stream()
        .filter(file -> !file.resourceId().isDirectory())
        .map(
            file ->
                new FileInfo(
                    file.resourceId().toString(),
                    file.sizeBytes(),
                    Long.toString(file.lastModifiedMillis())))
        .toList();
  }

  @Override
  public InputStream read(String uri, long offset, long length) throws IOException {
    return Channels.newInputStream(
        ((SeekableByteChannel) FileSystems.open(resource(uri))).position(offset));
  }

  @Override
  public void publish(Path draft, String uri) throws IOException {
    try (OutputStream out =
        Channels.newOutputStream(FileSystems.create(resource(uri), "application/octet-stream"))) {
      Files.copy(draft, out);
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
