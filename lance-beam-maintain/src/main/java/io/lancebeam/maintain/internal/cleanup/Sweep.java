package io.lancebeam.maintain.internal.cleanup;

import com.google.common.collect.Lists;
import io.lancebeam.core.Errors;
import io.lancebeam.core.FaultInjection;
import io.lancebeam.core.Parallel;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.Refs;
import io.lancebeam.core.lance.workaround.ManifestFiles;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.File;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a cleanup of one branch removes. Lance's own deletes the files first, so that one which is
 * cut short leaves versions that cannot be read; and it has no dry run.
 *
 * @param main a version of the main branch, through which tags and branches are listed
 * @param versions the manifest of each version that goes
 * @param files the other files that go
 */
public record Sweep(
    TableRef table,
    Snapshot main,
    long newest,
    SortedMap<Long, FileInfo> versions,
    List<FileInfo> files) {
  /**
   * A file that no version names may be that of a job that is still running. Lance waits as long.
   */
  public static final Duration UNVERIFIED_AGE = Duration.ofDays(7);

  private static final Pattern MANIFEST = Pattern.compile("(.*)/_versions/(d?)\\d+\\.manifest");

  /** Manifests are read so many at a time. */
  private static final int BATCH = 16;

  /**
   * Looks at the table, and changes nothing.
   *
   * @param old a version goes if another replaced it before this
   * @param unverified a file that no version names, as a running job has, goes if it was written
   *     before this
   */
  public static Sweep plan(TableRef table, Instant old, Instant unverified) {
    Snapshot newest = OpenTable.pin(table);
    if (!newest.exists()) {
      throw OpenTable.missing(table);
    }
    Snapshot main = table.branch().isEmpty() ? newest : OpenTable.pin(table.onBranch(""));
    List<FileInfo> all = table.storage().list(table.uri());
    Set<Long> named = named(table, main);
    Set<String> needed = new HashSet<>();
    Set<String> released = new HashSet<>();
    SortedMap<Long, FileInfo> versions = new TreeMap<>();
    // Branches use the files of their parents, so the manifests of all count.
    List<FileInfo> own = new ArrayList<>();
    List<FileInfo> foreign = new ArrayList<>();
    all.stream()
        .filter(file -> MANIFEST.matcher(file.uri()).matches())
        .forEach(file -> (isVersionOf(table, file) ? own : foreign).add(file));
    own.sort(Comparator.comparingLong(Manifests::versionOf).reversed());
    read(table, foreign, (file, manifest) -> needed.addAll(filesKept(table, file, manifest)));
    Instant[] replaced = {Instant.MAX};
    read(
        table,
        own,
        (file, manifest) -> {
          if (manifest.version() < newest.version()
              && replaced[0].isBefore(old)
              && !named.contains(manifest.version())) {
            versions.put(manifest.version(), file);
            released.addAll(manifest.files());
          } else {
            needed.addAll(filesKept(table, file, manifest));
          }
          replaced[0] = manifest.timestamp();
        });
    Set<String> others =
        foreign.stream()
            .map(file -> file.uri().substring(0, file.uri().lastIndexOf("/_versions/") + 1))
            .filter(root -> root.length() > table.folder().length() + 1)
            .collect(Collectors.toSet());
    List<FileInfo> files =
        all.stream()
            .filter(
                file ->
                    file.uri().startsWith(table.folder() + "/")
                        && others.stream().noneMatch(file.uri()::startsWith))
            .filter(
                file -> {
                  String path = pathIn(table, file);
                  boolean abandoned = file.modified().isBefore(unverified);
                  return TableFiles.key(path)
                      .map(key -> !needed.contains(key) && (abandoned || released.contains(key)))
                      // A namespace may publish a staged manifest later.
                      .orElse(
                          abandoned
                              && TableFiles.isTemporary(path)
                              && !(table.manager() != null && path.startsWith("_versions/")));
                })
            .toList();
    return new Sweep(table, main, newest.version(), versions, files);
  }

  /**
   * What a manifest that stays needs. If that is not known, no file can be shown to be unneeded.
   */
  private static Set<String> filesKept(TableRef table, FileInfo file, ManifestFiles manifest) {
    manifest
        .forbidden()
        .ifPresent(
            reason -> {
              throw Errors.invalid(
                  "Cannot clean up %s, since the files that %s needs are unknown. %s",
                  table, file.uri(), reason);
            });
    return manifest.files();
  }

  /** The versions that have a tag, or that a branch started from. */
  private static Set<Long> named(TableRef table, Snapshot main) {
    return Parallel.map(List.of(Refs.values()), kind -> kind.list(main)).stream()
        .flatMap(List::stream)
        .filter(ref -> ref.branch().equals(table.branch()))
        .map(Refs.Named::version)
        .collect(Collectors.toSet());
  }

  /** A detached manifest, whose name starts with d, is no version of its branch. */
  private static boolean isVersionOf(TableRef table, FileInfo file) {
    Matcher name = MANIFEST.matcher(file.uri());
    return name.matches() && name.group(1).equals(table.folder()) && name.group(2).isEmpty();
  }

  private static String pathIn(TableRef table, FileInfo file) {
    return file.uri().substring(table.folder().length() + 1);
  }

  private static void read(
      TableRef table, List<FileInfo> manifests, BiConsumer<FileInfo, ManifestFiles> visitor) {
    for (List<FileInfo> batch : Lists.partition(manifests, BATCH)) {
      List<ManifestFiles> read = Parallel.map(batch, file -> ManifestFiles.read(table, file));
      IntStream.range(0, batch.size()).forEach(i -> visitor.accept(batch.get(i), read.get(i)));
    }
  }

  /**
   * Deletes the versions, and only then the files.
   *
   * @param progress told of the number of files deleted so far
   * @return what it deleted: less, if a restore or an undo has brought files back meanwhile
   */
  public Sweep run(LongConsumer progress) {
    if (!Collections.disjoint(named(table, main), versions.keySet())) {
      throw Errors.conflict(
          newest,
          Transactions.UNKNOWN,
          "Cannot clean up %s; nothing was removed. An old version has just got a tag or a branch. Run the cleanup again."
              .formatted(table));
    }
    AtomicLong deleted = new AtomicLong();
    FaultInjection.BEFORE_COMMIT.reached();
    delete(List.copyOf(versions.values()), () -> progress.accept(deleted.incrementAndGet()));
    FaultInjection.AFTER_COMMIT.reached();
    Set<String> needed = new HashSet<>();
    read(
        table,
        List.copyOf(Manifests.list(table).tailMap(newest + 1).values()),
        (file, manifest) -> needed.addAll(filesKept(table, file, manifest)));
    List<FileInfo> unneeded =
        files.stream()
            .filter(file -> TableFiles.key(pathIn(table, file)).filter(needed::contains).isEmpty())
            .toList();
    delete(unneeded, () -> progress.accept(deleted.incrementAndGet()));
    unneeded.stream()
        .map(file -> file.uri().substring(0, file.uri().lastIndexOf('/')))
        .distinct()
        .filter(
            folder ->
                Storage.isLocal(folder)
                    && folder
                        .substring(table.folder().length())
                        .matches("/(_lance_beam_|_indices/|data/).+"))
        // This fails for a folder that is not empty.
        .forEach(folder -> new File(folder).delete());
    return new Sweep(table, main, newest, versions, unneeded);
  }

  private void delete(List<FileInfo> some, Runnable deleted) {
    for (List<FileInfo> batch : Lists.partition(some, 1000)) {
      table.storage().delete(batch.stream().map(FileInfo::uri).toList());
      batch.forEach(file -> deleted.run());
    }
  }

  public long bytes() {
    return Stream.concat(versions.values().stream(), files.stream())
        .mapToLong(FileInfo::size)
        .sum();
  }
}
