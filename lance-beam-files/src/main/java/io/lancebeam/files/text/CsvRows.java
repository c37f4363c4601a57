package io.lancebeam.files.text;

import de.siegmar.fastcsv.reader.CsvParseException;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The header and the data rows of a CSV file. It skips blank rows and refuses broken ones. */
final class CsvRows extends RecordReader {
  private final CsvLayout layout;
  private final EscapeFilter escapes;
  private final CsvRowHandler handler;
  private final Iterator<CsvRow> parser;
  private final CsvRow header;
  private final NonDataRows nonDataRows;
  private final int width;

  /** The line at which the user says that the rows start, or 0. */
  private final int dataLine;

  private CsvRow row;
  private @Nullable CsvRow ahead;

  CsvRows(TextFile file, CsvLayout layout) {
    super(file);
    this.layout = layout;
    dataLine = file.options().dataLine().orElse(0);
    try {
      input.skipLines(layout.headerLine() - 1);
      handler = new CsvRowHandler(layout.headerLine() - 1, input::startRecord);
      escapes = new EscapeFilter(input, file, layout.delimiter(), this::refuseTwoReadings);
      parser =
          CsvLayout.builder(layout.delimiter())
              .allowUnclosedQuote(false)
              .build(handler, escapes)
              .iterator();
      header = readHeader();
      if (dataLine > 0 && dataLine <= header.line()) {
        throw file.errorAt(
            header.line(),
            "That is the header, so the source option dataLine must be greater than %s.",
            header.line());
      }
    } catch (RuntimeException e) {
      input.close();
      throw e;
    }
    row = header;
    line = header.line();
    width = header.extent();
    nonDataRows = new NonDataRows(this, header);
  }

  private void refuseTwoReadings() {
    throw file.errorAt(
        handler.line(),
        "A backslash inside quotes has two readings in this file. Set the source option escape=backslash if it escapes the quote or backslash after it, as Spark writes, or escape=quote if it is plain text.");
  }

  private CsvRow readHeader() {
    CsvRow first = read();
    if (first == null || first.extent() == 0) {
      throw file.error(
          "It is empty%s: it has no header. Export the file again, or leave it out.",
          layout.headerLine() > 1 ? " from line " + layout.headerLine() : "");
    }
    if (first.size() > TextSource.MAX_COLUMNS) {
      throw file.errorAt(
          first.line(),
          "The header is over the limit of %s columns. Put long series in one column as a JSON array.",
          TextSource.MAX_COLUMNS);
    }
    if (first.extent() > 1
        && first.fields().subList(1, first.extent()).stream()
            .allMatch(name -> name != null && name.startsWith(" "))) {
      handler.stripPadding();
    }
    return first;
  }

  /** The names without padding. A column with none, such as a data frame's index, is column_N. */
  List<String> names() {
    return IntStream.range(0, width).mapToObj(this::name).toList();
  }

  /** How many columns at the start have no name, as a data frame's index has none. */
  int unnamed() {
    return (int) IntStream.range(0, width).takeWhile(i -> header.text(i).isEmpty()).count();
  }

  private String name(int index) {
    String name = CsvRowHandler.unpad(header.text(index));
    return name == null || name.isBlank() ? "column_" + (index + 1) : name;
  }

  /** A field of the current row. */
  @Nullable String get(int index) {
    String field = row.fields().get(index);
    return nullText != null && nullText.equals(field) ? null : field;
  }

  /** Whether a field is what MySQL and PostgreSQL write for NULL, and no option says otherwise. */
  boolean isNullMarker(String field) {
    return nullText == null && field.equals("\\N");
  }

  @Override
  boolean next() {
    foundEnd = false;
    CsvRow next = ahead != null ? ahead : read();
    ahead = null;
    while (next != null && next.line() < dataLine) {
      next = read();
    }
    if (next == null) {
      return false;
    }
    boolean first = line == header.line();
    row = next;
    line = row.line();
    foundEnd = true;
    if (nonDataRows.isFooter(row)) {
      return false;
    }
    if (row.size() < width || (row.size() > width && row.extent() > width)) {
      throw ragged();
    }
    if (first && dataLine == 0) {
      nonDataRows.checkFirst(row);
    }
    nonDataRows.check(row);
    return true;
  }

  private InvalidInput ragged() {
    String which =
        row.size() < width
            ? "column "
                + Errors.quote(name(row.size()))
                + " is missing from the row that starts with "
                + Errors.quote(row.text(0))
            : Errors.quote(row.text(row.extent() - 1)) + " has no column";
    return file.errorAt(
        line,
        "The row has %s fields, but the header on line %s has %s: %s. Correct the row, with quotes right around any value that holds the delimiter, or set the source option delimiter or headerLine.",
        row.size(),
        header.line(),
        width,
        which);
  }

  /** Reads the data rows above the current one again. */
  void forEachAbove(Consumer<CsvRow> action) {
    try (CsvRows again = new CsvRows(file, layout)) {
      for (CsvRow each = again.read(); each != null && each.line() < line; each = again.read()) {
        action.accept(each);
      }
    }
  }

  /** The row after the current one, or null at the end. */
  @Nullable CsvRow peek() {
    ahead = ahead != null ? ahead : read();
    return ahead;
  }

  private @Nullable CsvRow read() {
    try {
      while (parser.hasNext()) {
        CsvRow next = parser.next();
        if (!next.blank()) {
          return next;
        }
      }
      return null;
    } catch (CsvParseException e) {
      if (e.getCause() instanceof InvalidInput || e.getCause() instanceof StorageFailure) {
        throw (RuntimeException) e.getCause();
      }
      throw file.errorAt(
          handler.line(),
          "The quote that opens field %s is never closed, or text follows the closing quote. Put quotes around the whole value, and %s",
          handler.field(),
          quoteAdvice());
    }
  }

  private String quoteAdvice() {
    return escapes.readsBackslashes()
        ? "write a quote inside a value as \\\". If backslashes are plain text, set the source option escape=quote."
        : "write a quote inside a value as two. If the file has \\\" for that, set the source option escape=backslash.";
  }
}
