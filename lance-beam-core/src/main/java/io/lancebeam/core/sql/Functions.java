package io.lancebeam.core.sql;

import com.google.common.base.Splitter;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Every function that an expression can call, by the name and with the meaning that Lance gives it.
 * A function of DuckDB's that is not listed here cannot be reached.
 */
final class Functions {
  private static final Set<String> OF_SEVERAL_ROWS =
      Set.of("sum", "count", "avg", "min", "max", "array_agg", "row_number", "rank", "unnest");

  /**
   * One form of a function.
   *
   * @param parameters a letter for each, as {@link #takes} reads them. A star at the end repeats
   *     the last
   */
  private record Form(String parameters, Function<List<Term>, Term> body) {
    char parameter(int place) {
      return parameters.charAt(Math.min(place, parameters.replace("*", "").length() - 1));
    }

    boolean accepts(List<Term> arguments) {
      int count = parameters.replace("*", "").length();
      return (parameters.endsWith("*") ? arguments.size() >= count : arguments.size() == count)
          && IntStream.range(0, arguments.size())
              .allMatch(i -> takes(parameter(i), arguments.get(i)));
    }
  }

  private static final Functions ALL = new Functions();

  private final Map<String, List<Form>> forms = new TreeMap<>();

  private Functions() {
    GeneralFunctions.addTo(this);
    TextFunctions.addTo(this);
    TimeFunctions.addTo(this);
    NestedFunctions.addTo(this);
  }

  /** Adds a form under several names, which spaces separate. */
  void add(String names, String parameters, Function<List<Term>, Term> body) {
    for (String name : Splitter.on(' ').split(names)) {
      forms.computeIfAbsent(name, any -> new ArrayList<>()).add(new Form(parameters, body));
    }
  }

  /** Adds a form that is a template of DuckDB's SQL. */
  void add(String names, String parameters, Type result, String template) {
    add(names, parameters, arguments -> Term.of(result, template, arguments));
  }

  static Set<String> names() {
    return ALL.forms.keySet();
  }

  static Term call(String name, Term... arguments) {
    return call(name, List.of(arguments));
  }

  static Term call(String name, List<Term> arguments) {
    // Lance knows each function of lists by two names.
    List<Form> forms =
        ALL.forms.get(name.startsWith("list_") ? "array_" + name.substring(5) : name);
    if (forms == null) {
      throw unknown(name);
    }
    for (Form form : forms) {
      if (form.accepts(arguments)) {
        return form.body()
            .apply(
                IntStream.range(0, arguments.size())
                    .mapToObj(i -> passed(form.parameter(i), arguments.get(i)))
                    .toList());
      }
    }
    throw Errors.invalid(
        "the function %s cannot take the arguments (%s). Check their number. %s",
        Errors.quote(name),
        arguments.stream()
            .map(argument -> argument.type().toString())
            .collect(Collectors.joining(", ")),
        Casts.ADVICE);
  }

  private static boolean takes(char parameter, Term argument) {
    return argument.is(Family.NULL)
        || switch (parameter) {
          case 's', 'p' -> argument.is(Family.TEXT);
          case 'b' -> argument.is(Family.TEXT) || argument.is(Family.BYTES);
          case 'i' -> argument.is(Family.INTEGER);
          case 'n', 'f' -> argument.type().isNumber();
          case 't' -> Times.isTemporal(argument.type()) || argument.value() instanceof String;
          case 'l', 'S', 'F' -> argument.is(Family.LIST);
          case 'm' -> argument.is(Family.MAP);
          default -> true;
        };
  }

  /**
   * An argument as its function gets it: a string (s), bytes (b), an int64 (i), a float64 (f), any
   * number (n), a date or time (t), a JSON path (p), a list (l), a list of strings (S) or of
   * float64 (F), a map (m), or anything (a).
   */
  private static Term passed(char parameter, Term argument) {
    boolean untyped = argument.is(Family.NULL);
    return switch (parameter) {
      case 's' -> Casts.convert(argument, Types.TEXT);
      case 'b' -> Casts.cast(argument, Types.BYTES, false);
      case 'i' -> Casts.convert(argument, Types.INT64);
      case 'f' -> Casts.convert(argument, Types.FLOAT64);
      case 'n' -> untyped ? Casts.convert(argument, Types.FLOAT64) : argument;
      case 't' ->
          untyped || argument.is(Family.TEXT) ? Casts.convert(argument, Times.MICROS) : argument;
      case 'l' -> untyped ? Term.cast("NULL", Type.list(argument.type())) : argument;
      case 'S' -> Casts.cast(argument, Type.list(Types.TEXT), false);
      case 'F' -> Casts.cast(argument, Type.list(Types.FLOAT64), false);
      case 'p' -> NestedFunctions.jsonPath(argument);
      case 'm' -> {
        Errors.require(!untyped, "NULL is no map");
        yield argument;
      }
      default -> argument;
    };
  }

  private static InvalidInput unknown(String name) {
    if (OF_SEVERAL_ROWS.contains(name)) {
      return Errors.invalid(
          "it must give one value for each row, from that row alone. Leave out aggregates and unnest");
    }
    String nearest =
        names().stream()
            .min(Comparator.comparingInt(known -> JavaFunctions.levenshtein(name, known)))
            .orElseThrow();
    return Errors.invalid(
        "there is no function %s. The nearest name is %s",
        Errors.quote(name), Errors.quote(nearest));
  }
}
