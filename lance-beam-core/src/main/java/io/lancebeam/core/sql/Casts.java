package io.lancebeam.core.sql;

import com.google.common.collect.Iterables;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the type that several values have in common, and converts between types. */
final class Casts {
  static final String ADVICE =
      "Convert a value with cast, as in cast(x as string) or cast(x as bigint)";

  private static final String INTEGER = "\\s*[-+]?[0-9]+\\s*";
  private static final String DECIMAL =
      "\\s*[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][-+]?[0-9]+)?\\s*";

  private Casts() {}

  /** Converts values to their common type, as the results of a CASE are. */
  static List<Term> unify(List<Term> terms, String where) {
    // Columns go first, so that literals take their type.
    List<Term> ordered = terms.stream().sorted(Comparator.comparingInt(Casts::rank)).toList();
    Term common = ordered.isEmpty() ? Term.NULL : ordered.get(0);
    for (Term next : Iterables.skip(ordered, 1)) {
      Type type = common(common, next, where);
      boolean adapts =
          isAdaptable(common) && isAdaptable(next) && (common.adapts() || next.adapts());
      common = new Term("", type).adapting(adapts);
    }
    Term result = common;
    return terms.stream()
        .map(term -> convert(term, result.type()).adapting(result.adapts()))
        .toList();
  }

  private static int rank(Term term) {
    return term.value() instanceof String ? 2 : term.adapts() ? 1 : 0;
  }

  /** Whether a term leaves the type of a result open. */
  static boolean isAdaptable(Term term) {
    return term.adapts() || term.is(Family.NULL) || term.is(Family.INTEGER);
  }

  static Type common(Term a, Term b, String where) {
    if (a.is(Family.NULL) || b.is(Family.NULL) || a.type().equals(b.type())) {
      return a.is(Family.NULL) ? b.type() : a.type();
    } else if (a.type().isNumber() && b.type().isNumber()) {
      return commonNumber(a, b);
    } else if (takesLiteral(a, b) || takesLiteral(b, a)) {
      Term typed = a.is(Family.TEXT) ? b : a;
      return common(typed, literal(a.is(Family.TEXT) ? a : b, typed.type()), where);
    } else if (a.is(Family.LIST) && b.is(Family.LIST)) {
      return Type.list(common(element(a), element(b), where));
    } else if (a.is(Family.STRUCT)
        && b.is(Family.STRUCT)
        && Column.names(a.type().children()).equals(Column.names(b.type().children()))) {
      List<Column> fields = new ArrayList<>(a.type().children());
      for (int i = 0; i < fields.size(); i++) {
        fields.set(i, Column.of(fields.get(i).name(), common(field(a, i), field(b, i), where)));
      }
      return Type.struct(fields);
    }
    return Times.common(a.type(), b.type()).orElseThrow(() -> mismatch(a, b, where));
  }

  static InvalidInput mismatch(Term a, Term b, String where) {
    return Errors.invalid(
        "the types %s and %s do not go together in %s. %s", a.type(), b.type(), where, ADVICE);
  }

  /** Text in quotes stands for a value of a type that has no literal of its own, as in SQL. */
  static boolean takesLiteral(Term typed, Term text) {
    return text.value() instanceof String
        && (Times.isTemporal(typed.type()) || typed.is(Family.BYTES) || typed.is(Family.BOOLEAN));
  }

  /** The value that text in quotes has beside a value of this type. */
  static Term literal(Term text, Type beside) {
    return Times.isTemporal(beside)
        ? Times.literal(text.text("a literal"), beside)
        : Constants.fold(cast(text, beside, false));
  }

  private static Type commonNumber(Term a, Term b) {
    if (a.is(Family.FLOAT) || b.is(Family.FLOAT)) {
      if (takesNumber(a, b) || takesNumber(b, a)) {
        return takesNumber(a, b) ? a.type() : b.type();
      }
      return a.is(Family.FLOAT)
              && b.is(Family.FLOAT)
              && Math.max(a.type().width(), b.type().width()) < 8
          ? Types.FLOAT32
          : Types.FLOAT64;
    }
    if (a.is(Family.INTEGER) && b.is(Family.INTEGER)) {
      Optional<Type> integer = commonInteger(a.type(), b.type());
      if (integer.isPresent()) {
        return integer.get();
      }
    }
    int scale = Math.max(a.type().scale(), b.type().scale());
    int whole = Math.max(wholeDigits(a), wholeDigits(b));
    return Arithmetic.decimal(whole, scale);
  }

