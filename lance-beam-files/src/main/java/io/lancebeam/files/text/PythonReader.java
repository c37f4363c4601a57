package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a value as Python, NumPy and pandas print it. It gives what {@link Json} gives, and also
 * bytes, and maps whose keys are not text. Nothing is evaluated.
 */
final class PythonReader {
  /** The text is not a printed Python value. */
  static final class NotPython extends Exception {
    NotPython() {
      super(null, null, false, false);
    }
  }

  private final String text;
  private final String column;
  private final RecordSize size = new RecordSize();
  private int at;

  private PythonReader(String text, String column) {
    this.text = text;
    this.column = column;
  }

  /**
   * Parses a text that holds one value of the column.
   *
   * @throws InvalidInput if it is shortened, or past a limit
   */
  static @Nullable Object parse(String text, String column) throws NotPython {
    PythonReader reader = new PythonReader(text, column);
    reader.size.addCharacters(text.length());
    Object value = reader.value(0);
    reader.skipSpaces();
    expect(reader.at == text.length());
    return value;
  }

  /** Whether a stripped text starts and ends like b'..', np.True_ or Decimal('1.5'). */
  static boolean looksLikeScalar(String text) {
    return text.startsWith("b'")
        || text.startsWith("b\"")
        || text.startsWith("np.")
        || (text.endsWith(")") && Character.isLetter(text.charAt(0)));
  }

  private @Nullable Object value(int depth) throws NotPython {
    size.addValue();
    skipSpaces();
    if (take("...")) {
      throw Errors.invalid(
          "Column %s holds %s, which was shortened with '...' when it was printed, so values are missing. Export the arrays whole: as Parquet, or as lists, with tolist().",
          Errors.quote(column), Errors.quote(text));
    } else if (take("[")) {
      return items("]", depth + 1);
    } else if (take("(")) {
      return tuple(depth + 1);
    } else if (take("{")) {
      return dict(depth + 1);
    } else if (isQuote(peek())) {
      return string();
    }
    String word = word();
    if (word.equals("b") && isQuote(peek())) {
      String bytes = string();
      expect(bytes.chars().allMatch(c -> c <= 0xff));
      return bytes.getBytes(ISO_8859_1);
    }
    return take("(") ? call(word, depth + 1) : PythonValues.ofWord(word);
  }

  /** Items with commas between them all, or as NumPy prints them, with spaces alone. */
  private List<@Nullable Object> items(String end, int depth) throws NotPython {
    Limits.checkNesting(depth, column);
    List<@Nullable Object> items = new ArrayList<>();
    boolean commas = false;
    boolean spaces = false;
    skipSpaces();
    while (!take(end)) {
      items.add(value(depth));
      boolean spaced = skipSpaces();
      if (take(",")) {
        commas = true;
        skipSpaces();
      } else if (!text.startsWith(end, at)) {
        expect(spaced);
        spaces = true;
      }
      expect(!(commas && spaces));
    }
    return items;
  }

  /** With no comma, brackets hold no tuple, but perhaps an accountant's negative number. */
  private List<@Nullable Object> tuple(int depth) throws NotPython {
    Limits.checkNesting(depth, column);
    List<@Nullable Object> items = new ArrayList<>();
    boolean comma = true;
    while (!takeNext(")")) {
      expect(comma);
      items.add(value(depth));
      comma = takeNext(",");
    }
    expect(comma || items.size() > 1);
    return items;
  }

  private Map<Object, @Nullable Object> dict(int depth) throws NotPython {
    Limits.checkNesting(depth, column);
    Map<Object, @Nullable Object> dict = new LinkedHashMap<>();
    boolean comma = true;
    while (!takeNext("}")) {
      expect(comma);
      Object key = value(depth);
      if (key == null || key instanceof List || key instanceof Map || !takeNext(":")) {
        throw new NotPython();
      }
      Object name = key instanceof byte[] || key instanceof String ? key : Json.print(key);
      if (dict.containsKey(name)) {
        throw Errors.invalid(
            "Column %s has the key %s twice. Remove one.", Errors.quote(column), Errors.show(name));
      }
      dict.put(name, value(depth));
      comma = takeNext(",");
    }
    return dict;
  }

  private @Nullable Object call(String function, int depth) throws NotPython {
    Limits.checkNesting(depth, column);
    List<@Nullable Object> arguments = new ArrayList<>();
    Map<String, String> keywords = new HashMap<>();
    boolean comma = true;
    while (!takeNext(")")) {
      expect(comma);
      int start = at;
      String keyword = word();
      if (take("=")) {
        size.addValue();
        keywords.put(keyword, keywordValue(depth));
      } else {
        at = start;
        arguments.add(value(depth));
      }
      comma = takeNext(",");
    }
    return PythonValues.ofCall(function, arguments, keywords);
  }

  /** A name such as float32, or the empty text for a value such as a shape. */
  private String keywordValue(int depth) throws NotPython {
    String name = word();
    if (name.isEmpty()) {
      value(depth);
    }
    return name;
  }

  private String string() throws NotPython {
    char quote = next();
    StringBuilder string = new StringBuilder();
    for (char c = next(); c != quote; c = next()) {
      string.appendCodePoint(c == '\\' ? escaped() : c);
    }
    return string.toString();
  }

  private int escaped() throws NotPython {
    char c = next();
    return switch (c) {
      case '\\', '\'', '"' -> c;
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'x' -> codePoint(2);
      case 'u' -> codePoint(4);
      case 'U' -> codePoint(8);
      default -> throw new NotPython();
    };
  }

  private int codePoint(int digits) throws NotPython {
    int code = 0;
    for (int i = 0; i < digits; i++) {
      char c = next();
      expect(HexFormat.isHexDigit(c));
      code = code << 4 | HexFormat.fromHexDigit(c);
    }
    expect(Character.isValidCodePoint(code));
    return code;
  }

  /** A name or a number, which is empty if neither starts here. */
  private String word() {
    int start = at;
    while (Character.isLetterOrDigit(peek()) || "._+-<>".indexOf(peek()) >= 0) {
      at++;
    }
    return text.substring(start, at);
  }

  private static boolean isQuote(char c) {
    return c == '\'' || c == '"';
  }

  private char peek() {
    return at < text.length() ? text.charAt(at) : '\0';
  }

  private char next() throws NotPython {
    expect(at < text.length());
    return text.charAt(at++);
  }

  private boolean take(String token) {
    boolean found = text.startsWith(token, at);
    at += found ? token.length() : 0;
    return found;
  }

  /** Takes the token if nothing but spaces comes before it. */
  private boolean takeNext(String token) {
    skipSpaces();
    return take(token);
  }

  private boolean skipSpaces() {
    int start = at;
    while (Character.isWhitespace(peek())) {
      at++;
    }
    return at > start;
  }

  static void expect(boolean condition) throws NotPython {
    if (!condition) {
      throw new NotPython();
    }
  }
}
