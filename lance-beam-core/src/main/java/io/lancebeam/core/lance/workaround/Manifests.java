package io.lancebeam.core.lance.workaround;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.MapEntry;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a version's manifest, and reads it straight from its file. */
public final class Manifests {
  /** The offset of the message, the format's version, and the magic number. */
  static final int FOOTER_BYTES = 16;

  /** A snapshot's manifest never changes. */
  private static final Cache<Snapshot, ProtoMessage> RECENT =
      Caffeine.newBuilder().maximumSize(8).expireAfterAccess(Duration.ofMinutes(5)).build();

  private Manifests() {}

  /** The folder of a table's manifests, with a slash at its end. */
  public static String folder(TableRef table) {
    return table.folder() + "/_versions/";
  }

  /** A version's manifest, under either of Lance's naming schemes. */
  public static Optional<FileInfo> locate(TableRef table, long version) {
    return names(table, version).flatMap(uri -> table.storage().stat(uri).stream()).findFirst();
  }

  private static Stream<String> names(TableRef table, long version) {
    String reversed =
        String.format(Locale.ROOT, "%20s", Long.toUnsignedString(~version)).replace(' ', '0');
    return Stream.of(reversed, Long.toString(version))
        .map(name -> folder(table) + name + ".manifest");
  }

  /** The manifests of a branch's retained versions, by their versions. None is read. */
  public static SortedMap<Long, FileInfo> list(TableRef table) {
    SortedMap<Long, FileInfo> versions = new TreeMap<>();
    for (FileInfo file : table.storage().list(table.folder() + "/_versions")) {
      if (file.uri().substring(folder(table).length()).matches("\\d{1,20}\\.manifest")) {
        versions.put(versionOf(file), file);
      }
    }
    return versions;
  }

  /** The version that a manifest's name stands for, under either scheme. */
  public static long versionOf(FileInfo manifest) {
    long number =
        Long.parseUnsignedLong(manifest.uri().replaceFirst("(?s).*/(\\d+)\\.manifest", "$1"));
    return number < 0 ? ~number : number;
  }

  /** A snapshot's manifest, which is empty if there is no table yet. */
  static ProtoMessage read(Snapshot snapshot) {
    return snapshot.exists() ? RECENT.get(snapshot, Manifests::load) : ProtoMessage.EMPTY;
  }

  private static ProtoMessage load(Snapshot snapshot) {
    return read(snapshot.table(), snapshot.version())
        .orElseThrow(
            () ->
                Errors.storage(
                    "Cannot read the manifest of "
                        + snapshot
                        + ". A cleanup may have removed it."));
  }

  static Optional<ProtoMessage> read(TableRef table, long version) {
    return names(table, version)
        .flatMap(uri -> table.storage().readIfExists(uri).stream())
        .findFirst()
        .map(Manifests::parse);
  }

  /** A version as its manifest tells it now, unless that is gone. */
  public static Optional<Snapshot> snapshot(TableRef table, long version) {
    return read(table, version).map(manifest -> new Snapshot(table, version, timestamp(manifest)));
  }

  static Instant timestamp(ProtoMessage manifest) {
    ProtoMessage time = manifest.message(Table.TIMESTAMP);
    return Instant.ofEpochSecond(time.number(1), time.number(2));
  }

  static ProtoMessage read(Storage storage, FileInfo manifest) {
    return parse(storage.readFully(manifest.uri(), 0, Math.toIntExact(manifest.size())));
  }

  static ProtoMessage parse(byte[] file) {
    return ProtoMessage.of(file)
        .section(new ByteReader().at(file, file.length - FOOTER_BYTES).readLong());
  }

  /** The ids of a version's fragments, in order. */
  public static List<Integer> fragmentIds(Snapshot snapshot) {
    return List.copyOf(fragments(read(snapshot)).keySet());
  }

  static Map<Integer, ProtoMessage> fragments(ProtoMessage manifest) {
    Map<Integer, ProtoMessage> byId = new LinkedHashMap<>();
    manifest
        .all(Table.FRAGMENTS)
        .forEach(fragment -> byId.put((int) fragment.number(DataFragment.ID), fragment));
    return byId;
  }

  /**
   * An entry of a version's table metadata, which Lance's writers carry from version to version.
   */
  public static Optional<String> metadata(Snapshot snapshot, String key) {
    return metadata(read(snapshot), key);
  }

  static Optional<String> metadata(ProtoMessage manifest, String key) {
    return manifest.all(Table.METADATA).stream()
        .filter(entry -> entry.text(MapEntry.KEY).equals(key))
        .map(entry -> entry.text(MapEntry.VALUE))
        .findFirst();
  }

  /**
   * The other folders in which a version has files, by their ids: those of a branch's parent, of a
   * shallow clone's source, or of a table that spans several stores.
   */
  public static Map<Long, BasePath> basePaths(Snapshot snapshot) {
    return read(snapshot).all(Table.BASE_PATHS).stream()
        .collect(
            Collectors.toMap(
                base -> base.number(1),
                base ->
                    new BasePath(
                        Storage.tableFolder(Storage.normalize(base.text(4))),
                        base.number(3) != 0)));
  }

  /** A folder with files of a table. It is another table's own, or holds only data files. */
  public record BasePath(String uri, boolean isTable) {
    String dataFile(String name) {
      return uri + (isTable ? "/data/" : "/") + name;
    }
  }
}