  /**
   * A literal beside a float is that float's nearest value, as it was when the float was stored.
   */
  private static boolean takesNumber(Term floats, Term literal) {
    if (!floats.is(Family.FLOAT) || floats.adapts() || !literal.adapts()) {
      return false;
    } else if (literal.value() instanceof Number number) {
      double nearest = Constants.nearest(number, floats.type());
      return literal.is(Family.INTEGER)
          ? nearest == number.doubleValue()
          : Double.isFinite(nearest) && (nearest != 0 || number.doubleValue() == 0);
    }
    return literal.sql().isEmpty();
  }

  /** The narrowest integer type that holds both, which uint64 and a signed type do not have. */
  static Optional<Type> commonInteger(Type a, Type b) {
    if (a.kind().isUnsigned() == b.kind().isUnsigned()) {
      return Optional.of(a.width() > b.width() ? a : b);
    }
    int width =
        Math.max(
            a.width() * (a.kind().isUnsigned() ? 2 : 1),
            b.width() * (b.kind().isUnsigned() ? 2 : 1));
    return List.of(Kind.INT16, Kind.INT32, Kind.INT64).stream()
        .map(Type::of)
        .filter(type -> type.width() == width)
        .findFirst();
  }

  /** The digits that an integer or a decimal may have before the point. */
  static int wholeDigits(Term term) {
    if (term.is(Family.DECIMAL)) {
      return term.type().size() - term.type().scale();
    } else if (term.value() instanceof BigDecimal number) {
      return number.precision();
    }
    return List.of(3, 5, 10, term.type().kind().isUnsigned() ? 20 : 19)
        .get(Integer.numberOfTrailingZeros(term.type().width()));
  }

  /** Stands for any element of a list where types are compared. */
  static Term element(Term list) {
    return new Term("", list.type().element().type()).adapting(list.adapts());
  }

  static Term field(Term struct, int place) {
    return new Term(
            "struct_extract(" + struct.sql() + ", 'f" + place + "')",
            struct.type().children().get(place).type())
        .adapting(struct.adapts());
  }

  /** Converts a value to a type that {@link #common} found for it. */
  static Term convert(Term term, Type type) {
    if (term.type().equals(type)) {
      return term;
    } else if (term.value() instanceof String) {
      return convert(literal(term, type), type);
    }
    return cast(term, type, false);
  }

  /** What CAST does, or if it is lenient, TRY_CAST. */
  static Term cast(Term term, Type to, boolean lenient) {
    Type from = term.type();
    if (term.is(Family.NULL)) {
      return to.kind() == Kind.NULL ? term : Term.cast("NULL", to);
    } else if (from.equals(to)) {
      return term;
    } else if (to.family() == Family.TEXT) {
      return toText(term, lenient);
    } else if (Times.isTemporal(from) || Times.isTemporal(to)) {
      return Times.cast(term, to, lenient);
    } else if (term.is(Family.TEXT) && to.children().isEmpty()) {
      return fromText(term, to, lenient);
    } else if ((from.isNumber() || term.is(Family.BOOLEAN)) && to.isNumber()) {
      return toNumber(term, to, lenient);
    } else if (from.isNumber() && to.family() == Family.BOOLEAN) {
      return Term.condition("{0} <> 0", term);
    } else if (term.is(Family.LIST) && to.family() == Family.LIST) {
      Term x = new Term("x", from.element().type()).adapting(term.adapts());
      Term item = cast(x, to.element().type(), lenient);
      return Term.of(Type.list(item.type()), "list_transform({0}, lambda x: {1})", term, item);
    } else if (term.is(Family.STRUCT) && to.family() == Family.STRUCT) {
      List<Term> fields =
          IntStream.range(0, to.children().size())
              .mapToObj(i -> convert(field(term, i), to.children().get(i).type()))
              .toList();
      return Term.of(to, "CASE WHEN {0} IS NOT NULL THEN {1} END", term, struct(to, fields));
    }
    throw impossible(from, to);
  }

