package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Comparisons, and AND, OR and NOT over them. It also finds their {@link Hint}s. */
final class Conditions {
  /** A longer list is looked up in a hash table. */
  private static final int MAX_COMPARED = 16;

  private static final Map<String, String> MIRRORED =
      Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=");

  private Conditions() {}

  /** Refuses an operand that is no condition. */
  static Term operand(Term term, String operator) {
    if (term.origin() instanceof Term.Match) {
      return not(isNull(term));
    }
    Errors.require(
        term.is(Family.BOOLEAN) || term.is(Family.NULL),
        "%s needs a condition, but gets a value of type %s. Compare the value with something",
        operator,
        term.type());
    return Casts.convert(term, Types.BOOLEAN);
  }

  /**
   * AND or OR. An operand is evaluated only for the rows that those before it leave open, so that
   * {@code b <> 0 AND a / b > 1} is safe. Those with hints go first: a row that a scan may leave
   * out then reaches nothing that could fail.
   */
  static Term junction(String operator, List<Term> operands) {
    boolean and = operator.equals("AND");
    List<Term> parts =
        operands.stream()
            .map(term -> operand(term, operator))
            .map(Conditions::withHint)
            .sorted(Comparator.comparing(term -> and && !isSafe(term)))
            .toList();
    List<String> trues = parts.stream().map(Term::isTrue).toList();
    List<String> falses = parts.stream().map(Term::isFalse).toList();
    List<Hint> hints =
        parts.stream()
            .filter(Conditions::isSafe)
            .map(Conditions::hint)
            .filter(Objects::nonNull)
            .toList();
    boolean safe = hints.size() == parts.size();
    String isTrue = shortCircuit(trues, and);
    String isFalse = shortCircuit(falses, !and);
    Hint hint = and ? new Hint.And(hints) : safe ? new Hint.Or(hints) : null;
    String sql = "CASE WHEN " + isTrue + " THEN true WHEN " + isFalse + " THEN false END";
    return new Term(sql, Types.BOOLEAN).from(new Term.Logic(isTrue, isFalse, hint, safe));
  }

  /** A boolean column gives a hint only as a comparison. */
  static Term withHint(Term test) {
    return test.origin() instanceof Term.Path ? compare("=", test, Term.of(true)) : test;
  }

  /** Whether all the tests are true, or else any. It stops at the first that decides this. */
  private static String shortCircuit(List<String> tests, boolean all) {
    String decides = all ? " IS NOT TRUE THEN false" : " THEN true";
    return "CASE WHEN "
        + String.join(decides + " WHEN ", tests)
        + decides
        + " ELSE "
        + all
        + " END";
  }

  static Term not(Term operand) {
    Term term = operand(operand, "NOT");
    return Term.condition("NOT {0}", term)
        .from(new Term.Logic(term.isFalse(), term.isTrue(), null, false));
  }

  static Term isTrue(Term operand) {
    return new Term("(" + operand(operand, "IS").isTrue() + " IS TRUE)", Types.BOOLEAN);
  }

  static Term isNull(Term term) {
    return hinted(Term.condition("{0} IS NULL", term), term, Hint.IsNull::new);
  }

  private static boolean isSafe(Term term) {
    return term.origin() instanceof Term.Logic logic && logic.safe();
  }

  static @Nullable Hint hint(Term term) {
    return term.origin() instanceof Term.Logic logic ? logic.hint() : null;
  }

  /** Gives a test its hint, if what it tests is a column or a field of one. */
  private static Term hinted(Term test, Term subject, Function<Hint.Field, Hint> hint) {
    return subject.origin() instanceof Term.Path path
        ? test.from(new Term.Logic(test.isTrue(), test.isFalse(), hint.apply(path.field()), true))
        : test;
  }

  /** One of {@code = <> < <= > >=}, or {@code <=>}, for which NULL equals NULL. */
  static Term compare(String operator, Term a, Term b) {
    if (a.value() != null && b.value() == null) {
      return compare(MIRRORED.getOrDefault(operator, operator), b, a);
    } else if (Casts.takesLiteral(a, b)) {
      return compare(operator, a, Casts.literal(b, a.type()));
    }
    String sql = operator.equals("<=>") ? "IS NOT DISTINCT FROM" : operator;
    Object place = place(b, a).orElse(null);
    Term constant = place == null ? null : constant(place, a.type()).orElse(null);
    Term test =
        constant != null
            ? Term.condition("{0} " + sql + " {1}", a, constant)
            : converted(sql, a, b);
    if (place == null || operator.equals("<>")) {
      return test;
    }
    List<Object> equal = constant == null ? List.of() : List.of(place);
    return MIRRORED.containsKey(operator)
        ? hinted(test, a, field -> new Hint.Bound(field, place, operator.startsWith("<")))
        : hinted(test, a, field -> new Hint.In(field, equal));
  }

