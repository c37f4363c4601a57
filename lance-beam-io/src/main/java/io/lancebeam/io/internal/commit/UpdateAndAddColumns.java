package io.lancebeam.io.internal.commit;

import io.lancebeam.io.internal.lance.LanceOperation;
import io.lancebeam.io.internal.lance.Operations;
import io.lancebeam.io.internal.table.Constraints;
import io.lancebeam.io.internal.table.NewFile;
import io.lancebeam.io.internal.table.SchemaChange;
import io.lancebeam.io.internal.table.TableState;
import io.lancebeam.io.internal.table.Written;
import io.lancebeam.io.internal.types.Column;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Gives fragments one new file each, of existing columns and of new ones.
 *
 * <p>Only Lance's Merge can add a column, and it leaves the indexes on rewritten columns as they
 * are, with the old values. So where there is such an index, the new columns are first added empty.
 */
public record UpdateAndAddColumns(List<Column> updated, List<Column> added, Written written)
    implements Operation {
  public static Factory of(List<Column> updated, List<Column> added) {
    return written -> new UpdateAndAddColumns(updated, added, written);
  }

  private Operation update() {
    return UpdateFragments.updating(Stream.concat(updated.stream(), added.stream()).toList())
        .of(written);
  }

  private boolean areAdded(TableState table) {
    return table.find(added.get(0).name()).isPresent();
  }

  private boolean isIndexed(TableState table) {
    return !table.indexesOn(table.fieldIds(updated)).isEmpty();
  }

  @Override
  public Optional<Operation> prerequisite(TableState pinned) {
    return Optional.of(AlterSchema.adding(added).of(List.of())).filter(any -> isIndexed(pinned));
  }

  @Override
  public Footprint footprint() {
    return update().footprint();
  }

  @Override
  public LanceOperation build(TableState base) {
    return areAdded(base)
        ? update().build(base)
        : Operations.merge(
            base, new SchemaChange(added, Map.of(), List.of(), updated, Constraints.NONE), files());
  }

  @Override
  public List<NewFile> files() {
    return written.files();
  }

  @Override
  public boolean isEmpty() {
    return written.isEmpty();
  }

  @Override
  public Optional<String> validate(TableState base) {
    return Optional.of("Another writer has indexed a column that it writes.")
        .filter(any -> !areAdded(base) && isIndexed(base));
  }

  @Override
  public List<String> indexesLosingCoverage(TableState base) {
    return areAdded(base) ? update().indexesLosingCoverage(base) : List.of();
  }

  @Override
  public List<String> indexesDropped(TableState base) {
    return areAdded(base) ? update().indexesDropped(base) : List.of();
  }
}
