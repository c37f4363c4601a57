package io.lancebeam.command;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the values of flags: lists, pairs and choices. */
final class Flags {
  private Flags() {}

  static String required(@Nullable String value, String flag) {
    if (value == null || value.isEmpty()) {
      throw new UsageException("--" + flag + " is missing.");
    }
    return value;
  }

  /** The items of a list of names. */
  static String[] names(@Nullable String list, String flag) {
    return split(required(list, flag), ',', false).stream()
        .map(Flags::unquote)
        .toArray(String[]::new);
  }

  /** The parts of a table's id in a namespace. */
  static List<String> id(String text) {
    return split(text, '.', false).stream().map(Flags::unquote).toList();
  }

  /** The pairs of a list, in order. Errors never quote a value, since it may be a credential. */
  static Map<String, String> pairs(@Nullable String list, char separator, String flag) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String item : list == null ? List.<String>of() : split(list, ',', separator == ':')) {
      String name = split(item, separator, false).get(0);
      if (name.length() == item.length()
          || pairs.put(unquote(name), unquote(item.substring(name.length() + 1))) != null) {
        throw new UsageException(
            "Each item of --"
                + flag
                + " must have the form NAME"
                + separator
                + "VALUE, and a name of its own.");
      }
    }
    return pairs;
  }

  static <E extends Enum<E>> E choice(String value, Class<E> choices, String flag) {
    return Arrays.stream(choices.getEnumConstants())
        .filter(choice -> choice.name().equalsIgnoreCase(value))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "--"
                        + flag
                        + " must be one of "
                        + Arrays.toString(choices.getEnumConstants()).toLowerCase(Locale.ROOT)
                        + "."));
  }

  /** Splits outside backticks, and if asked, outside the brackets of a type. */
  private static List<String> split(String text, char separator, boolean mindBrackets) {
    List<String> items = new ArrayList<>();
    boolean quoted = false;
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted ^= c == '`';
      if (!quoted && mindBrackets) {
        depth += c == '(' || c == '<' ? 1 : c == ')' || c == '>' ? -1 : 0;
      }
      if (!quoted && depth <= 0 && c == separator) {
        items.add(text.substring(start, i));
        start = i + 1;
      }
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