  /** Compares in a type that holds both sides, which may be wider than any column's. */
  private static Term converted(String operator, Term a, Term b) {
    Type type = Casts.common(a, b, "a comparison");
    boolean present = !a.is(Family.NULL) && !b.is(Family.NULL);
    if (present
        && Times.hasUnit(type)
        && Times.isTemporal(a.type())
        && Times.isTemporal(b.type())) {
      return Term.condition("{0} " + operator + " {1}", nanos(a, type), nanos(b, type));
    } else if (present
        && type.family() == Family.DECIMAL
        && Math.max(Casts.wholeDigits(a), Casts.wholeDigits(b)) + type.scale() > Types.MAX_DIGITS) {
      Term sign = JavaFunctions.call(Types.INT32, "compare", a, b);
      return operator.startsWith("IS")
          ? Term.condition("coalesce({0} = 0, {1} IS NULL AND {2} IS NULL)", sign, a, b)
          : Term.condition("{0} " + operator + " 0", sign);
    }
    return Term.condition(
        "{0} " + operator + " {1}", Casts.convert(a, type), Casts.convert(b, type));
  }

  private static Term nanos(Term time, Type common) {
    Term ticks = Times.ticks(time.is(Family.TIMESTAMP) ? Times.inZone(time, common.zone()) : time);
    return new Term(
        "(CAST(" + ticks.sql() + " AS HUGEINT) * " + Times.nanos(time.type()) + ")", common);
  }

  /** Where a constant lies among the values of the other side, in that side's own terms. */
  private static Optional<Object> place(Term constant, Term side) {
    if (constant.value() == null || side.is(Family.NULL) || side.value() != null) {
      return Optional.empty();
    }
    Type common = Casts.common(side, constant, "a comparison");
    if (side.is(Family.FLOAT)) {
      return Optional.ofNullable(Casts.convert(constant.from(null), common).value());
    } else if (side.type().isNumber()) {
      // A float that is no literal makes the comparison one of floats.
      return constant.is(Family.FLOAT) && !constant.adapts()
          ? Optional.empty()
          : Constants.number(constant).map(Object.class::cast);
    } else if (Times.isTemporal(side.type())) {
      Term ticks = constant.is(Family.TIMESTAMP) ? Times.inZone(constant, common.zone()) : constant;
      BigDecimal from = BigDecimal.valueOf(Times.nanos(constant.type()));
      BigDecimal to = BigDecimal.valueOf(Times.nanos(side.type()));
      return Times.isShifted(common) && side.type().zone().isEmpty()
          ? Optional.empty()
          : Constants.number(ticks)
              .map(known -> known.multiply(from).divide(to, new MathContext(50)));
    }
    return Optional.of(constant.value());
  }

  /** The value of a type at such a place, if there is one. */
  private static Optional<Term> constant(Object place, Type type) {
    if (place instanceof Double number) {
      return Double.compare(Constants.nearest(number, type), number) == 0
          ? Optional.of(Term.floating(type, number))
          : Optional.empty();
    }
    return place instanceof BigDecimal number
        ? Constants.exactly(number, type)
        : Optional.of(Constants.of(type, place.toString()));
  }

  /** Whether a value equals one in a list. */
  static Term in(Term subject, List<Term> items) {
    List<Term> constants = new ArrayList<>();
    List<Term> others = new ArrayList<>();
    for (Term given : items) {
      Term item = Casts.takesLiteral(subject, given) ? Casts.literal(given, subject.type()) : given;
      Optional<Object> place = place(item, subject);
      if (place.isPresent()) {
        constant(place.get(), subject.type()).ifPresent(constants::add);
      } else {
        others.add(item);
      }
    }
    List<Term> tests = new ArrayList<>();
    if (others.size() < items.size()) {
      List<Object> values = constants.stream().map(Term::value).filter(Objects::nonNull).toList();
      tests.add(hinted(among(subject, constants), subject, field -> new Hint.In(field, values)));
    }
    others.forEach(item -> tests.add(compare("=", subject, item)));
    return tests.size() == 1 ? tests.get(0) : junction("OR", tests);
  }

  private static Term among(Term subject, List<Term> constants) {
    if (constants.isEmpty()) {
      return Term.condition("CASE WHEN {0} IS NOT NULL THEN false END", subject);
    } else if (constants.size() <= MAX_COMPARED) {
      return new Term(
          "(" + subject.sql() + " IN (" + Term.join(constants, ", ") + "))", Types.BOOLEAN);
    }
    // DuckDB parses one long text far sooner than many literals.
    boolean text = subject.is(Family.TEXT);
    String all =
        constants.stream()
            .map(Constants::text)
            .map(value -> text ? Term.hex(value) : value)
            .collect(Collectors.joining(",", "string_split('", "', ',')"));
    Term key = subject.is(Family.DATE) ? Times.ticks(subject) : subject;
    String value =
        subject.is(Family.BYTES)
            ? "unhex(x)"
            : text
                ? "decode(unhex(x))"
                : Term.cast(key.is(Family.FLOAT) ? "CAST(x AS DOUBLE)" : "x", key.type()).sql();
    // Every row probes a hash table, so it is used only for a column, whose value cannot fail.
    return new Term(
        subject.origin() instanceof Term.Path
            ? "(%s IN (SELECT %s FROM unnest(%s) AS items(x)))".formatted(key.sql(), value, all)
            : "list_contains(list_transform(%s, lambda x: %s), %s)"
                .formatted(all, value, key.sql()),
        Types.BOOLEAN);
  }
}
