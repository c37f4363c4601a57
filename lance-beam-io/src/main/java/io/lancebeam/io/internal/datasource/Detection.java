package io.lancebeam.io.internal.datasource;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.files.Compression;
import io.lancebeam.files.SourceFile;
import io.lancebeam.files.SourceFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells a source's format from its files. */
public final class Detection {
  /** The formats of sources. */
  public enum SourceFormat {
    LANCE,
    PARQUET,
    CSV,
    JSON_LINES
  }

  private static final Map<SourceFormat, Pattern> NAMES =
      Map.of(
          SourceFormat.PARQUET, Pattern.compile("(?is).*\\.(parquet|parq|pq)"),
          SourceFormat.JSON_LINES,
              Pattern.compile("(?is).*\\.(jsonl|ndjson|json)(" + Compression.SUFFIX + ")?"),
          SourceFormat.CSV,
              Pattern.compile("(?is).*\\.(csv|tsv|psv|tab)(" + Compression.SUFFIX + ")?"));

  /** Enough for a whole block of any usual codec. */
  private static final int PACKED_BYTES = 4 << 20;

  private static final int HEAD_BYTES = 64;

  private Detection() {}

  public static boolean isLanceTable(String location, Storage storage) {
    return storage.stat(location).isEmpty()
        && !storage.list(Storage.tableFolder(location) + "/_versions").isEmpty();
  }

  /** By the files' names, which must agree, or else by the first bytes of one that has any. */
  public static SourceFormat formatOf(SourceFiles files) {
    Map<SourceFormat, FileInfo> named = new EnumMap<>(SourceFormat.class);
    for (FileInfo file : files.files()) {
      if (file.size() > 0) {
        byName(file).ifPresent(format -> named.putIfAbsent(format, file));
      }
    }
    Errors.require(
        named.size() <= 1,
        "The files of %s are in several formats, such as %s. Keep each format in a folder of its own, or name one format's files.",
        files.location(),
        named.values().stream().map(FileInfo::uri).collect(Collectors.joining(" and ")));
    FileInfo first =
        Stream.concat(
                named.values().stream(), files.files().stream().filter(file -> file.size() > 0))
            .findFirst()
            .orElse(files.files().get(0));
    // A file that is named like CSV is looked at too, since it may be Parquet.
    return byName(first)
        .filter(format -> format != SourceFormat.CSV)
        .orElseGet(
            () ->
                new SourceFile(first, files.storage())
                    .reading(() -> byContent(first, files.storage())));
  }

  private static Optional<SourceFormat> byName(FileInfo file) {
    return NAMES.entrySet().stream()
        .filter(name -> name.getValue().matcher(file.uri()).matches())
        .map(Map.Entry::getKey)
        .findFirst();
  }

  private static SourceFormat byContent(FileInfo file, Storage storage) {
    byte[] head = storage.readFully(file.uri(), 0, (int) Math.min(HEAD_BYTES, file.size()));
    if (new String(head, UTF_8).startsWith("PAR1")) {
      return SourceFormat.PARQUET;
    } else if (byName(file).isPresent()) {
      return SourceFormat.CSV;
    }
    Optional<String> codec = Compression.codecOf(file.uri(), head);
    // A compressed header such as [id],[name] is no array of objects.
    String jsonStart = codec.isEmpty() ? "[\\[{]" : "(\\{|\\[[^\\p{Graph}]*\\{)[^\\p{Graph}]*[\"}]";
    byte[] text = codec.isEmpty() ? head : unpackedHead(file, storage, codec.get());
    return new String(text, UTF_8).matches("(?s)[^\\p{Graph}]*" + jsonStart + ".*")
        ? SourceFormat.JSON_LINES
        : SourceFormat.CSV;
  }

  private static byte[] unpackedHead(FileInfo file, Storage storage, String codec) {
    byte[] packed = storage.readFully(file.uri(), 0, (int) Math.min(PACKED_BYTES, file.size()));
    try (InputStream in = Compression.decompress(codec, new ByteArrayInputStream(packed))) {
      return in.readNBytes(HEAD_BYTES);
    } catch (IOException | RuntimeException damaged) {
      // The reader of any text meets the same fault, and explains it.
      return new byte[0];
    }
  }
}
