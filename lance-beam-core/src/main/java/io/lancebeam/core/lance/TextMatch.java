package io.lancebeam.core.lance;

import io.lancebeam.core.Errors;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.TableState;
import java.util.List;
import org.lance.ipc.FullTextQuery;
import org.lance.ipc.ScanOptions;

/**
 * Ranks the rows that have any word of a text by their relevance, as BM25 measures it. No word or
 * sign in the text has a special meaning.
 */
public record TextMatch(String column, String text) implements Search.Query {
  @Override
  public void check(TableState table) {
    // With a name that needs quotes, Lance 7 either fails or misses the index.
    Errors.require(
        column.matches("\\w+"),
        "Cannot search column %s: Lance 7 searches text only in a column whose name has just ASCII letters, digits and underscores. Rename it.",
        Errors.quote(column));
    List<TableState.Index> segments =
        table.indexesOn(table.column(column)).stream()
            .filter(index -> index.type().equals(IndexKind.INVERTED.name()))
            .toList();
    Errors.require(
        !segments.isEmpty() && segments.stream().allMatch(TableState.Index::hasKnownSettings),
        "Cannot search column %s of %s: it has no full-text index%s. Build an inverted index of it with lance-beam.",
        Errors.quote(column),
        table.table(),
        segments.isEmpty() ? "" : " that Lance 7 can read");
  }

  @Override
  public String rank(ScanOptions.Builder options, TableState table, int rows) {
    options.fullTextQuery(FullTextQuery.match(text, column)).limit(rows);
    return "_score";
  }
}
