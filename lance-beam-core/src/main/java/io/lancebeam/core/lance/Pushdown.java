package io.lancebeam.core.lance;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.lancebeam.core.sql.Hint;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A hint as a filter for Lance. It passes at least the hint's rows. It holds only what Lance is
 * known to get right: a column, and literals of that column's own type. It never negates, since an
 * index may find rows that no longer match.
 *
 * @param columns the table's columns that it names
 */
record Pushdown(String sql, List<String> columns) {
  /** Lance plans by recursion, and a stack overflow there aborts the JVM. */
  static final int MAX_TESTS = 32;

  private static final CharMatcher PLAIN_TEXT =
      CharMatcher.inRange(' ', '~').and(CharMatcher.noneOf("'\\"));
  private static final CharMatcher PLAIN_NAME =
      CharMatcher.inRange(' ', '\ud7ff').and(CharMatcher.noneOf("`.\"'\\"));

  /** The filter for a hint, unless Lance cannot be trusted with it. */
  static Optional<Pushdown> of(Hint hint, TableState table) {
    List<Hint.Field> fields = fields(hint).toList();
    if (table.format().isLegacy()
        || fields.isEmpty()
        || fields.size() > MAX_TESTS
        || !fields.stream().allMatch(field -> suits(field, table))) {
      return Optional.empty();
    }
    List<String> columns = fields.stream().map(field -> field.names().get(0)).toList();
    return print(hint).map(sql -> new Pushdown(sql, columns));
  }

  private static Stream<Hint.Field> fields(Hint hint) {
    if (hint instanceof Hint.And and) {
      return and.hints().stream().flatMap(Pushdown::fields);
    } else if (hint instanceof Hint.Or or) {
      return or.hints().stream().flatMap(Pushdown::fields);
    }
    return Stream.of(
        hint instanceof Hint.In in
            ? in.field()
            : hint instanceof Hint.Bound bound ? bound.field() : ((Hint.IsNull) hint).field());
  }

  private static boolean suits(Hint.Field field, TableState table) {
    String column = field.names().get(0);
    return table.find(column).isPresent()
        && field.type().children().isEmpty()
        && field.type().kind() != Kind.NULL
        && field.type().kind() != Kind.JSON
        && field.names().stream().allMatch(PLAIN_NAME::matchesAllOf)
        && !table.dictionaryColumns().contains(column)
        // Lance may take a name for one that differs from it in letter case.
        && table.columnsByName().keySet().stream().filter(column::equalsIgnoreCase).count() == 1;
  }

  private static Optional<String> print(Hint hint) {
    if (hint instanceof Hint.And and) {
      return joined(and.hints().stream().map(Pushdown::print), " AND ");
    } else if (hint instanceof Hint.Or or) {
      return joined(or.hints().stream().map(Pushdown::print), " OR ");
    } else if (hint instanceof Hint.IsNull test) {
      // Lance may see a value in a field whose struct is NULL.
      return Optional.of(name(test.field()) + " IS NULL")
          .filter(sql -> test.field().names().size() == 1);
    } else if (hint instanceof Hint.In in) {
      return joined(
              in.values().stream()
                  .map(value -> literal(in.field().type(), value, RoundingMode.UNNECESSARY)),
              ",")
          .map(values -> name(in.field()) + " IN " + values);
    }
    Hint.Bound bound = (Hint.Bound) hint;
    String name = name(bound.field());
    Type type = bound.field().type();
    Optional<String> test =
        literal(type, bound.value(), bound.upper() ? RoundingMode.FLOOR : RoundingMode.CEILING)
            .map(literal -> name + (bound.upper() ? " <= " : " >= ") + literal);
    // In SQL every NaN is above all numbers. Lance puts one that has its sign set below them.
    return bound.value() instanceof Double && !bound.upper()
        ? test.map(
            sql -> "(%s OR %s < %s)".formatted(sql, name, cast("-inf", "Float" + 8 * type.width())))
        : test;
  }

  private static Optional<String> joined(Stream<Optional<String>> parts, String separator) {
    List<Optional<String>> all = parts.toList();
    return all.isEmpty() || all.contains(Optional.empty())
        ? Optional.empty()
        : Optional.of(
            all.stream()
                .map(Optional::orElseThrow)
                .collect(Collectors.joining(separator, "(", ")")));
  }

  private static String name(Hint.Field field) {
    return field.names().stream().collect(Collectors.joining("`.`", "`", "`"));
  }

  private static Optional<String> literal(Type type, Object value, RoundingMode rounding) {
    if (value instanceof BigDecimal number) {
      return type.scale() < 0
          ? Optional.empty()
          : number(type, number.setScale(type.scale(), rounding));
    } else if (value instanceof Hint.Bytes bytes) {
      boolean fits = type.kind() != Kind.FIXED_BINARY || bytes.hex().length() == 2 * type.size();
      return fits ? Optional.of("X'" + bytes.hex() + "'") : Optional.empty();
    } else if (value instanceof Double number) {
      // Lance tells 0.0 from -0.0.
      boolean exact =
          type.kind() == Kind.FLOAT64
              || (type.kind() == Kind.FLOAT32 && (double) number.floatValue() == number);
      return exact && number != 0 && Double.isFinite(number)
          ? Optional.of(cast(number.toString(), "Float" + 8 * type.width()))
          : Optional.empty();
    }
    return Optional.of(value instanceof String text ? text(text) : value.toString());
  }

  private static Optional<String> number(Type type, BigDecimal value) {
    BigInteger whole = value.unscaledValue();
    String digits = value.toPlainString();
    boolean fits =
        type.kind() == Kind.DECIMAL
            ? value.precision() <= type.size()
            : type.kind().isUnsigned()
                ? whole.signum() >= 0 && whole.bitLength() <= Math.min(63, 8 * type.width())
                : whole.abs().bitLength() < 8 * type.width();
    String unit =
        List.of("Second", "Millisecond", "Microsecond", "Nanosecond").get(type.unit().digits() / 3);
    String zone = type.zone().isEmpty() ? "None" : "Some(\"" + type.zone() + "\")";
    String sql =
        switch (type.kind()) {
          case DECIMAL -> cast(digits, "Decimal128(" + type.size() + ", " + type.scale() + ")");
          case DATE -> "arrow_cast(CAST(" + digits + " AS INT), 'Date32')";
          case TIMESTAMP ->
              PLAIN_NAME.matchesAllOf(type.zone())
                  ? "arrow_cast(" + digits + ", 'Timestamp(" + unit + ", " + zone + ")')"
                  : null;
          default -> type.family() == Kind.Family.INTEGER ? digits : null;
        };
    return fits ? Optional.ofNullable(sql) : Optional.empty();
  }

  private static String cast(String digits, String arrowType) {
    return "arrow_cast('" + digits + "', '" + arrowType + "')";
  }

  /** Text with anything that needs an escape goes as hexadecimal digits, so it stays text. */
  static String text(String text) {
    return PLAIN_TEXT.matchesAllOf(text)
        ? "'" + text + "'"
        : "CAST(X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "' AS STRING)";
  }
}
