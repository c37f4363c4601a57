package io.lancebeam.core.storage;

import com.google.common.collect.Maps;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A store's settings as Lance finds them: among the storage options, and then in the environment.
 *
 * @param prefix a regular expression for what may stand before a name. Letter case is ignored
 */
record Settings(String prefix, Map<String, String> options, Map<String, String> environment) {
  static Settings of(String prefix, Map<String, String> options, String variablePrefix) {
    return new Settings(
        prefix,
        options,
        Map.copyOf(Maps.filterKeys(System.getenv(), name -> name.startsWith(variablePrefix))));
  }

  /** The value under the first of a setting's names that has one. */
  Optional<String> find(String... names) {
    for (Map<String, String> source : List.of(options, environment)) {
      for (String name : names) {
        Pattern pattern = Pattern.compile("(?i)" + prefix + name);
        for (Map.Entry<String, String> setting : source.entrySet()) {
          if (pattern.matcher(setting.getKey()).matches()) {
            return Optional.of(setting.getValue());
          }
        }
      }
    }
    return Optional.empty();
  }

  boolean isTrue(String name) {
    return find(name).filter(value -> value.matches("(?i)true|1|on|yes|y")).isPresent();
  }

  Settings givenAlone() {
    return new Settings(prefix, options, Map.of());
  }
}
