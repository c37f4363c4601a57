package io.lancebeam.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads Hive's {@code key=value} folder names as columns. */
final class Partitions {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})++");
  private static final Pattern DATE = Pattern.compile("\\d{4}-\\d{2}-\\d{2}");

  private static final Pattern NUMBER =
      Pattern.compile("[+-]?[0-9]+(\\.[0-9]+)?([eE][+-]?[0-9]{1,2})?");

  private Partitions() {}

  /** The values in the folders between the root and the file, outermost first. NULL is empty. */
  static Map<String, Optional<String>> of(String root, String uri) {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    String[] names = uri.substring(root.length()).split("/", -1);
    for (int i = 0; i < names.length - 1; i++) {
      int equals = names[i].indexOf('=');
      if (equals > 0) {
        String key = unescape(names[i].substring(0, equals));
        Optional<String> value =
            Optional.of(unescape(names[i].substring(equals + 1)))
                .filter(text -> !text.equals(NULL));
        Optional<String> outer = values.put(key, value);
        Errors.require(
            outer == null || outer.equals(value),
            "Its folders give the partition %s two values. Rename one.",
            Errors.quote(key));
      }
    }
    return values;
  }

  /** A plus sign, and a percent sign that begins no escape, stand for themselves. */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            escapes -> {
              byte[] bytes = HexFormat.of().parseHex(escapes.group().replace("%", ""));
              String decoded = new String(bytes, UTF_8);
              Errors.require(
                  Arrays.equals(decoded.getBytes(UTF_8), bytes),
                  "The escapes in its folder name %s are not UTF-8. Rename the folder.",
                  Errors.quote(text));
              return Matcher.quoteReplacement(decoded);
            });
  }

  /** Whether a folder name can be read as this type. */
  static boolean canHave(Type type) {
    return switch (type.family()) {
      case TEXT, INTEGER, FLOAT, DECIMAL, DATE, BOOLEAN -> true;
      // Writers print an instant in their own zone, which the name leaves out.
      case TIMESTAMP -> type.zone().isEmpty();
      default -> false;
    };
  }

  /** The type that keeps every value's spelling. */
  static Type infer(List<String> values) {
    if (values.isEmpty()) {
      return Type.of(Kind.STRING);
    }
    return Type.of(
        values.stream().allMatch(Partitions::isInteger)
            ? Kind.INT64
            : values.stream().allMatch(Partitions::isDate) ? Kind.DATE : Kind.STRING);
  }

  private static boolean isInteger(String text) {
    Long value = Longs.tryParse(text);
    return value != null && value.toString().equals(text);
  }

  private static boolean isDate(String text) {
    return DATE.matcher(text).matches() && dateTime(text).isPresent();
  }

  private static Optional<LocalDateTime> dateTime(String text) {
    try {
      return Optional.of(
          LocalDateTime.parse(
              DATE.matcher(text).matches() ? text + "T00:00" : text.replace(' ', 'T')));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  static byte[] cell(Optional<String> value, Column column) {
    ByteWriter out = new ByteWriter();
    ValueEncoder.of(column).write(value.map(text -> parse(text, column)).orElse(null), out);
    return out.toArray();
  }

  private static Object parse(String text, Column column) {
    Kind.Family family = column.type().family();
    if (family == Kind.Family.TEXT) {
      return text;
    } else if (column.type().isNumber() && NUMBER.matcher(text).matches()) {
      return family == Kind.Family.FLOAT && !text.matches("[+-]?[0-9]+")
          ? (Object) Double.valueOf(text)
          : new BigDecimal(text);
    } else if (family == Kind.Family.TIMESTAMP
        && canHave(column.type())
        && dateTime(text).isPresent()) {
      return dateTime(text).orElseThrow();
    } else if (family == Kind.Family.DATE && isDate(text)) {
      return LocalDate.parse(text);
    } else if (family == Kind.Family.BOOLEAN && text.matches("(?i)true|false")) {
      return Boolean.parseBoolean(text);
    }
    throw Errors.invalid(
        "Its folder gives the partition %s the value %s, which cannot be read as %s. Rename the folder, or make the column text.",
        Errors.quote(column.name()), Errors.quote(text), column.type());
  }
}
