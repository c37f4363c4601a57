package io.lancebeam.core;

import java.io.Serializable;
import java.util.Map;

/**
 * The names by which a caller knows the options. A message names an option by its Java method, in
 * backticks. The command puts its flag in that place, and a schema transform its field.
 *
 * @param names the caller's text for each such mention
 */
public record Vocabulary(Map<String, String> names) implements Serializable {
  public static final Vocabulary JAVA = new Vocabulary(Map.of());

  /** The error in these words. It keeps its type and cause. */
  public RuntimeException translate(RuntimeException error) {
    Failure old = Failure.of(error).orElse(null);
    if (old == null || translate(old.message()).equals(old.message())) {
      return error;
    }
    String message = translate(old.message());
    RuntimeException translated =
        new Failure(old.reason(), message, old.version(), old.operation()).toException();
    translated.initCause(error.getCause());
    return translated;
  }

  public String translate(String message) {
    String translated = message;
    for (Map.Entry<String, String> name : names.entrySet()) {
      translated = translated.replace(name.getKey(), name.getValue());
    }
    return translated;
  }
}
