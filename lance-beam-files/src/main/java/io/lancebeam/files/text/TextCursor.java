package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.source.RequiredFields;
import io.lancebeam.core.types.Column;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Writes the records of a text file as cells. Its errors give the record's line and key. */
final class TextCursor implements RowCursor {
  private final RecordReader records;
  private final IntFunction<@Nullable Object> values;
  private final ValueEncoder[] encoders;
  private final @Nullable RequiredFields[] required;
  private final List<Integer> keys;

  /** The function gives the current record's value for each place among the columns. */
  TextCursor(
      RecordReader records,
      IntFunction<@Nullable Object> values,
      List<Column> columns,
      List<String> keys,
      RequiredFields required) {
    this.records = records;
    this.values = values;
    this.encoders = columns.stream().map(ValueEncoder::of).toArray(ValueEncoder[]::new);
    this.required =
        columns.stream().map(each -> required.get(each.name())).toArray(RequiredFields[]::new);
    this.keys = RowKeys.places(columns, keys);
  }

  @Override
  public boolean next(ByteWriter out) {
    if (!records.next()) {
      return false;
    }
    int start = out.size();
    try {
      for (int i = 0; i < encoders.length; i++) {
        Object value = values.apply(i);
        RequiredFields fields = required[i];
        if (fields != null) {
          fields.checkValue(value);
        }
        encoders[i].write(value, out);
        Limits.checkRowBytes(out.size() - start);
      }
      return true;
    } catch (InvalidInput e) {
      out.truncate(start);
      throw RowKeys.addTo(Errors.at(position(), e), key());
    }
  }

  /** The parts of the key, or none if the key itself is what cannot be read. */
  private List<@Nullable Object> key() {
    try {
      return keys.stream().map(values::apply).toList();
    } catch (InvalidInput unreadable) {
      return List.of();
    }
  }

  @Override
  public boolean canGoOn() {
    return records.canGoOn();
  }

  @Override
  public String position() {
    return records.position();
  }

  @Override
  public void close() {
    records.close();
  }
}
