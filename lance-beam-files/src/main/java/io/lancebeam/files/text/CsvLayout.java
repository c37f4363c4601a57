package io.lancebeam.files.text;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Limits;
import io.lancebeam.core.source.SourceRequest;
import java.io.Reader;
import java.io.Serializable;
import java.io.StringReader;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** How a CSV file is laid out, as the options say or its first lines show. */
record CsvLayout(char delimiter, int headerLine) implements Serializable {
  private static final int HEAD_CHARACTERS = 1 << 16;
  private static final int HEAD_ROWS = 100;

  /** A first line that is no row: the delimiter for Excel, a type from PowerShell, a code fence. */
  private static final Pattern PREAMBLE =
      Pattern.compile("(?i)(?:\"?sep=([^\"\r\n])\"?[,;\t]*+|#TYPE [^\\s,;]++|```\\w*+)(\r\n?|\n)");

  /** How well a delimiter explains the rows: how many have the same number of fields, and which. */
  private record Fit(char delimiter, long rows, int width) {
    static final Comparator<Fit> ORDER =
        Comparator.comparingLong(Fit::rows).thenComparingInt(Fit::width);
  }

  /** The first lines of a file. */
  private record Head(TextFile file, String text, int linesAbove, boolean whole) {
    List<CsvRow> rows(char delimiter) {
      Reader in = new EscapeFilter(new StringReader(text), file, delimiter, () -> {});
      List<CsvRow> rows =
          builder(delimiter)
              .allowExtraCharsAfterClosingQuote(true)
              .build(new CsvRowHandler(linesAbove, line -> {}), in)
              .stream()
              .filter(row -> row.extent() > 0)
              .limit(HEAD_ROWS)
              .toList();
      return whole || rows.size() < 2 ? rows : rows.subList(0, rows.size() - 1);
    }
  }

  static CsvReader.CsvReaderBuilder builder(char delimiter) {
    return CsvReader.builder()
        .fieldSeparator(delimiter)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .maxBufferSize(Limits.ROW_BYTES + (1 << 20));
  }

  static CsvLayout detect(TextFile file, SourceRequest request) {
    Optional<Integer> givenLine = file.options().headerLine();
    int linesAbove = givenLine.orElse(1) - 1;
    String text;
    try (TextInput input = new TextInput(file)) {
      input.skipLines(linesAbove);
      text = input.take(HEAD_CHARACTERS);
    }
    Matcher preamble = PREAMBLE.matcher(text);
    boolean declared = preamble.lookingAt();
    String sep = declared ? preamble.group(1) : null;
    Head head =
        new Head(
            file,
            text.substring(declared ? preamble.end() : 0),
            linesAbove + (declared ? 1 : 0),
            text.length() < HEAD_CHARACTERS);
    char delimiter =
        file.options()
            .delimiter()
            .orElseGet(() -> sep != null ? sep.charAt(0) : delimiter(head, file));
    List<CsvRow> rows = head.rows(delimiter);
    if (rows.isEmpty()) {
      return new CsvLayout(delimiter, head.linesAbove() + 1);
    }
    CsvRow header = givenLine.isPresent() ? rows.get(0) : CsvHeader.find(rows, request, file);
    if (file.options().dataLine().isEmpty()) {
      CsvHeader.checkSingle(rows.subList(rows.indexOf(header), rows.size()), request, file);
    }
    return new CsvLayout(delimiter, (int) header.line());
  }

  private static char delimiter(Head head, TextFile file) {
    List<Character> usual = List.of(',', ';', '\t', '|');
    // To the other delimiters, the lines of a quoted value look like rows, and may outnumber those.
    List<Character> quoting =
        usual.stream().filter(each -> isEvenWithLineBreaks(head.rows(each))).toList();
    List<Fit> fits =
        (quoting.isEmpty() ? usual : quoting)
            .stream()
                .flatMap(each -> fit(each, head.rows(each)).stream())
                .sorted(Fit.ORDER.reversed())
                .toList();
    if (fits.size() > 1 && Fit.ORDER.compare(fits.get(0), fits.get(1)) == 0) {
      throw file.error(
          "Its fields may be separated by %s or by %s. Set the source option delimiter to comma, semicolon, tab or pipe.",
          Errors.show(fits.get(0).delimiter()), Errors.show(fits.get(1).delimiter()));
    }
    return fits.isEmpty() ? ',' : fits.get(0).delimiter();
  }

  /** Whether all rows have the same several fields, and some row spans lines. */
  private static boolean isEvenWithLineBreaks(List<CsvRow> rows) {
    return rows.size() > 1
        && rows.stream().allMatch(row -> row.size() > 1 && row.size() == rows.get(0).size())
        && rows.stream()
            .flatMap(row -> row.fields().stream())
            .anyMatch(field -> field != null && (field.contains("\n") || field.contains("\r")));
  }

  private static Optional<Fit> fit(char delimiter, List<CsvRow> rows) {
    List<CsvRow> split = rows.stream().filter(row -> row.size() > 1).toList();
    if (split.isEmpty() || (rows.get(0).size() == 1 && split.size() * 2 < rows.size())) {
      return Optional.empty();
    }
    return split.stream()
        .collect(Collectors.groupingBy(CsvRow::size, Collectors.counting()))
        .entrySet()
        .stream()
        .map(width -> new Fit(delimiter, width.getValue(), width.getKey()))
        .max(Fit.ORDER);
  }
}
