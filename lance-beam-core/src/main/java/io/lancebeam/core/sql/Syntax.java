package io.lancebeam.core.sql;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What the text of an expression tells without the columns. None of this starts DuckDB. */
public final class Syntax {
  private static final Splitter NUMBER_PARTS = Splitter.on(CharMatcher.anyOf(".+-"));

  private Syntax() {}

  /** Refuses anything but one expression. */
  public static void check(String sql) {
    parse(sql);
  }

  static Node parse(String sql) {
    try {
      return Parser.parse(sql);
    } catch (InvalidInput e) {
      throw Errors.invalid(
          "%s is not a single SQL expression: %s.", Errors.quote(sql), e.getMessage());
    }
  }

  /** Its names, keywords and runs of digits, in a set that ignores letter case. */
  public static Set<String> words(String sql) {
    Set<String> words = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Token token : Token.split(sql)) {
      switch (token.kind()) {
        case NUMBER -> NUMBER_PARTS.split(token.text()).forEach(words::add);
        case WORD, QUOTED_NAME, SYMBOL -> words.add(token.text());
        case TEXT, END -> {}
      }
    }
    return words;
  }

  /** The names that follow a qualifier and a dot, as {@code c} does in {@code source.c}. */
  public static List<String> qualifiedBy(String qualifier, String sql) {
    return qualifiedBy(qualifier, parse(sql)).distinct().toList();
  }

  private static Stream<String> qualifiedBy(String qualifier, Node node) {
    List<Node> parts = node instanceof Node.Call call ? call.arguments() : List.of();
    return node instanceof Node.Call dot
            && dot.name().equals(".")
            && parts.get(0) instanceof Node.Name first
            && first.text().equalsIgnoreCase(qualifier)
        ? Stream.of(((Node.Name) parts.get(1)).text())
        : parts.stream().flatMap(part -> qualifiedBy(qualifier, part));
  }
}
