package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.Optional;

/** The operators on numbers. Each gives the true value or fails, except where floats round. */
final class Arithmetic {
  /** The digits that a quotient of decimals has after the point, if there is room. */
  private static final int QUOTIENT_SCALE = 18;

  private static final String FLOAT_OVERFLOW =
      DuckDb.failure("'a result overflows its float type'");

  private Arithmetic() {}

  static Term apply(String operator, Term left, Term right) {
    if (Times.isTemporal(left.type()) || Times.isTemporal(right.type())) {
      return Times.apply(operator, left, right);
    } else if (left.is(Family.NULL) && right.is(Family.NULL)) {
      return Term.cast("NULL", Types.INT64);
    }
    Term a = left.is(Family.NULL) ? Term.cast("NULL", right.type()) : left;
    Term b = right.is(Family.NULL) ? Term.cast("NULL", left.type()) : right;
    boolean onBits = !"+-*/%".contains(operator);
    boolean integers = a.is(Family.INTEGER) && b.is(Family.INTEGER);
    if (!a.type().isNumber() || !b.type().isNumber() || (onBits && !integers)) {
      throw Casts.mismatch(left, right, left.type() + " " + operator + " " + right.type());
    }
    Optional<Type> integer = integers ? Casts.commonInteger(a.type(), b.type()) : Optional.empty();
    Term result;
    if (a.is(Family.FLOAT) || b.is(Family.FLOAT)) {
      result = floats(operator, a, b);
    } else if (integer.isPresent() || onBits) {
      result = integers(operator, a, b, integer.orElse(Type.of(Kind.UINT64)));
    } else if (integers && operator.equals("/")) {
      result = Term.of(Type.decimal(20, 0), "CAST({0} AS HUGEINT) // CAST({1} AS HUGEINT)", a, b);
    } else {
      return decimals(operator, a, b)
          .adapting(!integers && Casts.isAdaptable(a) && Casts.isAdaptable(b));
    }
    return result.adapting(a.adapts() && b.adapts() && a.value() != null && b.value() != null);
  }

  /** A sign, or abs. */
  static Term unary(String operator, Term term) {
    if (term.origin() instanceof Interval interval) {
      return operator.equals("-") ? interval.negated().term() : term;
    }
    Errors.require(
        term.type().isNumber() || term.is(Family.DURATION) || term.is(Family.NULL),
        "only a number or an interval can be negated or have a sign. %s",
        Casts.ADVICE);
    Term result =
        term.is(Family.NULL)
            ? term
            : Term.of(term.type(), operator + "({0})", term).adapting(term.adapts());
    return term.origin() instanceof Term.Inexact inexact
        ? result.from(new Term.Inexact(unary(operator, inexact.inFloats())))
        : result;
  }

  private static Term integers(String operator, Term left, Term right, Type type) {
    Term a = Casts.convert(left, type);
    Term b = Casts.convert(right, type);
    String template =
        switch (operator) {
          case "/" -> "{0} // {1}";
          case "^" -> "xor({0}, {1})";
          // DuckDB takes the least integer modulo -1 for an overflow.
          case "%" ->
              type.kind().isUnsigned()
                  ? "{0} % {1}"
                  : "{0} % coalesce(nullif({1}, -1), CASE WHEN {1} = -1 THEN 1 END)";
          case "<<" -> "CAST({0} AS HUGEINT) * (CAST(1 AS HUGEINT) << CAST({1} AS HUGEINT))";
          case ">>" ->
              "CASE WHEN {1} < 0 OR {1} >= %s THEN %s ELSE {0} >> {1} END"
                  .formatted(
                      8 * type.width(),
                      DuckDb.failure("'it shifts by more bits than its type has'"));
          default -> "{0} " + operator + " {1}";
        };
    return template.startsWith("{0} " + operator + " {1}")
        ? new Term("(" + Term.fill(template, List.of(a, b)) + ")", type)
        : Term.of(type, template, a, b);
  }

