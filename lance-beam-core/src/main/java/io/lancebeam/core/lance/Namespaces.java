package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NamespaceTable;
import io.lancebeam.core.table.TableRef;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.CreateTableVersionRequest;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeclareTableResponse;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;
import org.lance.namespace.model.ListTableVersionsRequest;
import org.lance.namespace.model.TableVersion;

/** Calls the user's Lance namespace, to find a table and for the versions that it manages. */
public final class Namespaces {
  private static final String STORAGE_PREFIX = "storage.";

  private Namespaces() {}

  /**
   * The main branch of a table, if the namespace knows it.
   *
   * @param given the user's storage options, which override the namespace's
   */
  public static Optional<TableRef> find(NamespaceTable table, Storage given) {
    return describe(table).map(found -> located(table, given, found));
  }

  /** Declares a table that the namespace does not know, and returns its main branch. */
  public static TableRef declare(NamespaceTable table, Storage given) {
    DeclareTableRequest request = new DeclareTableRequest().id(table.id()).vendCredentials(true);
    DeclareTableResponse made =
        call("declare", table, namespace -> namespace.declareTable(request));
    return located(
        table,
        given,
        new DescribeTableResponse()
            .location(made.getLocation())
            .managedVersioning(made.getManagedVersioning())
            .storageOptions(made.getStorageOptions()));
  }

  private static Optional<DescribeTableResponse> describe(NamespaceTable table) {
    DescribeTableRequest request = new DescribeTableRequest().id(table.id()).vendCredentials(true);
    return lookUp("look up", table, namespace -> Optional.of(namespace.describeTable(request)));
  }

  /** The storage options that the namespace gives for the table now. */
  static Map<String, String> storageOptions(NamespaceTable table) {
    return describe(table)
        .map(found -> storageOptions(table, found))
        .orElseThrow(
            () ->
                Errors.invalid(
                    "The table %s is gone, so its credentials cannot be renewed.", table));
  }

  private static Map<String, String> storageOptions(
      NamespaceTable table, DescribeTableResponse entry) {
    Map<String, String> options = new HashMap<>();
    for (Map.Entry<String, String> property : table.properties().current().entrySet()) {
      if (property.getKey().startsWith(STORAGE_PREFIX)) {
        options.put(property.getKey().substring(STORAGE_PREFIX.length()), property.getValue());
      }
    }
    options.putAll(Objects.requireNonNullElse(entry.getStorageOptions(), Map.of()));
    return options;
  }

  private static TableRef located(
      NamespaceTable table, Storage given, DescribeTableResponse entry) {
    Map<String, String> options = storageOptions(table, entry);
    Storage storage;
    // Each worker asks for such credentials itself, so that they do not travel with the pipeline.
    if (options.containsKey(VendedCredentials.EXPIRY)
        || !new Storage(options).literalSecrets().isEmpty()) {
      storage = new Storage(given.options(), VendedCredentials.starting(table, options));
    } else {
      options.putAll(given.options());
      storage = new Storage(options);
    }
    String folder = Storage.tableFolder(Storage.normalize(requireNonNull(entry.getLocation())));
    boolean managed = Boolean.TRUE.equals(entry.getManagedVersioning());
    return new TableRef(folder, "", storage, managed ? table : null);
  }

  /** The newest version that the namespace has on record, if it has any. */
  static Optional<Long> newestVersion(NamespaceTable table) {
    ListTableVersionsRequest request =
        new ListTableVersionsRequest().id(table.id()).descending(true).limit(1);
    return lookUp(
            "list the versions of",
            table,
            namespace -> namespace.listTableVersions(request).getVersions().stream().findFirst())
        .map(TableVersion::getVersion);
  }

  /** Has the namespace publish a staged manifest. False if it has that version already. */
  static boolean createVersion(NamespaceTable table, CreateTableVersionRequest request) {
    try {
      call("commit to", table, namespace -> namespace.createTableVersion(request.id(table.id())));
      return true;
    } catch (StorageFailure e) {
      // Namespaces differ in the error that they give for a version that exists.
      if (newestVersion(table).orElse(0L) >= request.getVersion()) {
        return false;
      }
      throw e;
    }
  }

  /** The answer to a question, which has none if the namespace does not know the table. */
  private static <T> Optional<T> lookUp(
      String verb, NamespaceTable table, Function<LanceNamespace, Optional<T>> question) {
    return call(
        verb,
        table,
        namespace -> {
          try {
            return question.apply(namespace);
          } catch (TableNotFoundException missing) {
            return Optional.empty();
          }
        });
  }

  private static <T> T call(String verb, NamespaceTable table, Function<LanceNamespace, T> call) {
    try {
      LanceNamespace namespace =
          LanceNamespace.connect(
              table.implementation(), table.properties().current(), Native.allocator());
      try {
        return call.apply(namespace);
      } finally {
        if (namespace instanceof AutoCloseable closeable) {
          closeable.close();
        }
      }
    } catch (Exception e) {
      throw table.properties().failure(verb, table.toString(), e);
    }
  }
}
