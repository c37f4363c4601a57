package io.lancebeam.maintain.internal.undo;

import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.commit.Footprint;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.DeletionFiles;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.Reverts;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Makes a new version that is an earlier one again: its rows, columns, indexes and properties. */
public record RestoreVersion(long version) implements Maintenance {

  @Override
  public Work<?> plan(JobContext job) {
    OldVersion old = new OldVersion(TableName.version(job.table(), version));
    String action = "restore version " + version + " of " + job.table();
    old.state().require(Access.ADD_FILES, "restore version " + version + " of");
    List<NewFile> files =
        DataFiles.own(old.snapshot(), Predicate.not(job.state().dataFiles()::contains));
    old.checkFiles(files, action);
    Optional<?> fragment = DeletionFiles.missing(old.snapshot());
    if (fragment.isPresent()) {
      throw Errors.invalid(
          "Cannot %s: the deletion file of its fragment %s is missing; a cleanup may have removed it.",
          action, fragment.get());
    }
    return Work.committing(
        "the table becomes as it was in version " + version,
        pinned -> new Restoring(old, files, version == pinned.pin().version()));
  }

  private record Restoring(OldVersion old, List<NewFile> files, boolean isEmpty)
      implements Operation {

    /** Lance would discard what another writer commits meanwhile. */
    @Override
    public Footprint footprint() {
      return Footprint.builder().wholeTable(true).build();
    }

    @Override
    public LanceOperation build(TableState base) {
      return Reverts.restore(old.snapshot());
    }

    @Override
    public Optional<String> validate(TableState base) {
      return old.validate();
    }
  }
}
