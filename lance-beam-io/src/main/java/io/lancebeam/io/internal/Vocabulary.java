package io.lancebeam.io.internal;

import java.io.Serializable;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The words in which a caller knows the options. Messages name Java's methods and the command's
 * flags, and a caller of a schema transform is told its fields instead.
 *
 * @param fields by method or flag
 */
public record Vocabulary(Map<String, String> fields) implements Serializable {
  public static final Vocabulary JAVA = new Vocabulary(Map.of());

  /**
   * Quoted text and paths are the user's. A plain word is a method only before a bracket or a flag.
   */
  private static final Pattern WORD =
      Pattern.compile(
          "(?<!\\w)'[^']*'(?!\\w)|\\S*/\\S*|(--\\w+|\\b[a-z]+[A-Z]\\w*|\\b[a-z]+(?=\\(|, --))(\\((?:\\.\\.\\.|DataSource)\\))?");

  private static final Pattern REPEATED =
      Pattern.compile("\u0001(\\w+)\u0002(?:, \u0001\\1\u0002| \\(\u0001\\1\u0002\\))+");

  /** The error in these words. It keeps its type and cause. */
  public RuntimeException translate(RuntimeException error) {
    return Failure.of(error)
        .filter(failure -> !translate(failure.message()).equals(failure.message()))
        .map(
            failure -> {
              RuntimeException translated =
                  new Failure(
                          failure.reason(),
                          translate(failure.message()),
                          failure.version(),
                          failure.operation())
                      .toException();
              translated.initCause(error.getCause());
              return translated;
            })
        .orElse(error);
  }

  /** Fields are marked with control characters, which no message has, until repeats are gone. */
  private String translate(String message) {
    String marked =
        WORD.matcher(message)
            .replaceAll(
                word ->
                    Matcher.quoteReplacement(
                        word.group(1) != null && fields.containsKey(word.group(1))
                            ? "\u0001" + fields.get(word.group(1)) + "\u0002"
                            : word.group()));
    return REPEATED.matcher(marked).replaceAll("$1").replaceAll("[\u0001\u0002]", "");
  }
}
