package io.lancebeam.core;

import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the errors that users see, so that they all quote and cut text alike. They are the public
 * exceptions, which no internal package below {@code provider} names: see {@link Failure}.
 */
public final class Errors {
  private static final int LONGEST_QUOTE = 120;
  private static final int MOST_NAMES = 40;
  private static final int LONGEST_LIST = 800;

  /** What a terminal obeys or does not show: controls, bidi and other format marks, half pairs. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");

  private Errors() {}

  /** An error in the user's input. Arguments replace {@code %s}. */
  public static InvalidInput invalid(String template, @Nullable Object... arguments) {
    String message = String.format(Locale.ROOT, template, arguments);
    return (InvalidInput) new Failure(Failure.Reason.INVALID_INPUT, message, 0, "").toException();
  }

  /** A user's function threw. */
  public static InvalidInput function(String message) {
    return (InvalidInput) new Failure(Failure.Reason.FUNCTION, message, 0, "").toException();
  }

  /** A disk or object store failed. */
  public static StorageFailure storage(String message) {
    return (StorageFailure) new Failure(Failure.Reason.STORAGE, message, 0, "").toException();
  }

  /** Another writer's version is in the way, and nothing was committed. */
  public static RuntimeException conflict(long version, String operation, String message) {
    return new Failure(Failure.Reason.CONFLICT, message, version, operation).toException();
  }

  /** Whether the error is a {@link #conflict}. */
  public static boolean isConflict(Throwable error) {
    return Failure.of(error)
        .filter(failure -> failure.reason() == Failure.Reason.CONFLICT)
        .isPresent();
  }

  /** The commit with this operation id may or may not have landed. */
  public static RuntimeException commitUnknown(String operationId, String message) {
    return new Failure(Failure.Reason.COMMIT_UNKNOWN, message, 0, operationId).toException();
  }

  /** The commit landed as this version, which is not to be trusted. */
  public static RuntimeException unsafeCommit(long version, String message) {
    return new Failure(Failure.Reason.UNSAFE_COMMIT, message, version, "").toException();
  }

  /** The job committed this version, but the refresh of indexes after it failed. */
  public static RuntimeException indexRefresh(long version, String message) {
    return new Failure(Failure.Reason.INDEX_REFRESH, message, version, "").toException();
  }

  /** Throws {@link #invalid} unless the condition holds. */
  public static void require(boolean condition, String template, @Nullable Object... arguments) {
    if (!condition) {
      throw invalid(template, arguments);
    }
  }

  /** Users' text for a message: in quotes, cut if long, and {@link #escape}d. */
  public static String quote(String text) {
    return "'"
        + escape(text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text)
        + "'";
  }

  /** The text with each control or format character written as an escape. */
  public static String escape(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            found ->
                found
                    .group()
                    .chars()
                    .mapToObj("\\\\u%04x"::formatted)
                    .collect(Collectors.joining()));
  }

  /** The first names of a list, each quoted. */
  public static String quote(Collection<String> names) {
    StringJoiner first = new StringJoiner(", ");
    int shown = 0;
    for (String name : names) {
      if (shown == MOST_NAMES || first.length() > LONGEST_LIST) {
        return first + " and " + (names.size() - shown) + " more";
      }
      first.add(quote(name));
      shown++;
    }
    return first.toString();
  }

  /** A row's value for a message. */
  public static String show(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      String hex = HexFormat.of().formatHex(bytes, 0, Math.min(bytes.length, 32));
      return "0x" + hex + (bytes.length > 32 ? "..." : "");
    }
    if (value instanceof Collection<?> list) {
      return "a list of " + list.size() + " values";
    }
    if (value instanceof float[] floats) {
      return "a list of " + floats.length + " values";
    }
    if (value instanceof Number || value instanceof Boolean) {
      return value.toString();
    }
    return value == null ? "NULL" : quote(value.toString());
  }

  /** The first of an error and its causes that has this type. */
  public static <T extends Throwable> Optional<T> find(Throwable error, Class<T> type) {
    return Stream.iterate(error, Objects::nonNull, Throwable::getCause)
        .limit(32)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  /** The error of a file's reader, with the place in front. One that has a place keeps it. */
  public static InvalidInput at(String position, InvalidInput error) {
    String message = String.valueOf(error.getMessage());
    return message.startsWith("Cannot read ")
        ? error
        : invalid("Cannot read %s. %s", position, message);
  }
}
