package io.lancebeam.command;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.TypeConversionException;

/**
 * The values of flags that hold a list. Items are separated by commas, and backticks quote. Errors
 * never show an item, since it may be a credential.
 */
final class Lists {
  private Lists() {}

  /** {@code a,b} */
  static List<String> names(String text) {
    if (text.isEmpty()) {
      throw new TypeConversionException("it is empty");
    }
    return parts(text, ',');
  }

  /** {@code a:x,b:y}, in order. A comma within the brackets of a type separates nothing. */
  static Map<String, String> pairs(String text) {
    return entries(split(text, ',', "(<", ")>"), ':');
  }

  /** {@code a=x,b=y}, in order. */
  static Map<String, String> settings(String text) {
    return entries(split(text, ',', "", ""), '=');
  }

  /** A name, a separator, and text that is taken as typed, such as {@code a=SQL}. */
  static Map.Entry<String, String> named(String item, char separator, String form) {
    boolean quoted = false;
    for (int end = 0; end < item.length(); end++) {
      quoted ^= item.charAt(end) == '`';
      if (!quoted && item.charAt(end) == separator) {
        return Map.entry(unquote(item.substring(0, end)), item.substring(end + 1));
      }
    }
    throw new TypeConversionException("each item must have the form " + form);
  }

  static List<String> parts(String text, char separator) {
    return split(text, separator, "", "").stream().map(Lists::unquote).toList();
  }

  private static Map<String, String> entries(List<String> items, char separator) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (String item : items) {
      Map.Entry<String, String> entry = named(item, separator, "NAME" + separator + "VALUE");
      if (entries.put(entry.getKey(), unquote(entry.getValue())) != null) {
        throw new TypeConversionException("each item must have a name of its own");
      }
    }
    return entries;
  }

  /** Splits outside backticks, and outside the given brackets. */
  private static List<String> split(String text, char separator, String opening, String closing) {
    List<String> items = new ArrayList<>();
    boolean quoted = false;
    int depth = 0;
    int start = 0;
    boolean hidden = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted ^= c == '`';
      if (!quoted) {
        depth += opening.indexOf(c) >= 0 ? 1 : closing.indexOf(c) >= 0 ? -1 : 0;
      }
      if (!quoted && depth <= 0 && c == separator) {
        items.add(text.substring(start, i));
        start = i + 1;
        hidden = false;
      } else {
        hidden |= c == separator;
      }
    }
    if (hidden && (quoted || depth > 0)) {
      throw new TypeConversionException(
          "a backtick or bracket is not closed, so the items after it cannot be told apart. Put backticks around an item that holds a bracket");
    }
    items.add(text.substring(start));
    return items;
  }

  private static String unquote(String item) {
    String text = item.strip();
    return text.length() > 1 && text.startsWith("`") && text.endsWith("`")
        ? text.substring(1, text.length() - 1)
        : text;
  }
}
