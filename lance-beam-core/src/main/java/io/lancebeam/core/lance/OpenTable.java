package io.lancebeam.core.lance;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.CacheLoader;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.lance.workaround.DictionarySchema;
import io.lancebeam.core.lance.workaround.FieldSizes;
import io.lancebeam.core.lance.workaround.FileContents;
import io.lancebeam.core.lance.workaround.ManifestFields;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.NullBlobs;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.OpenDatasetBuilder;
import org.lance.ReadOptions;
import org.lance.Tag;
import org.lance.Version;

/** An open version of a table. */
public final class OpenTable implements AutoCloseable {
  private static final Cleaner CLEANER = Cleaner.create();

  /** The cleaner closes an evicted handle, once the scans that still use it have ended. */
  private static final LoadingCache<Snapshot, OpenTable> SHARED = recentlyUsed(OpenTable::reopen);

  /** Lance would retry a failing request for minutes; the commit loop has retries of its own. */
  private static final Map<String, String> IMPATIENT = Map.of("client_retry_timeout", "10");

  /** The tables whose store has answered just now. */
  private static final Cache<TableRef, Boolean> REACHED =
      Caffeine.newBuilder().maximumSize(64).expireAfterWrite(Duration.ofSeconds(10)).build();

  final Dataset dataset;
  private final Snapshot snapshot;
  private final Cleaner.Cleanable closer;
  private @Nullable TableState state;

  /** Whether it shows just one file, which no version names yet. */
  private boolean isNewFile;

  private OpenTable(TableRef table, Dataset dataset) {
    this.dataset = dataset;
    this.closer = CLEANER.register(this, dataset::close);
    Version version = dataset.getVersion();
    this.snapshot = new Snapshot(table, version.getId(), version.getDataTime().toInstant());
  }

  /** A cache for what the tasks of a job share, and what is too large to keep for long. */
  static <K, V> LoadingCache<K, V> recentlyUsed(CacheLoader<K, V> loader) {
    return Caffeine.newBuilder()
        .maximumSize(8)
        .expireAfterAccess(Duration.ofMinutes(5))
        .build(loader);
  }

  /** A fresh handle on the newest version, unless there is no table. */
  public static Optional<OpenTable> latest(TableRef table) {
    return latest(table, Storage.isLocal(table.uri()) ? Map.of() : IMPATIENT);
  }

  /**
   * The newest version, for a job that will read it: its handle becomes the {@link #shared} one.
   */
  public static Snapshot pin(TableRef table) {
    OpenTable latest = latest(table, Map.of()).orElse(null);
    if (latest == null) {
      return Snapshot.absent(table);
    }
    if (SHARED.asMap().putIfAbsent(latest.snapshot, latest) != null) {
      latest.close();
    }
    return latest.snapshot;
  }

  private static Optional<OpenTable> latest(TableRef table, Map<String, String> defaults) {
    if (!Storage.isLocal(table.uri())
        && Storage.canCreateIfAbsent(table.uri())
        && REACHED.getIfPresent(table) == null) {
      // Our own client gives up on a dead endpoint much sooner than Lance does.
      table.storage().stat(table.folder() + "/_versions");
      REACHED.put(table, true);
    }
    Map<String, String> options = new HashMap<>(defaults);
    options.putAll(table.storage().current());
    ReadOptions.Builder read = new ReadOptions.Builder().setStorageOptions(options);
    Optional<Long> managed = table.managedBy().flatMap(Namespaces::newestVersion);
    if (managed.isEmpty()) {
      return open(table, read);
    }
    Optional<OpenTable> found = open(table, read.setVersion(managed.get()));
    if (found.isEmpty()) {
      throw Errors.storage(
          "The namespace lists version %d of %s, but its manifest is not in the table's _versions folder."
              .formatted(managed.get(), table));
    }
    return found;
  }

  /** The newest version, which is absent if there is no table. */
  public static Snapshot newest(TableRef table) {
    try (OpenTable latest = latest(table).orElse(null)) {
      return latest == null ? Snapshot.absent(table) : latest.snapshot;
    }
  }

  /** A fresh handle on the newest version of a table that must exist. */
  public static OpenTable existing(TableRef table) {
    return latest(table).orElseThrow(() -> missing(table));
  }

  public static InvalidInput missing(TableRef table) {
    return Errors.invalid(
        "There is no %s. Check the location%s.",
        table, table.branch().isEmpty() ? "" : " and the branch");
  }

