package io.lancebeam.files.text;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Builds rows for FastCSV, whose own handlers cannot tell an empty field from a quoted one. */
final class CsvRowHandler extends AbstractBaseCsvCallbackHandler<CsvRow> {
  private final int linesAbove;
  private final LongConsumer onRecord;
  private List<@Nullable String> fields = new ArrayList<>();
  private boolean blank;
  private boolean firstQuoted;
  private boolean padded;

  CsvRowHandler(int linesAbove, LongConsumer onRecord) {
    this.linesAbove = linesAbove;
    this.onRecord = onRecord;
  }

  /** From now on, spaces around fields are layout rather than content. */
  void stripPadding() {
    padded = true;
  }

  /** The number of the field being read. */
  int field() {
    return getFieldCount() + 1;
  }

  long line() {
    return linesAbove + getStartingLineNumber();
  }

  @Override
  protected void handleBegin(long line) {
    fields = new ArrayList<>(fields.size());
    blank = true;
    onRecord.accept(line());
  }

  @Override
  protected void handleField(int index, char[] buffer, int start, int length, boolean quoted) {
    String text = new String(buffer, start, length);
    firstQuoted = blank ? quoted : firstQuoted;
    blank &= !quoted && text.isBlank();
    // One field past the limit is enough for the row to be refused.
    if (index <= TextSource.MAX_COLUMNS) {
      fields.add(quoted ? text : unquoted(text));
    } else if (!text.isBlank()) {
      fields.set(TextSource.MAX_COLUMNS, text);
    }
  }

  /** Exports write ="007" to keep a spreadsheet from making a number of it. */
  private @Nullable String unquoted(String text) {
    if (text.startsWith("=\"") && text.indexOf('"', 2) == text.length() - 1) {
      return text.substring(2, text.length() - 1);
    }
    return padded ? unpad(text) : text.isEmpty() ? null : text;
  }

  /** Also takes off quotes, which FastCSV leaves on a field that starts with a space. */
  static @Nullable String unpad(String field) {
    String text = field.strip();
    if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
      return text.substring(1, text.length() - 1).replace("\"\"", "\"");
    }
    return text.isEmpty() ? null : text;
  }

  @Override
  protected CsvRow buildRecord() {
    return new CsvRow(line(), fields, blank, firstQuoted);
  }
}
