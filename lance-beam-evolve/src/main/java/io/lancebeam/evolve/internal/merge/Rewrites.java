package io.lancebeam.evolve.internal.merge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.evolve.internal.fragment.AutoRewrite;
import io.lancebeam.evolve.internal.fragment.ColumnRewrite;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.fragment.Rewriter;
import io.lancebeam.evolve.internal.fragment.RowRewrite;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Picks how a merge stores its updates.
 *
 * @param fields the columns and fields that its clauses update
 */
record Rewrites(ColumnTarget target, List<FieldPath> fields) {
  /**
   * Refuses a rewrite that the table does not allow. Of {@code auto} it then makes {@code columns},
   * and says so.
   */
  Rewriter choose(RewriteMode mode, Consumer<String> note) {
    TableState table = target.job().state();
    Set<String> byField =
        fields.stream().map(field -> field.column().name()).collect(Collectors.toSet());
    fields.stream()
        .filter(FieldPath::isColumn)
        .forEach(field -> byField.remove(field.column().name()));
    ColumnRewrite columns = new ColumnRewrite(target, byField);
    if (mode == RewriteMode.COLUMNS || fields.isEmpty()) {
      return columns;
    }
    Optional<String> obstacle = RowRewrite.obstacle(table, target.columns());
    if (mode == RewriteMode.ROWS) {
      Errors.require(
          obstacle.isEmpty(),
          "Cannot rewrite rows of %s: %s. Rewrite columns instead (set `withRewrite` to columns or auto).",
          table.table(),
          obstacle.orElse(""));
      return new RowRewrite(target);
    }

    obstacle.ifPresent(
        reason -> note.accept("Columns are rewritten, and no row moves: " + reason + "."));
    return obstacle.isPresent() ? columns : new AutoRewrite(columns, new RowRewrite(target));
  }
}
