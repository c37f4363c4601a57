package io.lancebeam.core.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A part of an expression with its type, as DuckDB gets it.
 *
 * @param sql gives values of exactly the DuckDB type that {@link Types#sql} names for the type
 * @param value if it is a constant and not NULL: a Boolean, a String, bytes, a Double, or else a
 *     BigDecimal, which for a date or a time counts its ticks
 * @param adapts for a number, whether its fraction comes from literals alone, so that it has no
 *     type of the user's choosing; for a timestamp with no zone, whether it is known to be in UTC
 */
record Term(
    String sql, Type type, @Nullable Object value, boolean adapts, @Nullable Origin origin) {
  /** The subject of BETWEEN is printed twice, so the text can grow by powers of the depth. */
  private static final int MAX_LENGTH = 16 << 20;

  private static final CharMatcher PLAIN =
      CharMatcher.inRange(' ', '~').and(CharMatcher.isNot('\''));

  static final Term NULL = new Term("NULL", Type.of(Kind.NULL));

  /** How a term came about, where that matters to the operator that takes it. */
  sealed interface Origin permits Path, Stored, Logic, Inexact, Parsed, Match, Interval {}

  /** A column, or a field of a struct in one. */
  record Path(List<String> names, Type stored) implements Origin {
    Hint.Field field() {
      return new Hint.Field(names, stored);
    }
  }

  /** A value that a new column stores in a type that is not computed with, such as a vector. */
  record Stored(Type type) implements Origin {}

  /**
   * A condition.
   *
   * @param isTrue SQL that is true if the condition is, and evaluates no more of it than it must
   * @param hint holds for every row for which the condition is true
   * @param safe whether it cannot fail, and the hint covers all its parts
   */
  record Logic(String isTrue, String isFalse, @Nullable Hint hint, boolean safe)
      implements Origin {}

  /** A decimal that was rounded, such as a quotient, and the same computed in floats. */
  record Inexact(Term inFloats) implements Origin {}

  /** The result of regexp_match, which in Lance is also a condition: that it is not NULL. */
  record Match() implements Origin {}

  /** A timestamp that was read from text, which may have had an offset. */
  record Parsed(Term text, boolean lenient) implements Origin {}

  Term {
    Errors.require(sql.length() <= MAX_LENGTH, "it is too long or nested too deeply");
  }

  Term(String sql, Type type) {
    this(sql, type, null, false, null);
  }

  /**
   * Fills {@code {0}}, {@code {1}} and so on of a template. An argument that stands in it more than
   * once is still evaluated once, as the parameter of a lambda.
   */
  static String fill(String template, List<Term> arguments) {
    List<String> texts = new ArrayList<>();
    List<String> parameters = new ArrayList<>();
    List<Term> shared = new ArrayList<>();
    for (Term argument : arguments) {
      String place = "{" + texts.size() + "}";
      boolean repeated = template.indexOf(place) != template.lastIndexOf(place);
      if (repeated && argument.value == null && argument.sql.contains("(")) {
        parameters.add("p" + texts.size());
        texts.add("p" + texts.size());
        shared.add(argument);
      } else {
        texts.add(argument.sql);
      }
    }
    StringBuilder sql = new StringBuilder();
    for (int i = 0; i < template.length(); i++) {
      if (template.charAt(i) == '{') {
        sql.append(texts.get(template.charAt(i + 1) - '0'));
        i += 2;
      } else {
        sql.append(template.charAt(i));
      }
    }
    return shared.isEmpty()
        ? sql.toString()
        : "invoke(lambda %s: %s, %s)"
            .formatted(String.join(", ", parameters), sql, join(shared, ", "));
  }

  /** The result of a template, converted to the type. */
  static Term of(Type type, String template, Term... arguments) {
    return of(type, template, List.of(arguments));
  }

  static Term of(Type type, String template, List<Term> arguments) {
    return cast(fill(template, arguments), type);
  }

  /** A call of a function of DuckDB's that takes any number of arguments. */
  static Term call(Type type, String function, List<Term> arguments) {
    return cast(function + "(" + join(arguments, ", ") + ")", type);
  }

  static Term cast(String sql, Type type) {
    return new Term("CAST(" + sql + " AS " + Types.sql(type) + ")", type);
  }

  static Term condition(String template, Term... arguments) {
    return new Term("(" + fill(template, List.of(arguments)) + ")", Types.BOOLEAN);
  }

  static Term of(boolean value) {
    return new Term(Boolean.toString(value), Types.BOOLEAN, value, false, null);
  }

  /** Text with anything that would need an escape goes as hexadecimal digits, so it stays text. */
  static Term of(String text) {
    String sql = PLAIN.matchesAllOf(text) ? "'" + text + "'" : "decode(unhex('" + hex(text) + "'))";
    return new Term("CAST(" + sql + " AS VARCHAR)", Types.TEXT, text, false, null);
  }

  static String hex(String text) {
    return HexFormat.of().formatHex(text.getBytes(UTF_8));
  }

  static Term of(long value) {
    return exact(Types.INT64, BigDecimal.valueOf(value));
  }

  static Term floating(Type type, double value) {
    String sql = "CAST('" + value + "' AS DOUBLE)";
    return new Term(type.width() == 8 ? sql : cast(sql, type).sql, type, value, false, null);
  }

  /** A number, or the ticks of a date or time, that fits the type. */
  static Term exact(Type type, BigDecimal value) {
    String digits = "'" + value.toPlainString() + "'";
    String sql =
        type.family() == Family.DATE
            ? "(DATE '1970-01-01' + CAST(" + digits + " AS INTEGER))"
            : cast(digits, type).sql;
    return new Term(sql, type, value, false, null);
  }

  /**
   * A literal: an int64 if it is whole and fits, a float64 if it has an exponent, else a decimal.
   */
  static Term number(String digits) {
    double approximate = Double.parseDouble(digits);
    Errors.require(
        Double.isFinite(approximate), "%s overflows the type float64", Errors.quote(digits));
    if (CharMatcher.anyOf("eE").matchesAnyOf(digits)) {
      return floating(Types.FLOAT64, approximate).adapting(true);
    }
    Errors.require(
        digits.length() <= 80 && Types.digits(new BigDecimal(digits)) <= Types.MAX_DIGITS,
        "the number %s has more than 38 digits. Write it with an exponent, as a float",
        Errors.quote(digits));
    BigDecimal value = new BigDecimal(digits);
    if (!digits.contains(".")) {
      BigInteger whole = value.toBigInteger();
      Type type =
          whole.bitLength() < 64
              ? Types.INT64
              : whole.bitLength() == 64 && whole.signum() > 0
                  ? Type.of(Kind.UINT64)
                  : Type.decimal(value.precision(), 0);
      return exact(type, value).adapting(type.family() == Family.INTEGER);
    }
    return exact(Type.decimal(Types.digits(value), value.scale()), value)
        .adapting(value.stripTrailingZeros().precision() <= 17);
  }

  static String join(List<Term> terms, String separator) {
    return terms.stream().map(Term::sql).collect(Collectors.joining(separator));
  }

  Term adapting(boolean adapts) {
    return new Term(sql, type, value, adapts, origin);
  }

  Term from(@Nullable Origin origin) {
    return new Term(sql, type, value, adapts, origin);
  }

  /** The same values under another type that DuckDB stores alike. */
  Term as(Type other) {
    return new Term(sql, other, value, adapts, null);
  }

  /** The type that it has in a table, if it is taken from one unchanged. */
  Optional<Type> stored() {
    return Optional.ofNullable(
        origin instanceof Path path
            ? path.stored()
            : origin instanceof Stored kept ? kept.type() : null);
  }

  boolean is(Family family) {
    return type.family() == family;
  }

  /** The value of an argument that has to be a literal. */
  String text(String what) {
    if (value instanceof String text) {
      return text;
    }
    throw Errors.invalid("%s must be text in single quotes", what);
  }

  int smallInteger(String what) {
    if (is(Family.INTEGER) && value instanceof BigDecimal number && number.precision() <= 9) {
      return number.intValue();
    }
    throw Errors.invalid("%s must be a whole number of up to nine digits, written out", what);
  }

  /** The SQL that is true if this condition is, and otherwise false or NULL. */
  String isTrue() {
    return origin instanceof Logic logic ? logic.isTrue() : sql;
  }

  String isFalse() {
    return origin instanceof Logic logic ? logic.isFalse() : "(NOT " + sql + ")";
  }
}