  private static Term decimals(String operator, Term a, Term b) {
    int scaleA = a.type().scale();
    int scaleB = b.type().scale();
    int wholeA = Casts.wholeDigits(a);
    int wholeB = Casts.wholeDigits(b);
    boolean inexact = a.origin() instanceof Term.Inexact || b.origin() instanceof Term.Inexact;
    Term result;
    if (operator.equals("/")) {
      inexact = true;
      int room = Types.MAX_DIGITS - wholeA - scaleB;
      int scale = Math.max(scaleA, Math.max(6, Math.min(QUOTIENT_SCALE, room)));
      result = rounded("divide", a, b, wholeA + scaleB, scale);
    } else if (operator.equals("*")) {
      int scale = scaleA + scaleB;
      boolean literals = Casts.isAdaptable(a) && Casts.isAdaptable(b);
      if (scale > QUOTIENT_SCALE
          && (inexact || (literals && wholeA + wholeB + scale > Types.MAX_DIGITS))) {
        inexact = true;
        int kept = Math.max(QUOTIENT_SCALE, Math.max(scaleA, scaleB));
        result = rounded("multiply", a, b, wholeA + wholeB, kept);
      } else {
        Errors.require(
            scale <= Types.MAX_DIGITS,
            "a product has more than 38 digits after the point. Round an operand, or cast it to double");
        Type type = decimal(wholeA + wholeB, scale);
        result =
            Term.of(
                type,
                "{0} * {1}",
                Casts.convert(a, Type.decimal(type.size(), scaleA)),
                Casts.convert(b, decimal(wholeB, scaleB)));
      }
    } else {
      Type type = decimal(Math.max(wholeA, wholeB) + 1, Math.max(scaleA, scaleB));
      result =
          Term.of(type, "{0} " + operator + " {1}", Casts.convert(a, type), Casts.convert(b, type));
    }
    if (!inexact) {
      return result;
    }
    Term second = Casts.convert(b, Types.FLOAT64);
    if ("/%".contains(operator)) {
      second =
          Term.of(
              Types.FLOAT64,
              "CASE WHEN {0} = 0 THEN error('Division by zero') ELSE {0} END",
              second);
    }
    return result.from(new Term.Inexact(floats(operator, Casts.convert(a, Types.FLOAT64), second)));
  }

  /** DuckDB divides decimals as floats, and cannot round a product that would be too long. */
  private static Term rounded(String function, Term a, Term b, int whole, int scale) {
    return JavaFunctions.call(decimal(whole + 1, scale), function, a, b, Term.of(scale));
  }

  static Type decimal(int whole, int scale) {
    return Type.decimal(Math.max(1, Math.min(Types.MAX_DIGITS, whole + scale)), scale);
  }

  private static Term floats(String operator, Term left, Term right) {
    Type type = isNarrow(left) && isNarrow(right) ? Types.FLOAT32 : Types.FLOAT64;
    return checked(
        type,
        "{0} " + operator + " {1}",
        "isfinite({0}) AND isfinite({1}) AND {1} <> 0",
        List.of(Casts.convert(left, type), Casts.convert(right, type)));
  }

  /** A template's float, which fails if it is infinite although a second template is true. */
  static Term checked(Type type, String value, String finiteIf, List<Term> arguments) {
    String template = "CASE WHEN isinf(%1$s) AND %2$s THEN %3$s ELSE %1$s END";
    return Term.of(type, template.formatted(value, finiteIf, FLOAT_OVERFLOW), arguments);
  }

  private static boolean isNarrow(Term term) {
    return term.is(Family.FLOAT)
        ? term.type().width() < 8
        : term.is(Family.INTEGER)
            && term.adapts()
            && term.value() instanceof Number number
            && number.floatValue() == number.doubleValue();
  }

  /** Rounds by one of DuckDB's round, trunc, floor and ceil. Halves go away from zero. */
  static Term round(String function, Term number, Term digits) {
    boolean whole = function.equals("floor") || function.equals("ceil");
    String template = function + (whole ? "({0})" : "({0}, CAST({1} AS INTEGER))");
    if (number.is(Family.FLOAT)
        || number.is(Family.NULL)
        || (digits.value() == null && Casts.isAdaptable(number))) {
      Type type = number.is(Family.FLOAT) ? Types.vector(number.type()) : Types.FLOAT64;
      return Term.of(type, template, Casts.convert(number, type), digits);
    }
    int places = digits.smallInteger("the number of digits to which a decimal is rounded");
    int scale = number.type().scale();
    int digitsBefore = Casts.wholeDigits(number) + 1;
    Term wide = Casts.convert(number, decimal(digitsBefore, scale));
    return Term.of(
            decimal(digitsBefore, Math.max(0, Math.min(places, scale))), template, wide, digits)
        .adapting(Casts.isAdaptable(number));
  }
}
