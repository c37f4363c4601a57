package io.lancebeam.io.internal.table;

import io.lancebeam.io.internal.storage.Storage;
import java.io.Serializable;

/**
 * Where a table is, and how to reach it.
 *
 * @param branch empty for the main branch
 */
public record TableRef(String uri, String branch, Storage storage) implements Serializable {
  /** The folder that holds this branch's versions and new files. */
  public String folder() {
    return branch.isEmpty() ? uri : uri + "/tree/" + branch;
  }

  public String dataFile(String name) {
    return folder() + "/data/" + name;
  }

  @Override
  public String toString() {
    return "table " + uri + (branch.isEmpty() ? "" : " (branch " + branch + ")");
  }
}
