package io.lancebeam.core.lance;

import io.lancebeam.core.FaultInjection;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.StagedManifest;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NamespaceTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.lance.CommitBuilder;
import org.lance.OpenDatasetBuilder;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.CreateTableVersionResponse;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;
import org.lance.namespace.model.DescribeTableVersionRequest;
import org.lance.namespace.model.DescribeTableVersionResponse;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.ListTableVersionsResponse;
import org.lance.namespace.model.TableVersion;

/**
 * Makes a commit land as the version after the base, or not at all.
 *
 * <p>Lance rebases a commit over whatever it takes to be compatible, and has no setting against
 * that. But it leaves the last step to a namespace that manages versions: it stages the manifest,
 * and asks for it to be published. This is such a namespace, for one attempt. Lance calls it on
 * threads of its own, and turns any exception into a "commit conflict", so the cause is kept here.
 */
final class CompareAndSwap extends CredentialFeed {
  private final StagedManifest manifest;
  private final Map<Long, Optional<FileInfo>> located = new ConcurrentHashMap<>();

  /** Null until Lance has asked for a manifest to be published. */
  private volatile @Nullable Boolean published;

  private volatile @Nullable RuntimeException failure;

  CompareAndSwap(StagedManifest manifest) {
    super(manifest.base().table());
    this.manifest = manifest;
  }

  /** Points a handle at the table. A commit through a handle uses the namespace that opened it. */
  OpenDatasetBuilder locate(OpenDatasetBuilder handle) {
    return handle.namespaceClient(this).tableId(TABLE_ID);
  }

  /** A version's manifest. Lance asks for the base's right after we do, so the answer is kept. */
  Optional<FileInfo> locate(long version) {
    return located.computeIfAbsent(version, any -> Manifests.locate(table, version));
  }

  CommitBuilder configure(CommitBuilder commit) {
    return commit.namespaceClient(this).tableId(TABLE_ID).namespaceClientManagedVersioning(true);
  }

  /** Whether the manifest was published, if Lance got so far. Throws the swap's own failure. */
  Optional<Boolean> outcome() {
    RuntimeException cause = failure;
    if (cause != null) {
      throw cause;
    }
    return Optional.ofNullable(published);
  }

  @Override
  public DescribeTableResponse describeTable(DescribeTableRequest request) {
    return super.describeTable(request).managedVersioning(true);
  }

  /** With none listed, Lance looks for the newest version in the table's folder. */
  @Override
  public ListTableVersionsResponse listTableVersions(ListTableVersionsRequest request) {
    return new ListTableVersionsResponse().versions(List.of());
  }

  @Override
  public DescribeTableVersionResponse describeTableVersion(DescribeTableVersionRequest request) {
    long version = request.getVersion();
    try {
      // For a version that is gone, Lance finds that the file is missing.
      String file =
          locate(version)
              .map(FileInfo::uri)
              .orElse(Manifests.folder(table) + version + ".manifest");
      String path = file.replaceFirst("^([^/]+://[^/]+)?/", "");
      return new DescribeTableVersionResponse()
          .version(new TableVersion().version(version).manifestPath(path));
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /**
   * An empty response refuses the commit; an exception would also be printed to stderr. Lance then
   * deletes the transaction file, without which other writers cannot follow the version. So a
   * commit is refused only if it surely did not land, and {@link #outcome} tells the truth.
   */
  @Override
  public CreateTableVersionResponse createTableVersion(CreateTableVersionRequest request) {
    String path = request.getManifestPath();
    String staged = Manifests.folder(table) + path.substring(path.lastIndexOf('/') + 1);
    Storage storage = table.storage();
    boolean mayHaveLanded = false;
    try {
      published = false;
      if (request.getVersion() == manifest.base().version() + 1) {
        byte[] file =
            manifest.complete(
                storage.readFully(staged, 0, Math.toIntExact(request.getManifestSize())));
        FaultInjection.BEFORE_PUBLISH.reached();
        mayHaveLanded = true;
        // A request that was sent twice finds the version taken, by itself.
        Optional<byte[]> found =
            publish(request, staged, file)
                ? Optional.of(file)
                : storage.readIfExists(finalName(staged));
        mayHaveLanded = found.map(bytes -> Arrays.equals(bytes, file)).orElse(true);
        published = mayHaveLanded && found.isPresent();
      }
    } catch (RuntimeException e) {
      failure = e;
    } finally {
      storage.deleteQuietly(staged);
    }
    return mayHaveLanded
        ? new CreateTableVersionResponse()
            .version(new TableVersion().version(request.getVersion()).manifestPath(finalName(path)))
        : new CreateTableVersionResponse();
  }

  /** Gives the manifest its final location, atomically. False if that version exists. */
  private boolean publish(CreateTableVersionRequest request, String staged, byte[] file) {
    NamespaceTable manager = table.manager();
    if (manager == null) {
      return table.storage().createIfAbsent(finalName(staged), file);
    }
    table.storage().write(staged, out -> out.write(file));
    return Namespaces.createVersion(manager, request.manifestSize((long) file.length).eTag(null));
  }

  /** A staged manifest has its final name, followed by a dash and a UUID. */
  private static String finalName(String staged) {
    return staged.substring(0, staged.lastIndexOf(".manifest-")) + ".manifest";
  }
}
