package io.lancebeam.core.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A word, number, symbol or quoted text of an expression, without its quotes. */
record Token(Kind kind, String text) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    TEXT,
    NUMBER,
    SYMBOL,
    END
  }

  /** The first alternative that matches is taken. Only white space matches none. */
  private static final Pattern TOKEN =
      Pattern.compile(
          """
          (?<escaped> [eE]' (?: [^'\\\\]++ | '' | \\\\. )*+ ' )
          | (?<text> ' (?: [^']++ | '' )*+ ' )
          | (?<name> " (?: [^"]++ | "" )*+ " | ` (?: [^`]++ | `` )*+ ` )
          | (?<unclosed> [eE]' | ['"`] )
          | (?<number> (?: \\d++ \\.? \\d*+ | \\. \\d++ ) (?: [eE] [-+]? \\d++ )? )
          | (?<word> [\\p{IsAlphabetic}_] [\\p{javaUnicodeIdentifierPart}$\\#]*+ )
          | -- | /\\*
          | (?<symbol> <=> | !?~\\*? | [<>!=]= | <> | << | >> | \\|\\| | :: | @> | <@
              | [-+*/%&|^=<>()\\[\\]{},.:] )
          | \\P{javaWhitespace}
          """,
          Pattern.COMMENTS | Pattern.DOTALL);

  private static final Pattern ESCAPE = Pattern.compile("''|\\\\.", Pattern.DOTALL);

  /** Whether it is this keyword or symbol. */
  boolean is(String word) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
  }

  /** The tokens of a text, and then one of the kind END. */
  static List<Token> split(String sql) {
    Errors.require(
        sql.indexOf(0) < 0 && UTF_8.newEncoder().canEncode(sql),
        "it holds a NUL or half a surrogate pair");
    List<Token> tokens = new ArrayList<>();
    for (Matcher found = TOKEN.matcher(sql); found.find(); ) {
      tokens.add(of(found));
    }
    tokens.add(new Token(Kind.END, ""));
    return tokens;
  }

  private static Token of(Matcher found) {
    String text = found.group();
    Errors.require(
        found.group("unclosed") == null, "a quote is open. Close each quote and bracket");
    if (found.group("escaped") != null) {
      return new Token(
          Kind.TEXT,
          ESCAPE.matcher(text.substring(2, text.length() - 1)).replaceAll(Token::unescape));
    } else if (found.group("text") != null || found.group("name") != null) {
      String quote = text.substring(0, 1);
      return new Token(
          quote.equals("'") ? Kind.TEXT : Kind.QUOTED_NAME,
          text.substring(1, text.length() - 1).replace(quote + quote, quote));
    } else if (found.group("number") != null) {
      return new Token(Kind.NUMBER, text);
    } else if (found.group("word") != null) {
      return new Token(Kind.WORD, text);
    } else if (found.group("symbol") != null) {
      return new Token(Kind.SYMBOL, text);
    }
    throw Errors.invalid(
        "%s is out of place. Write each value out, with text in single quotes, and leave out comments and further statements",
        Errors.quote(text));
  }

  private static String unescape(MatchResult escape) {
    int known = "nrtbf\\'".indexOf(escape.group().charAt(1));
    Errors.require(known >= 0, "it has an unknown escape. Use chr(...) for the character");
    return Matcher.quoteReplacement("\n\r\t\b\f\\'".substring(known, known + 1));
  }
}
