package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The user's answers to what a text file leaves ambiguous. */
public record TextOptions(Map<String, String> values, boolean skipsBadRows)
    implements Serializable {
  /** The values that an option takes, and how an error describes them. */
  private record Option(String name, Predicate<String> accepts, String expected) {}

  private static final List<Option> OPTIONS =
      List.of(
          new Option(
              "delimiter",
              value -> separator(value).length() == 1 && !"\"\r\n".contains(value),
              "comma, semicolon, tab, pipe, space, or one character that is no quote or line end"),
          new Option(
              "encoding",
              matching("[a-z0-9][\\w.:+-]*").and(Charset::isSupported),
              "an encoding such as UTF-8, UTF-16LE, windows-1252 or Shift_JIS"),
          new Option("headerLine", matching("[1-9][0-9]{0,8}"), "a line number, from 1"),
          new Option("dataLine", matching("[1-9][0-9]{0,8}"), "a line number, from 1"),
          new Option("dateOrder", matching("dmy|mdy"), "dmy or mdy"),
          new Option("decimalMark", matching("point|comma|[.,]"), "point or comma"),
          new Option("nullText", value -> true, "any text"),
          new Option("escape", matching("backslash|\\\\|quote|\"|none"), "backslash or quote"),
          new Option("bytes", matching("hex|base64"), "hex or base64"));

  public TextOptions {
    values.forEach(TextOptions::check);
    values = Map.copyOf(values);
  }

  public TextOptions(Map<String, String> values) {
    this(values, false);
  }

  /** A part of the names of checkpoints, and so of their stored format. */
  @Override
  public String toString() {
    return "TextOptions[values=" + values + "]";
  }

  private static void check(@Nullable String key, @Nullable String value) {
    List<String> names = OPTIONS.stream().map(Option::name).toList();
    if (key == null || !names.contains(key)) {
      throw Errors.invalid(
          "There is no source option %s. The options are %s.",
          Errors.show(key), Errors.quote(names));
    }
    if (value == null) {
      throw Errors.invalid("The source option %s has no value. Give it one, or leave it out.", key);
    }
    Option option = OPTIONS.get(names.indexOf(key));
    if (!option.accepts().test(value)) {
      throw Errors.invalid(
          "The source option %s must be %s, but is %s.",
          key, option.expected(), Errors.quote(value));
    }
  }

  private static Predicate<String> matching(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE).asMatchPredicate();
  }

  /** Separators have names too, since a comma or a tab is hard to give on a command line. */
  private static String separator(String value) {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "comma" -> ",";
      case "semicolon" -> ";";
      case "tab", "\\t" -> "\t";
      case "pipe" -> "|";
      case "space" -> " ";
      case "point" -> ".";
      default -> value;
    };
  }

  private Optional<String> get(String key) {
    return Optional.ofNullable(values.get(key));
  }

  Optional<Character> delimiter() {
    return get("delimiter").map(value -> separator(value).charAt(0));
  }

  Optional<Charset> encoding() {
    return get("encoding").map(Charset::forName);
  }

  Optional<Integer> headerLine() {
    return get("headerLine").map(Integer::valueOf);
  }

  Optional<Integer> dataLine() {
    return get("dataLine").map(Integer::valueOf);
  }

  Optional<Dates.Order> dateOrder() {
    return get("dateOrder").map(value -> Dates.Order.valueOf(value.toUpperCase(Locale.ROOT)));
  }

  Optional<Numbers.Mark> decimalMark() {
    return get("decimalMark")
        .map(value -> separator(value).equals(".") ? Numbers.Mark.POINT : Numbers.Mark.COMMA);
  }

  Optional<String> nullText() {
    return get("nullText");
  }

  Optional<Escape> escape() {
    return get("escape")
        .map(value -> value.matches("(?i)backslash|\\\\") ? Escape.BACKSLASH : Escape.QUOTE);
  }

  Optional<Bytes.Form> bytes() {
    return get("bytes").map(value -> Bytes.Form.valueOf(value.toUpperCase(Locale.ROOT)));
  }
}
