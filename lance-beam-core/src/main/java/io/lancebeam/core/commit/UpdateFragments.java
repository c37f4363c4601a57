package io.lancebeam.core.commit;

import io.lancebeam.core.lance.DeletionFiles;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.Operations;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.table.Written;
import io.lancebeam.core.types.Column;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives fragments new files for existing columns, deletes or moves their rows, and appends new
 * fragments.
 *
 * @param updated the columns in the files of existing fragments
 * @param inserted the columns in the files of inserted rows
 * @param uniqueKey if not empty, no inserted row may share this key with a row added meanwhile
 */
public record UpdateFragments(
    List<Column> updated, List<Column> inserted, List<String> uniqueKey, Written written)
    implements Operation {
  public static Factory appending(List<Column> columns) {
    return upserting(List.of(), columns, List.of());
  }

  public static Factory updating(List<Column> columns) {
    return upserting(columns, List.of(), List.of());
  }

  public static Factory upserting(
      List<Column> updated, List<Column> inserted, List<String> uniqueKey) {
    return written -> new UpdateFragments(updated, inserted, uniqueKey, written);
  }

  @Override
  public Footprint footprint() {
    return Footprint.builder()
        .columnsWritten(
            Stream.concat(updated.stream(), inserted.stream())
                .map(Column::name)
                .collect(Collectors.toSet()))
        .fragmentsWritten(NewFile.fragments(files()))
        .fragmentsLosingRows(Deletion.fragments(deletions()))
        .movesRows(written.movesRows())
        .inserts(written.inserts())
        .uniqueKey(
            written.inserts() ? Column.select(inserted, uniqueKey, "the inserted rows") : List.of())
        .build();
  }

  @Override
  public LanceOperation build(TableState base) {
    return Operations.update(base, updated, inserted, written);
  }

  @Override
  public List<NewFile> files() {
    return written.files();
  }

  @Override
  public List<Deletion> deletions() {
    return written.deletions();
  }

  @Override
  public boolean isEmpty() {
    return written.isEmpty();
  }

  @Override
  public Optional<String> validate(TableState base) {
    if (!written.movesRows()) {
      return Optional.empty();
    }
    for (Deletion deletion : deletions()) {
      if (DeletionFiles.lostMovedRow(base, deletion)) {
        return Optional.of(
            "Another writer has deleted a row of fragment %s that the job moves."
                .formatted(deletion.fragment()));
      }
    }
    return base.obstacleToMoving(updated).map(reason -> "It moves rows, but now " + reason + ".");
  }

  @Override
  public List<String> indexesLosingCoverage(TableState base) {
    Set<Integer> ours = written.fragments();
    return TableState.Index.names(
        base.indexesOn(Operations.fieldsWritten(base, updated, files())).stream()
            .filter(index -> !Collections.disjoint(index.fragments().orElse(ours), ours)));
  }
}
