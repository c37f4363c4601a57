package io.lancebeam.maintain.internal.undo;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** A version that the table is to go back to, in whole or in part. */
record OldVersion(Snapshot snapshot) implements Serializable {
  TableState state() {
    return OpenTable.shared(snapshot).state();
  }

  /**
   * Refuses the version if one of the files is gone. Lance would commit it, and could not read the
   * table afterwards.
   */
  void checkFiles(List<NewFile> files, String action) {
    DataFiles.missing(snapshot.table(), files).stream()
        .findFirst()
        .ifPresent(
            file -> {
              throw Errors.invalid(
                  "Cannot %s: the data file %s of version %s is missing or cut short; a cleanup may have removed it.",
                  action, file.name(), snapshot.version());
            });
  }

  /**
   * Gives the reason for a conflict if a cleanup has removed the version, since its files go next.
   */
  Optional<String> validate() {
    return Manifests.locate(snapshot.table(), snapshot.version()).isPresent()
        ? Optional.empty()
        : Optional.of("A cleanup has removed version " + snapshot.version() + ".");
  }
}
