package io.lancebeam.io.internal.lance;

import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.storage.Storage;
import io.lancebeam.io.internal.table.TableRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lance.namespace.LanceNamespace;
import org.lance.namespace.errors.TableNotFoundException;
import org.lance.namespace.model.DeclareTableRequest;
import org.lance.namespace.model.DeclareTableResponse;
import org.lance.namespace.model.DescribeTableRequest;
import org.lance.namespace.model.DescribeTableResponse;

/** Finds tables by name, through a Lance namespace. */
public final class Namespaces {
  private static final String STORAGE_PREFIX = "storage.";

  private Namespaces() {}

  /** The main branch of the named table. A table that is missing is declared if asked for. */
  public static TableRef locate(
      String implementation, Map<String, String> properties, List<String> id, boolean declare) {
    String name =
        Errors.quote(String.join(".", id)) + " in the namespace " + Errors.quote(implementation);
    Map<String, String> options = new HashMap<>();
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(STORAGE_PREFIX)) {
            options.put(key.substring(STORAGE_PREFIX.length()), value);
          }
        });
    try {
      LanceNamespace namespace =
          LanceNamespace.connect(implementation, properties, Native.allocator());
      try {
        DescribeTableResponse found = namespace.describeTable(new DescribeTableRequest().id(id));
        return toRef(
            name,
            found.getLocation(),
            found.getManagedVersioning(),
            options,
            found.getStorageOptions());
      } catch (TableNotFoundException missing) {
        Errors.require(declare, "There is no table %s. Check its name.", name);
        DeclareTableResponse made = namespace.declareTable(new DeclareTableRequest().id(id));
        return toRef(
            name,
            made.getLocation(),
            made.getManagedVersioning(),
            options,
            made.getStorageOptions());
      } finally {
        if (namespace instanceof AutoCloseable closeable) {
          closeable.close();
        }
      }
    } catch (Exception e) {
      throw new Storage(properties).failure("look up", name, e);
    }
  }

  private static TableRef toRef(
      String name,
      String location,
      @Nullable Boolean managed,
      Map<String, String> options,
      @Nullable Map<String, String> vended) {
    Errors.require(
        managed == null || !managed,
        "The versions of table %s are managed by its namespace, which lance-beam cannot commit through.",
        name);
    options.putAll(vended == null ? Map.of() : vended);
    return new TableRef(Storage.normalize(location), "", new Storage(options));
  }
}
