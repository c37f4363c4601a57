package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Type;
import java.util.List;

/** A part of a parse tree. */
sealed interface Node {
  /** DuckDB plans by recursion in native code, where a stack overflow would abort the JVM. */
  int MAX_DEPTH = 102;

  /** BETWEEN and CASE repeat their subject, so nesting them multiplies the calls. */
  int MAX_CALLS = 50_000;

  /** A column or a field. */
  record Name(String text, boolean quoted) implements Node {}

  /** A number, text, boolean, NULL or interval. */
  record Literal(Term term) implements Node {}

  /** A conversion, which if it is lenient gives NULL for a value that does not fit. */
  record Cast(Type type, boolean lenient) implements Node {}

  /**
   * A function, by its name in lower case, or an operator, by its symbol or its words in upper
   * case.
   */
  record Call(String name, List<Node> arguments, int depth, long calls) implements Node {
    public Call {
      checkDepth(depth);
      Errors.require(
          calls <= MAX_CALLS,
          "it is too long or nested too deeply. Use IN (...) for a list of values");
    }
  }

  static void checkDepth(int depth) {
    Errors.require(
        depth <= MAX_DEPTH,
        "it is nested more than 100 operators and brackets deep. Use IN (...) for a list of values");
  }

  static Call call(String name, List<Node> arguments) {
    int depth =
        arguments.stream().mapToInt(node -> node instanceof Call c ? c.depth() : 0).max().orElse(0);
    long calls = arguments.stream().mapToLong(node -> node instanceof Call c ? c.calls() : 0).sum();
    return new Call(name, List.copyOf(arguments), depth + 1, calls + 1);
  }

  static Call call(String name, Node... arguments) {
    return call(name, List.of(arguments));
  }
}
