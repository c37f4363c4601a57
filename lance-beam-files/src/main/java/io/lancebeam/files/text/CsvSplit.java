package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.RequiredFields;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A whole CSV file, since a line end may be inside quotes.
 *
 * @param fields the place in this file of each column
 */
record CsvSplit(
    TextFile file,
    CsvLayout layout,
    List<Integer> fields,
    List<TextColumn> columns,
    List<String> keys,
    RequiredFields required,
    long rows,
    long bytes)
    implements Split {
  @Override
  public RowCursor open() {
    int[] places = fields.stream().mapToInt(Integer::intValue).toArray();
    ValueParser[] parsers =
        columns.stream().map(column -> column.parser(false)).toArray(ValueParser[]::new);
    CsvRows records = new CsvRows(file, layout);
    return new TextCursor(
        records,
        i -> value(records, places[i], parsers[i], i),
        TextColumn.columns(columns),
        keys,
        required);
  }

  private @Nullable Object value(CsvRows records, int place, ValueParser parser, int column) {
    String field = records.get(place);
    if (field != null && records.isNullMarker(field)) {
      Column target = columns.get(column).column();
      Errors.require(
          target.type().family() != Kind.Family.TEXT,
          "Column %s holds \\N, which may be text, or NULL as databases write it. Set the source option nullText to \\N for NULL, or to nothing (nullText=) for text.",
          Errors.quote(target.name()));
      return null;
    }
    return field == null ? null : parser.fromText(field);
  }
}
