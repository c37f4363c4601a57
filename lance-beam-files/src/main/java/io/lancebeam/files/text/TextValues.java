package io.lancebeam.files.text;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.types.Column;
import java.util.function.Function;

/** Parses single texts strictly, for casts, where no file shows how values are spelled. */
public final class TextValues {
  private TextValues() {}

  /**
   * A parser of plain numbers, ISO 8601, base64 and JSON. It gives values for the column's {@link
   * ValueEncoder}, which checks their range, and throws {@link InvalidInput} for any other text. It
   * is not serializable.
   */
  public static Function<String, Object> parser(Column column) {
    ValueParser parser = new ValueParser(column.name(), column.type(), ColumnFormat.STRICT, false);
    return text -> {
      Object value = parser.fromText(text);
      if (value == null) {
        throw parser.mismatch(text);
      }
      return value;
    };
  }
}