  /** A fresh handle on a version, unless it does not exist. */
  public static Optional<OpenTable> at(TableRef table, long version) {
    return open(
        table,
        new ReadOptions.Builder().setStorageOptions(table.storage().current()).setVersion(version));
  }

  /** What a version holds, unless it has been removed. Version 0 is the absent table. */
  public static Optional<TableState> stateOf(TableRef table, long version) {
    return version == 0
        ? Optional.of(TableState.absent(table))
        : at(table, version).map(OpenTable::readAndClose);
  }

  /** What a version of this table holds, unless it has been removed. */
  public Optional<TableState> stateAt(long version) {
    return version == snapshot.version()
        ? Optional.of(state())
        : checkout(version).map(OpenTable::readAndClose);
  }

  private static TableState readAndClose(OpenTable table) {
    try (table) {
      return table.state();
    }
  }

  /** Whether a version's number now belongs to a table that was made in its place. */
  public static boolean wasReplaced(Snapshot snapshot) {
    return Manifests.snapshot(snapshot.table(), snapshot.version())
        .filter(now -> !now.equals(snapshot))
        .isPresent();
  }

  private static Optional<OpenTable> open(TableRef table, ReadOptions.Builder options) {
    BufferAllocator allocator = Native.allocator();
    options.setIndexCacheSizeBytes(64 << 20).setMetadataCacheSizeBytes(64 << 20);
    if (Storage.isLocal(table.uri())) {
      // Lance joins reads that lie within a block, and a read costs it more than copying so much.
      options.setBlockSize(32 << 10);
    }
    try {
      OpenDatasetBuilder handle = CredentialFeed.open(table).allocator(allocator);
      return Optional.of(new OpenTable(table, handle.readOptions(options.build()).build()));
    } catch (Exception e) { // Lance throws IOException without declaring it.
      // Lance refuses a reader flag that it does not know, in words that blame the storage.
      if (e.toString().contains("cannot be read by this version of Lance")) {
        throw Errors.invalid(
            "Cannot read %s. It uses features of a newer Lance (reader feature flags), which this release does not know. Use a newer release of lance-beam.",
            table);
      }
      RuntimeException failure = table.storage().failure("open", table.uri(), e);
      if (failure instanceof StorageFailure && LanceError.NOT_FOUND.matches(e)) {
        return Optional.empty();
      }
      throw failure;
    }
  }

  /** A fresh handle on an edited manifest, which the caller closes. */
  static Dataset onManifest(TableRef table, byte[] manifest) {
    return onManifest(table, CredentialFeed.open(table), manifest);
  }

  static Dataset onManifest(TableRef table, OpenDatasetBuilder located, byte[] manifest) {
    ReadOptions options =
        new ReadOptions.Builder()
            .setStorageOptions(table.storage().current())
            .setMetadataCacheSizeBytes(64 << 20)
            .setSerializedManifest(ByteBuffer.allocateDirect(manifest.length).put(manifest).flip())
            .build();
    return located.allocator(Native.allocator()).readOptions(options).build();
  }

  /**
   * A fresh handle on a file that a job has written and not committed, as fragment 0 of a table
   * that has just the file's columns.
   *
   * @param columns all that the job writes
   */
  public static OpenTable ofNewFile(Snapshot pin, NewFile file, List<Column> columns) {
    TableRef table = pin.table();
    Format format = new Format(file.majorVersion() + "." + file.minorVersion());
    List<Column> held = FileContents.columnsOf(table, file, columns);
    NewFile own =
        held.equals(columns)
            ? file
            : file.renumbered(Schemas.places(columns, held, format)::indexOf);
    byte[] fields = ManifestFields.numberedFrom(Schemas.manifestOf(held, format), 0);
    OpenTable opened =
        new OpenTable(table, onManifest(table, FileContents.manifestOf(own, fields)));
    FragmentState.File only =
        new FragmentState.File(file.name(), Set.copyOf(own.fields()), file.bytes());
    FragmentState fragment = new FragmentState(0, file.rows(), file.rows(), "", List.of(only));
    opened.isNewFile = true;
    opened.state =
        TableState.of(pin, format, Map.of(0, fragment)).adding(Schemas.withIds(held, fields));
    return opened;
  }

