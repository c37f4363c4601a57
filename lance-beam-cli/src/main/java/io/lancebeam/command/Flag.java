package io.lancebeam.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.TypeConversionException;

/**
 * A flag of a command.
 *
 * @param label the form of its value, which decides how that is parsed; empty for a switch
 * @param field the schema transform's field that takes the value; null if the command uses it
 *     itself
 * @param heading that of its section in the help
 */
record Flag(String name, String label, String description, @Nullable String field, String heading) {
  static final String REQUIRED = "Required:";
  static final String OWN = "Options:";

  private static final Pattern AGE = Pattern.compile("(\\d{1,9}) ?([smhdwSHDW])|0");
  private static final Map<String, Integer> SECONDS =
      Map.of("s", 1, "m", 60, "h", 3_600, "d", 86_400, "w", 604_800);

  /** Takes the flag with its label, such as {@code --key=COLUMN,...}. */
  static Flag of(String usage, String description, @Nullable String field, String heading) {
    String[] parts = usage.split("=", 2);
    return new Flag(parts[0], parts.length > 1 ? parts[1] : "", description, field, heading);
  }

  /** SQL is taken as typed, and so is no list. Credentials often come from several places. */
  private boolean isRepeatable() {
    return label.matches(".+[=:]SQL") || name.matches("--(storage|namespace)Options");
  }

  OptionSpec toSpec() {
    OptionSpec.Builder spec =
        OptionSpec.builder(name)
            .description(description + (isRepeatable() ? " May be repeated." : ""))
            .required(heading.equals(REQUIRED))
            .converters(this::parse);
    if (label.isEmpty()) {
      return spec.type(Boolean.class).build();
    }
    if (label.contains("|")) {
      spec.completionCandidates(List.of(label.split("\\|", -1)));
    }
    return spec.type(isRepeatable() ? List.class : Object.class)
        .auxiliaryTypes(Object.class)
        .arity(label.startsWith("[") ? "0..1" : "1")
        .paramLabel(label.replace("[", "").replace("]", ""))
        .build();
  }

  private Object parse(String text) {
    return switch (label) {
      case "" -> convert(text, Boolean.class, "true or false");
      case "N" -> convert(text, Long.class, "an integer");
      case "SHARE" -> convert(text, Double.class, "a number");
      case "AGE" -> seconds(text);
      case "COLUMN,...", "NAME,..." -> Lists.names(text);
      case "[COLUMN,...]" -> text.isEmpty() ? List.of() : Lists.names(text);
      case "COLUMN:TYPE", "COLUMN:TYPE,...", "OLD:NEW,..." -> Lists.pairs(text);
      case "NAME=VALUE,..." -> Lists.settings(text);
      case "COLUMN=SQL" -> Map.ofEntries(Lists.named(text, '=', "NAME=SQL"));
      case "NAME:SQL" -> Map.ofEntries(Lists.named(text, ':', label));
      case "COLUMN=TEXT", "COLUMN=NUMBER,..." -> Lists.named(text, '=', label);
      default -> text;
    };
  }

  /** The flag's value, from what picocli has parsed. Of repeated settings, the last one wins. */
  Object merge(Object parsed) {
    if (!isRepeatable()) {
      return parsed;
    }
    Map<Object, Object> all = new LinkedHashMap<>();
    List<?> repeats = (List<?>) parsed;
    repeats.forEach(entries -> all.putAll((Map<?, ?>) entries));
    if (label.endsWith("SQL") && all.size() < repeats.size()) {
      throw new UsageException("Each " + name + " must have a name of its own.");
    }
    return all;
  }

  /** Converts as Beam does for the flags beside ours. */
  private static Object convert(String text, Class<?> type, String expected) {
    if (text.isEmpty()) {
      throw new TypeConversionException("it is empty, but must be " + expected);
    }
    try {
      // Jackson reads "null" as no value, which would drop a version or a limit.
      return Optional.ofNullable(new ObjectMapper().convertValue(text, type))
          .orElseThrow(IllegalArgumentException::new);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException("'" + text + "' is not " + expected);
    }
  }

  /** A capital M may be meant as months, and so is no unit. */
  private static double seconds(String age) {
    Matcher parts = AGE.matcher(age.strip());
    if (!parts.matches()) {
      throw new TypeConversionException(
          "it must be a whole number and one of the units s, m, h, d and w, as in 7d");
    }
    return parts.group(1) == null
        ? 0
        : Double.parseDouble(parts.group(1))
            * requireNonNull(SECONDS.get(parts.group(2).toLowerCase(Locale.ROOT)));
  }
}
