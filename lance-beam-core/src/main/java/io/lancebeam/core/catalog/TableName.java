package io.lancebeam.core.catalog;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.Namespaces;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NamespaceTable;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a user named a table.
 *
 * @param location the table's location, or empty if it has a namespace
 * @param version 0 for none
 */
public record TableName(
    String location,
    @Nullable NamespaceTable namespace,
    Storage storage,
    String branch,
    String tag,
    long version)
    implements Serializable {

  /** The table's branch. A namespace must know the table. */
  public TableRef locate() {
    return find()
        .orElseThrow(() -> Errors.invalid("There is no table %s. Check its name.", namespace));
  }

  /** The table's branch. A namespace that does not know the table declares it. */
  public TableRef locateOrDeclare() {
    return find()
        .orElseGet(() -> Namespaces.declare(requireNonNull(namespace), storage).onBranch(branch));
  }

  /** The table's branch, unless it is in a namespace that does not know it. */
  public Optional<TableRef> find() {
    return namespace == null
        ? Optional.of(new TableRef(Storage.tableFolder(location), branch, storage))
        : Namespaces.find(namespace, storage).map(table -> table.onBranch(branch));
  }

  /** The location, or the namespace and id, with no branch or version. */
  public String path() {
    return namespace == null
        ? location
        : namespace.implementation() + ":" + String.join(".", namespace.id());
  }

  public boolean isReadOnly() {
    return version > 0 || !tag.isEmpty();
  }

  /** The snapshot that the version or tag stands for, if there is either. */
  public Optional<Snapshot> namedVersion(TableRef table) {
    if (tag.isEmpty()) {
      return version == 0 ? Optional.empty() : Optional.of(version(table, version));
    }
    try (OpenTable latest = OpenTable.existing(table);
        OpenTable tagged = latest.tagged(tag)) {
      return Optional.of(tagged.snapshot());
    }
  }

  public static Snapshot version(TableRef table, long version) {
    try (OpenTable latest = OpenTable.existing(table);
        OpenTable found = latest.checkout(version).orElse(null)) {
      if (found == null) {
        throw Errors.invalid(
            "There is no version %s of %s. Its newest is %s; a cleanup may have removed older ones.",
            version, table, latest.snapshot().version());
      }
      return found.snapshot();
    }
  }

  @Override
  public String toString() {
    return path()
        + (branch.isEmpty() ? "" : " on branch " + branch)
        + (tag.isEmpty() ? "" : " at tag " + tag)
        + (version == 0 ? "" : " at version " + version);
  }
}
