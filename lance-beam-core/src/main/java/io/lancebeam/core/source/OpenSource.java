package io.lancebeam.core.source;

import io.lancebeam.core.row.Split;
import io.lancebeam.core.types.Column;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;

/**
 * A source whose files were found and whose types are settled.
 *
 * @param name what messages call it
 * @param columns the chosen columns, in the order of their cells
 * @param splits its parts, in the order of their rows
 * @param identity a text that changes whenever the source's content does
 * @param notes sentences on what was decided for the user
 * @param metadata that of a table's schema
 */
public record OpenSource(
    String name,
    List<Column> columns,
    List<Split> splits,
    String identity,
    List<String> notes,
    Map<String, String> metadata) {
  /** The same source with other columns, each of whose splits is changed to give those. */
  public OpenSource with(List<Column> columns, UnaryOperator<Split> change, String identity) {
    return new OpenSource(
        name, columns, splits.stream().map(change).toList(), identity, notes, metadata);
  }

  /** About how many bytes all rows take as cells. */
  public long bytes() {
    return splits.stream().mapToLong(Split::bytes).sum();
  }

  /** The bytes of an average row, if the rows are counted. */
  public OptionalLong averageRowBytes() {
    return splits.stream().anyMatch(split -> split.rows() < 0)
        ? OptionalLong.empty()
        : OptionalLong.of(bytes() / Math.max(1, splits.stream().mapToLong(Split::rows).sum()));
  }
}
