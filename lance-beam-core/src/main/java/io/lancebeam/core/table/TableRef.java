package io.lancebeam.core.table;

import io.lancebeam.core.Errors;
import io.lancebeam.core.storage.Storage;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a table is, and how to reach it.
 *
 * @param branch empty for the main branch
 * @param manager the namespace that keeps the list of its versions; null if its own folder does
 */
public record TableRef(String uri, String branch, Storage storage, @Nullable NamespaceTable manager)
    implements Serializable {
  public TableRef(String uri, String branch, Storage storage) {
    this(uri, branch, storage, null);
  }

  public TableRef onBranch(String name) {
    Errors.require(
        manager == null || name.isEmpty(),
        "Cannot use branch %s of table %s: the namespace manages its versions, and knows no branches. Use the main branch.",
        Errors.quote(name),
        manager);
    return new TableRef(uri, name, storage, manager);
  }

  public Optional<NamespaceTable> managedBy() {
    return Optional.ofNullable(manager);
  }

  /** The folder that holds this branch's versions and new files. */
  public String folder() {
    return branch.isEmpty() ? uri : uri + "/tree/" + branch;
  }

  public String dataFile(String name) {
    return folder() + "/data/" + name;
  }

  /** The name is the version that was read, a dash, the file's id, and its extension. */
  public String deletionFile(int fragment, String name) {
    return folder() + "/_deletions/" + fragment + "-" + name;
  }

  @Override
  public String toString() {
    return "table " + uri + (branch.isEmpty() ? "" : " (branch " + branch + ")");
  }
}
