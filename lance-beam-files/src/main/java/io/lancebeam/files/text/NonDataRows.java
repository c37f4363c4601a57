package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Recognizes the rows that exports put among the data: units, totals, further headers, footers. */
final class NonDataRows {

  private static final Pattern TOTAL = Pattern.compile("(?i)\\s*((grand )?totals?|sum):?\\s*");
  private static final Pattern RULE = Pattern.compile(":?-++:?");
  private static final Pattern UNIT = Pattern.compile("[\\p{Sc}%]|°[CF]?|[(\\[]\\D{1,12}[)\\]]");

  /** The count that SQL clients print, and the end mark of DOS. */
  private static final Pattern FOOTER = Pattern.compile("\\(\\d++ rows?( affected)?\\)|\\x1a");

  private static final String BYTE_ORDER_MARK = "\ufeff";

  private static final double SUM_TOLERANCE = 1e-9;

  private final CsvRows rows;
  private final CsvRow header;
  private final Set<String> names;
  private final int width;

  NonDataRows(CsvRows rows, CsvRow header) {
    this.rows = rows;
    this.header = header;
    names = new HashSet<>(header.filled());
    width = header.extent();
  }

  /** Whether this is a last line that only ends the table, such as the fence of Markdown. */
  boolean isFooter(CsvRow row) {
    if (row.size() > 1 || row.firstQuoted()) {
      return false;
    }
    String text = row.text(0);
    boolean fence = header.line() > 1 && text.equals("```");
    return (fence || (startsWithAny(text, "(\u001a") && FOOTER.matcher(text).matches()))
        && rows.peek() == null;
  }

  /** Refuses a row below the header that belongs to the header. */
  void checkFirst(CsvRow row) {
    if (isUnits(row)) {
      throw rows.file.errorAt(
          row.line(),
          "The row below the header, with %s, looks like a row of units. %s",
          Errors.quote(row.filled()),
          CsvHeader.dataLineAdvice(row, row));
    } else if (isRule(row)) {
      throw rows.file.errorAt(
          row.line(),
          "The row below the header has only dashes, as if to underline it. %s",
          CsvHeader.dataLineAdvice(row, row));
    }
  }

  /** Refuses a second header, and a last row of totals. */
  void check(CsvRow row) {
    if (repeatsHeader(row)) {
      throw rows.file.errorAt(
          row.line(),
          "The row repeats the header, as where files were joined. Read the files themselves, as a folder or a glob, or remove the row. If it is data, quote its first field differently from the header's.");
    } else if (isLabelledTotal(row)
        && rows.peek() == null
        && (hasGaps(row) || sumsRowsAbove(row))) {
      throw rows.file.errorAt(
          row.line(),
          "The last row, %s, looks like a row of totals. Remove it, or put that word in quotes if the row is data.",
          Errors.quote(row.filled().get(0)));
    }
  }

  /** Nothing but signs such as $ and words in brackets, each above a number. */
  private boolean isUnits(CsvRow row) {
    List<String> units = row.filled().stream().filter(text -> !text.equals("-")).toList();
    if (units.isEmpty() || !units.stream().allMatch(UNIT.asMatchPredicate())) {
      return false;
    }
    CsvRow below = rows.peek();
    return below != null
        && below.size() >= width
        && IntStream.range(0, width)
            .allMatch(
                i -> !UNIT.matcher(row.text(i)).matches() || CsvHeader.isValue(below.text(i)));
  }

  /** The line that SQL clients and Markdown draw below a header. */
  private boolean isRule(CsvRow row) {
    List<String> filled = row.filled();
    return filled.size() > 1
        && filled.size() == header.filled().size()
        && filled.stream().allMatch(RULE.asMatchPredicate())
        && filled.stream().anyMatch(text -> text.length() > 2);
  }

  /** The header's names in any order, perhaps after the byte order mark of a further file. */
  private boolean repeatsHeader(CsvRow row) {
    if (width < 2 || names.size() < 2 || !names.contains(row.text(1))) {
      return false;
    }
    Set<@Nullable String> texts = new HashSet<>();
    row.filled().forEach(text -> texts.add(CsvRowHandler.unpad(text.replace(BYTE_ORDER_MARK, ""))));
    return texts.equals(names)
        && (row.firstQuoted() == header.firstQuoted() || row.text(0).startsWith(BYTE_ORDER_MARK));
  }

  /** A label, then nothing but numbers and gaps. */
  private boolean isLabelledTotal(CsvRow row) {
    int first = 0;
    while (first < width - 1 && row.text(first).isEmpty()) {
      first++;
    }
    String label = row.text(first);
    if (row.firstQuoted() || !startsWithAny(label, "TtGgSs") || !TOTAL.matcher(label).matches()) {
      return false;
    }
    List<String> filled = row.filled();
    return filled.size() > 1 && filled.stream().skip(1).allMatch(CsvHeader::isValue);
  }

  /** A quick test, so that most rows need not be matched against a pattern. */
  private static boolean startsWithAny(String text, String letters) {
    return !text.isEmpty() && letters.indexOf(text.charAt(0)) >= 0;
  }

  /** The label is in the first column, and some column after it is empty. */
  private boolean hasGaps(CsvRow row) {
    return !row.text(0).isEmpty() && row.fields().contains(null) && row.filled().size() < width;
  }

  /** Whether some field is the sum of its column, with either decimal mark, and not zero. */
  private boolean sumsRowsAbove(CsvRow row) {
    Map<Numbers.Mark, double[]> sums = new EnumMap<>(Numbers.Mark.class);
    for (Numbers.Mark mark : Numbers.Mark.values()) {
      sums.put(mark, new double[width]);
    }
    rows.forEachAbove(
        above ->
            sums.forEach((mark, sum) -> Arrays.setAll(sum, i -> sum[i] + number(above, i, mark))));
    return sums.entrySet().stream().anyMatch(each -> holdsAny(row, each.getKey(), each.getValue()));
  }

  private static boolean holdsAny(CsvRow row, Numbers.Mark mark, double[] sums) {
    return IntStream.range(0, sums.length)
        .anyMatch(
            i -> Math.abs(number(row, i, mark) - sums[i]) < SUM_TOLERANCE * Math.abs(sums[i]));
  }

  /** Text that is no number counts as 0. */
  private static double number(CsvRow row, int field, Numbers.Mark mark) {
    String plain = Numbers.plain(field < row.size() ? row.text(field) : "", mark, true);
    return plain == null ? 0 : Double.parseDouble(plain);
  }
}
