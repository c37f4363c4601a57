package io.lancebeam.core.commit;

import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.Operations;
import io.lancebeam.core.table.Constraints;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.table.Written;
import io.lancebeam.core.types.Column;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gives fragments one new file each, of existing columns and of new ones. */
public record UpdateAndAddColumns(List<Column> updated, List<Column> added, Written written)
    implements ForwardingOperation {
  public static Factory of(List<Column> updated, List<Column> added) {
    return written -> new UpdateAndAddColumns(updated, added, written);
  }

  @Override
  public Operation delegate() {
    return UpdateFragments.updating(Stream.concat(updated.stream(), added.stream()).toList())
        .of(written);
  }

  @Override
  public LanceOperation build(TableState base) {
    return Operations.merge(
        base, new SchemaChange(added, Map.of(), List.of(), updated, Constraints.NONE), files());
  }

  @Override
  public List<String> indexesLosingCoverage(TableState base) {
    return TableState.Index.names(
        base.indexesOn(base.fieldIds(updated)).stream()
            .filter(index -> written.fragments().stream().anyMatch(index::covers)));
  }
}