  /** See {@link NullBlobs#areHidden}. */
  boolean hidesNullBlobs(int fragment, String column) {
    return !isNewFile
        && NullBlobs.areHidden(snapshot, fragment, state().column(column).fieldIds().get(0));
  }

  /** This JVM's one handle on a pinned snapshot. Callers do not close it. */
  public static OpenTable shared(Snapshot pin) {
    return SHARED.get(pin);
  }

  /**
   * A fresh handle on a pinned snapshot.
   *
   * <p>It is a conflict if that no longer exists.
   */
  public static OpenTable reopen(Snapshot pin) {
    Optional<OpenTable> found = at(pin.table(), pin.version());
    if (found.isPresent() && found.get().snapshot.equals(pin)) {
      return found.get();
    }
    found.ifPresent(OpenTable::close);
    long newest = newest(pin.table()).version();
    String cause =
        found.isEmpty() && newest > pin.version()
            ? "a cleanup removed it. Put a tag on the version before a long job, since cleanup keeps tagged versions, and run the job again"
            : "the table was deleted"
                + (newest == 0 ? "" : " and made again. Run the job again on the new table");
    throw Errors.conflict(
        newest,
        Transactions.UNKNOWN,
        "This job changed nothing. It read version %d of %s, but %s."
            .formatted(pin.version(), pin.table(), cause));
  }

  public Snapshot snapshot() {
    return snapshot;
  }

  public synchronized TableState state() {
    if (state == null) {
      // Listing the fragments is most of the cost of a small commit to a table that has many.
      OpenTable shared = SHARED.getIfPresent(snapshot);
      state =
          shared == null || shared == this
              ? call(() -> States.read(dataset, snapshot))
              : shared.state();
    }
    return state;
  }

  /** Another version of this table, unless it has been removed. */
  public Optional<OpenTable> checkout(long version) {
    try {
      return Optional.of(new OpenTable(snapshot.table(), dataset.checkoutVersion(version)));
    } catch (Exception e) {
      return at(snapshot.table(), version);
    }
  }

  /** The version that a tag names, on whichever branch it is. */
  public OpenTable tagged(String name) {
    TableRef table = snapshot.table();
    List<Tag> tags = call(() -> dataset.tags().list());
    return tags.stream()
        .filter(tag -> tag.getName().equals(name))
        .findFirst()
        .flatMap(tag -> at(table.onBranch(tag.getBranch().orElse("")), tag.getVersion()))
        .orElseThrow(
            () ->
                Errors.invalid(
                    "There is no tag %s in %s. Its tags are [%s].",
                    Errors.quote(name),
                    table,
                    Errors.quote(tags.stream().map(Tag::getName).toList())));
  }

  /** The bytes of each field by its id; none in the legacy format. */
  public Map<Integer, Long> fieldSizes() {
    return state().format().isLegacy() ? Map.of() : call(() -> FieldSizes.of(dataset));
  }

  List<FragmentMetadata> fragments() {
    return call(() -> dataset.getFragments().stream().map(Fragment::metadata).toList());
  }

  /** These fragments, in this order. All must exist. Lance searches the manifest for each. */
  List<FragmentMetadata> fragments(List<Integer> ids) {
    return call(() -> ids.stream().map(dataset::getFragment).map(Fragment::metadata).toList());
  }

  /** Its schema, in which each field carries its id. */
  DictionarySchema schema() {
    return call(() -> Schemas.of(dataset, snapshot));
  }

  /** Reads from the handle, which stays open meanwhile. */
  <T> T call(Callable<T> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw readFailure(e);
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  /** The error for a failed read. Lance's own does not tell which file is at fault. */
  RuntimeException readFailure(Exception error) {
    TableRef table = snapshot.table();
    RuntimeException failure = table.storage().failure("read", table.uri(), error);
    if (failure == error || failure instanceof InvalidInput) {
      return failure;
    }
    try {
      Optional<String> damage = FileContents.damage(state == null ? snapshot : state.snapshot());
      if (damage.isPresent()) {
        String message =
            "Cannot read version %d of %s: %s. Put the file back from a backup, or restore a version that does not need it."
                .formatted(snapshot.version(), table, damage.get());
        return (RuntimeException) Errors.storage(message).initCause(failure);
      }
    } catch (InvalidInput | StorageFailure unreachable) {
      // The store cannot tell more, so the first failure stands.
    }
    return failure;
  }

  @Override
  public void close() {
    closer.clean();
  }
}
