package io.lancebeam.core.sql;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The functions that choose among values, and those of numbers. */
final class GeneralFunctions {
  private GeneralFunctions() {}

  static void addTo(Functions all) {
    all.add("coalesce", "a*", a -> oneOf("coalesce", a));
    all.add("nvl ifnull", "aa", a -> oneOf("coalesce", a));
    all.add("greatest", "a*", a -> oneOf("greatest", a));
    all.add("least", "a*", a -> oneOf("least", a));
    all.add("nvl2", "aaa", a -> caseWhen(List.of(Conditions.isNull(a.get(0)), a.get(2), a.get(1))));
    all.add("is_null", "a", a -> Conditions.isNull(a.get(0)));
    all.add("is_valid", "a", a -> Conditions.not(Conditions.isNull(a.get(0))));
    all.add("nullif", "aa", GeneralFunctions::nullIf);
    all.add(
        "arrow_cast",
        "as",
        a -> Casts.cast(a.get(0), arrowType(a.get(1).text("a type")), false).adapting(false));

    all.add("abs", "n", a -> Arithmetic.unary("abs", a.get(0)));
    for (String name : List.of("round", "trunc", "floor", "ceil")) {
      all.add(name, "n", a -> Arithmetic.round(name, a.get(0), Term.of(0)));
    }
    for (String name : List.of("round", "trunc")) {
      all.add(name, "ni", a -> Arithmetic.round(name, a.get(0), a.get(1)));
    }
    all.add("mod", "nn", a -> Arithmetic.apply("%", a.get(0), a.get(1)));
    for (String name :
        "sqrt cbrt ln log log2 log10 sin cos tan cot asin acos atan tanh asinh acosh atanh degrees radians"
            .split(" ", -1)) {
      all.add(name, "n", a -> ofFloats(name + "({0})", a, false));
    }
    for (String name : List.of("exp", "sinh", "cosh")) {
      all.add(name, "n", a -> ofFloats(name + "({0})", a, true));
    }
    all.add(
        "signum sign",
        "n",
        a -> ofFloats("CASE WHEN isnan({0}) THEN {0} ELSE sign({0}) END", a, false));
    all.add("log", "nn", a -> ofFloats("ln({1}) / ln({0})", a, false));
    all.add("atan2", "nn", a -> ofFloats("atan2({0}, {1})", a, false));
    all.add("power pow", "ff", a -> ofFloats("pow({0}, {1})", a, true));
    all.add(
        "nanvl",
        "nn",
        a -> caseWhen(List.of(Functions.call("isnan", a.get(0)), a.get(1), a.get(0))));
    all.add("isnan", "f", Types.BOOLEAN, "isnan({0})");
    all.add("iszero", "f", Types.BOOLEAN, "{0} = 0");
    all.add("gcd", "ii", Types.INT64, "gcd({0}, {1})");
    all.add("lcm", "ii", Types.INT64, "lcm({0}, {1})");
    all.add("factorial", "i", Types.INT64, "factorial(CAST({0} AS INTEGER))");
    all.add("pi", "", Types.FLOAT64, "pi()");
    all.add("random", "", Types.FLOAT64, "random()");
    all.add("uuid", "", Types.TEXT, "uuid()");
  }

  private static Term oneOf(String function, List<Term> arguments) {
    return choice(arguments, function, all -> Term.call(all.get(0).type(), function, all).sql());
  }

  /** Takes conditions and results in turn, and last the result for any other row. */
  static Term caseWhen(List<Term> parts) {
    List<Term> given = Lists.partition(parts, 2).stream().map(Iterables::getLast).toList();
    return choice(
        given,
        "the results of CASE",
        results -> {
          StringBuilder sql = new StringBuilder("CASE");
          for (int i = 0; i < results.size() - 1; i++) {
            sql.append(" WHEN ").append(Conditions.operand(parts.get(2 * i), "WHEN").isTrue());
            sql.append(" THEN ").append(results.get(i).sql());
          }
          return sql + " ELSE " + Iterables.getLast(results).sql() + " END";
        });
  }

  /** A choice among values. It keeps their stored type if they all have the same. */
  private static Term choice(List<Term> given, String where, Function<List<Term>, String> print) {
    List<Term> values = Casts.unify(given, where);
    Term first = values.get(0);
    Term choice = new Term(print.apply(values), first.type()).adapting(first.adapts());
    if (first.is(Family.DECIMAL)
        && given.stream().anyMatch(term -> term.origin() instanceof Term.Inexact)) {
      return choice.from(new Term.Inexact(choice(doubles(given), where, print)));
    }
    List<Optional<Type>> types =
        given.stream().filter(term -> !term.is(Family.NULL)).map(Term::stored).distinct().toList();
    return types.size() == 1
        ? choice.from(types.get(0).map(Term.Stored::new).orElse(null))
        : choice;
  }

  private static List<Term> doubles(List<Term> numbers) {
    return numbers.stream().map(term -> Casts.convert(term, Types.FLOAT64)).toList();
  }

  private static Term nullIf(List<Term> arguments) {
    Term equal = Conditions.compare("=", arguments.get(0), arguments.get(1));
    return caseWhen(List.of(equal, Term.NULL, Casts.unify(arguments, "nullif").get(0)));
  }

  /** The result is a float32 if all arguments are, and otherwise a float64. */
  private static Term ofFloats(String template, List<Term> arguments, boolean mayOverflow) {
    boolean narrow =
        arguments.stream().allMatch(term -> term.is(Family.FLOAT) && term.type().width() < 8);

    Type type = narrow ? Types.FLOAT32 : Types.FLOAT64;
    String finite = arguments.size() == 1 ? "isfinite({0})" : "isfinite({0}) AND isfinite({1})";
    return mayOverflow
        ? Arithmetic.checked(type, template, finite, doubles(arguments))
        : Term.of(type, template, doubles(arguments));
  }

  private static Type arrowType(String name) {
    String ours = name.toLowerCase(Locale.ROOT);
    Errors.require(
        ours.matches("boolean|u?int(8|16|32|64)|float(32|64)|(large)?utf8|binary|date32"),
        "arrow_cast does not know the type %s. Use cast",
        Errors.quote(name));
    return ours.endsWith("utf8")
        ? Types.TEXT
        : ours.equals("date32") ? Types.DATE : TypeText.parse(ours);
  }
}
