package io.lancebeam.files.text;

import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chosen column, and how the files format its values.
 *
 * @param whyText if a few values alone made this column, or a field in it, text: sentences that
 *     name the first of them, its place, and the option that changes the type
 */
record TextColumn(Column column, ColumnFormat format, @Nullable String whyText)
    implements Serializable {
  static List<Column> columns(List<TextColumn> columns) {
    return columns.stream().map(TextColumn::column).toList();
  }

  String name() {
    return column.name();
  }

  /** A parser for one file; respelled is true if that has nested keys in another letter case. */
  ValueParser parser(boolean respelled) {
    return new ValueParser(column.name(), column.type(), format, respelled);
  }
}
