package io.lancebeam.core.sql;

import static java.math.BigDecimal.ONE;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.duckdb.DuckDBColumnType;
import org.duckdb.DuckDBDataChunkReader;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBLogicalType;
import org.duckdb.DuckDBScalarFunctionBuilder;
import org.duckdb.DuckDBWritableVector;
import org.jspecify.annotations.Nullable;

/**
 * The functions that DuckDB lacks, or computes with fewer digits or other rules. DuckDB calls them
 * with text and gets text back. A NULL argument gives NULL.
 */
final class JavaFunctions {

  private static final Splitter TOKENS =
      Splitter.on(
              CharMatcher.forPredicate(
                  c -> !Character.isLetterOrDigit(c) && !Character.isSurrogate(c)))
          .omitEmptyStrings();

  private JavaFunctions() {}

  /** A call whose result is converted to the type. Constant arguments are evaluated at once. */
  static Term call(Type type, String name, Term... arguments) {
    Predicate<Term> known =
        term -> term.value() instanceof String || term.value() instanceof BigDecimal;
    if (Stream.of(arguments).allMatch(known) && !type.isNumber()) {
      String[] texts = Stream.of(arguments).map(Constants::text).toArray(String[]::new);
      return Constants.of(type, apply(name, texts));
    }
    return Term.cast(sql(name, arguments), type);
  }

  static String sql(String name, Term... arguments) {
    return Stream.of(arguments)
        .map(argument -> "CAST(" + argument.sql() + " AS VARCHAR)")
        .collect(Collectors.joining(", ", "java_function('" + name + "', ", ")"));
  }

  static void register(Connection connection) throws SQLException {
    try (DuckDBLogicalType text = DuckDBLogicalType.of(DuckDBColumnType.VARCHAR);
        DuckDBScalarFunctionBuilder function = DuckDBFunctions.scalarFunction()) {
      function
          .withName("java_function")
          .withVarArgs(text)
          .withReturnType(text)
          .withVectorizedFunction(JavaFunctions::apply)
          .register(connection);
    }
  }

  private static void apply(DuckDBDataChunkReader rows, DuckDBWritableVector results) {
    String[] arguments = new String[(int) rows.columnCount() - 1];
    String name = rows.vector(0).getString(0);
    for (long row = 0; row < rows.rowCount(); row++) {
      for (int i = 0; i < arguments.length; i++) {
        arguments[i] = rows.vector(i + 1).getString(row);
      }
      String result;
      try {
        result = Stream.of(arguments).allMatch(Objects::nonNull) ? apply(name, arguments) : null;
      } catch (InvalidInput e) {
        throw new IllegalArgumentException(DuckDb.OURS + e.getMessage() + DuckDb.OURS_END, e);
      }
      if (result == null) {
        results.setNull(row);
      } else {
        results.setString(row, result);
      }
    }
  }

  private static @Nullable String apply(String name, String[] arguments) {
    try {
      Object result = compute(name, arguments);
      return result == null ? null : result.toString();
    } catch (ArithmeticException | DateTimeException e) {
      throw Errors.invalid("a result overflows its type");
    }
  }

  private static @Nullable Object compute(String name, String[] a) {
    return switch (name) {
      case "divide" -> rounded(new BigDecimal(a[0]), new BigDecimal(a[1]), a[2]);
      case "multiply" -> rounded(new BigDecimal(a[0]).multiply(new BigDecimal(a[1])), ONE, a[2]);
      case "compare" -> new BigDecimal(a[0]).compareTo(new BigDecimal(a[1]));
      case "float_text" -> floatText(a[0]);
      case "refuse" -> throw unreadable(a[0], a[1]);
      case "upper" -> a[0].toUpperCase(Locale.ROOT);
      case "lower" -> a[0].toLowerCase(Locale.ROOT);
      case "initcap" -> initcap(a[0]);
      case "reverse" -> new StringBuilder(a[0]).reverse();
      case "contains_tokens" -> TOKENS.splitToList(a[0]).containsAll(TOKENS.splitToList(a[1]));
      case "levenshtein" -> levenshtein(a[0], a[1]);
      case "digest" -> digest(a[0], a[1]);
      case "pattern" -> Patterns.translate(a[0]);
      case "replacement" -> Patterns.replacement(a[0]);
      case "matches" -> Patterns.matches(a[0], a[1]);
      case "parse_time" -> Calendar.parse(a);
      case "print_time" -> Calendar.print(a);
      case "to_local" -> Calendar.toLocal(a);
      case "to_instant" -> Calendar.toInstant(a);
      case "plus_period" -> Calendar.plus(a);
      case "truncate_time" -> Calendar.truncate(a);
      default -> throw new AssertionError(name);
    };
  }

  static InvalidInput unreadable(String text, String type) {
    return Errors.invalid(
        "the text %s is no value of type %s. Correct it, or use try_cast, which gives NULL for it",
        Errors.quote(text), type);
  }

  private static String rounded(BigDecimal value, BigDecimal divisor, String scale) {
    Errors.require(divisor.signum() != 0, DuckDb.DIVISION_BY_ZERO);
    BigDecimal rounded = value.divide(divisor, Integer.parseInt(scale), RoundingMode.HALF_UP);
    Errors.require(
        rounded.precision() <= Types.MAX_DIGITS && (rounded.signum() != 0 || value.signum() == 0),
        "a result overflows a decimal of 38 digits, %s of them after the point. Cast an operand to double",
        scale);
    return rounded.toPlainString();
  }

  /** Takes DuckDB's shortest digits of a float, and writes them as Lance does. */
  private static String floatText(String digits) {
    if (digits.endsWith("nan") || digits.endsWith("inf") || !digits.contains("e")) {
      return digits.endsWith("nan") ? "NaN" : digits;
    }
    List<String> parts = Splitter.on('e').splitToList(digits);
    int exponent = Integer.parseInt(parts.get(1));
    return exponent == -5 ? new BigDecimal(digits).toPlainString() : parts.get(0) + "e" + exponent;
  }

  private static String initcap(String text) {
    StringBuilder result = new StringBuilder();
    boolean inWord = false;
    for (int c : text.codePoints().toArray()) {
      String letter = Character.toString(c);
      result.append(inWord ? letter.toLowerCase(Locale.ROOT) : letter.toUpperCase(Locale.ROOT));
      inWord = Character.isLetterOrDigit(c);
    }
    return result.toString();
  }

  /** DuckDB's own counts bytes, and not characters. */
  static int levenshtein(String first, String second) {
    int[] from = first.codePoints().toArray();
    int[] to = second.codePoints().toArray();
    int[] costs = new int[to.length + 1];
    Arrays.setAll(costs, j -> j);
    for (int character : from) {
      int diagonal = costs[0]++;
      for (int j = 1; j <= to.length; j++) {
        int replaced = diagonal + (character == to[j - 1] ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replaced, 1 + Math.min(costs[j], costs[j - 1]));
      }
    }
    return costs[to.length];
  }

  private static String digest(String hex, String algorithm) {
    try {
      return HexFormat.of()
          .formatHex(
              MessageDigest.getInstance(algorithm.replace("sha", "sha-"))
                  .digest(HexFormat.of().parseHex(hex)));
    } catch (NoSuchAlgorithmException e) {
      throw Errors.invalid(
          "there is no digest %s. Use md5, sha224, sha256, sha384 or sha512",
          Errors.quote(algorithm));
    }
  }
}
