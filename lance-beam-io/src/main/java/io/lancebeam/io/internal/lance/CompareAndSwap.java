package io.lancebeam.io.internal.lance;

import io.lancebeam.io.internal.FaultInjection;
import io.lancebeam.io.internal.lance.workaround.Manifests;
import io.lancebeam.io.internal.storage.FileInfo;
import io.lancebeam.io.internal.table.Snapshot;
import io.lancebeam.io.internal.table.TableRef;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;
import org.lance.CommitBuilder;
import org.lance.OpenDatasetBuilder;
import org.lance.namespace.LanceNamespace;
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
final class CompareAndSwap implements CommitHandler, LanceNamespace {
  private static final List<String> TABLE_ID = List.of("table");

  /** Gives a staged manifest its final location, atomically. */
  @FunctionalInterface
  interface Publisher {
    /** False if that version exists. */
    boolean publish(CreateTableVersionRequest request, String staged, String target);
  }

  private final Snapshot base;
  private final TableRef table;
  private final Publisher publisher;
  private final String id = UUID.randomUUID().toString();
  private volatile boolean lostRace;
  private volatile @Nullable RuntimeException failure;

  CompareAndSwap(Snapshot base, Publisher publisher) {
    this.base = base;
    this.table = base.table();
    this.publisher = publisher;
  }

  @Override
  public OpenDatasetBuilder locate(OpenDatasetBuilder handle) {
    return handle.namespaceClient(this).tableId(TABLE_ID);
  }

  @Override
  public CommitBuilder configure(CommitBuilder commit) {
    return commit.namespaceClient(this).tableId(TABLE_ID).namespaceClientManagedVersioning(true);
  }

  @Override
  public boolean lostRace() {
    RuntimeException cause = failure;
    if (cause != null) {
      throw cause;
    }
    return lostRace;
  }

  @Override
  public void initialize(Map<String, String> properties, BufferAllocator allocator) {}

  /** Lance caches object stores, with their credentials, by this id. */
  @Override
  public String namespaceId() {
    return id;
  }

  @Override
  public DescribeTableResponse describeTable(DescribeTableRequest request) {
    return new DescribeTableResponse()
        .location(table.folder())
        .managedVersioning(true)
        .storageOptions(table.storage().current());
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
      String manifest =
          Manifests.locate(table, version)
              .map(FileInfo::uri)
              .orElse(Manifests.folder(table) + version + ".manifest");
      return new DescribeTableVersionResponse()
          .version(
              new TableVersion()
                  .version(version)
                  .manifestPath(manifest.replaceFirst("^([^/]+://[^/]+)?/", "")));
    } catch (RuntimeException e) {
      failure = e;
      throw e;
    }
  }

  /** An empty response refuses the commit; an exception would also be printed to stderr. */
  @Override
  public CreateTableVersionResponse createTableVersion(CreateTableVersionRequest request) {
    String path = request.getManifestPath();
    String staged = Manifests.folder(table) + path.substring(path.lastIndexOf('/') + 1);
    try {
      if (request.getVersion() == base.version() + 1) {
        FaultInjection.BEFORE_PUBLISH.reached();
        if (publisher.publish(request, staged, finalName(staged))) {
          return new CreateTableVersionResponse()
              .version(
                  new TableVersion()
                      .version(request.getVersion())
                      .manifestPath(finalName(path))
                      .manifestSize(request.getManifestSize()));
        }
      }
      lostRace = true;
    } catch (RuntimeException e) {
      failure = e;
    } finally {
      table.storage().deleteQuietly(staged);
    }
    return new CreateTableVersionResponse();
  }

  /** A staged manifest has its final name, followed by a dash and a UUID. */
  private static String finalName(String staged) {
    return staged.substring(0, staged.lastIndexOf(".manifest-")) + ".manifest";
  }
}