  static Term struct(Type type, List<Term> fields) {
    List<Term> named =
        IntStream.range(0, fields.size())
            .mapToObj(i -> new Term("f" + i + " := " + fields.get(i).sql(), type))
            .toList();
    return Term.call(type, "struct_pack", named);
  }

  static InvalidInput impossible(Type from, Type to) {
    return Errors.invalid("there is no cast from %s to %s", from, to);
  }

  private static Term toNumber(Term term, Type to, boolean lenient) {
    String sql = term.sql();
    if (to.family() == Family.FLOAT) {
      if (term.origin() instanceof Term.Inexact inexact) {
        return cast(inexact.inFloats(), to, lenient);
      } else if (term.value() instanceof Number number
          && Double.isFinite(Constants.nearest(number, to))) {
        return Term.floating(to, Constants.nearest(number, to));
      } else if (term.is(Family.DECIMAL) && (term.type().size() > 15 || to.width() < 8)) {
        // Only from digits does DuckDB find the nearest float.
        sql = "CAST(" + sql + " AS VARCHAR)";
      }
    } else if (term.value() instanceof BigDecimal number
        && Constants.exactly(number, to).isPresent()) {
      return Constants.exactly(number, to).orElseThrow();
    } else if (to.family() == Family.INTEGER
        && (term.is(Family.FLOAT) || term.is(Family.DECIMAL))) {
      sql = "trunc(" + sql + ")";
    } else if (to.family() == Family.DECIMAL && term.is(Family.FLOAT)) {
      // A float stands for the digits that it prints as.
      sql = "CAST(" + sql + " AS VARCHAR)";
    }
    return new Term((lenient ? "TRY_CAST(" : "CAST(") + sql + " AS " + Types.sql(to) + ")", to);
  }

  /**
   * DuckDB alone would round '3.5' to an integer, read '0x10' and '1_0', and overflow to infinity.
   */
  private static Term fromText(Term text, Type to, boolean lenient) {
    if (to.family() == Family.BYTES) {
      return Term.of(to, "encode({0})", text);
    }
    String value = "TRY_CAST({0} AS " + Types.sql(to) + ")";
    String template =
        switch (to.family()) {
          case BOOLEAN ->
              "CASE WHEN lower(trim({0})) IN ('true', 't', 'yes', 'y', 'on', '1') THEN true WHEN lower(trim({0})) IN ('false', 'f', 'no', 'n', 'off', '0') THEN false END";
          case FLOAT ->
              "CASE WHEN CASE WHEN isfinite(%s) THEN regexp_full_match({0}, '%s') ELSE NOT regexp_matches({0}, '[0-9]') END THEN %s END"
                  .formatted(value, DECIMAL, value);
          default ->
              "CASE WHEN regexp_full_match({0}, '%s') THEN %s END"
                  .formatted(to.family() == Family.INTEGER ? INTEGER : DECIMAL, value);
        };
    Term read = Term.of(to, template, text);
    Term refusal = Term.cast(JavaFunctions.sql("refuse", text, Term.of(to.toString())), to);
    return lenient ? read : Term.of(to, "coalesce({0}, {1})", read, refusal);
  }

  private static Term toText(Term term, boolean lenient) {
    return switch (term.type().family()) {
      case BOOLEAN, INTEGER, DATE -> Term.cast(term.sql(), Types.TEXT);
      case DECIMAL ->
          term.adapts()
              ? toText(cast(term, Types.FLOAT64, false), lenient)
              // DuckDB leaves out the zero before the point if the type has no room for it.
              : Term.of(
                  Types.TEXT,
                  term.type().size() > term.type().scale()
                      ? "{0}"
                      : "replace(CAST({0} AS VARCHAR), '.', '0.')",
                  term);
      case FLOAT -> JavaFunctions.call(Types.TEXT, "float_text", term);
      case BYTES ->
          Term.of(
              Types.TEXT,
              lenient ? "list_transform([{0}], lambda x: TRY(decode(x)))[1]" : "decode({0})",
              term);
      case TIME, TIMESTAMP -> Times.print(term);
      default -> throw impossible(term.type(), Types.TEXT);
    };
  }
}
