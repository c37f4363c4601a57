package io.lancebeam.command;

import io.lancebeam.io.LanceOptions;
import java.beans.Introspector;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;

/** Makes pipeline options of the flags that are not the command's own. */
final class BeamFlags {
  private BeamFlags() {}

  /** Refuses what Beam refuses, and suggests a flag of the command's or Beam's for a typo. */
  static void validate(List<String> flags, Collection<String> ownFlags) {
    try {
      parse(flags);
    } catch (IllegalArgumentException e) {
      // Beam has no exception type for an unknown flag.
      List<String> names =
          Stream.concat(ownFlags.stream().map(flag -> flag.substring(2)), beamsNames()).toList();
      for (String flag : flags) {
        String name = flag.split("=", 2)[0].substring(2);
        if (!name.equals("help") && !names.contains(name)) {
          String hint = Typos.suggestion(name, names).orElse("");
          throw new UsageException(("There is no flag '" + name + "'. " + hint).strip(), e);
        }
      }
      throw new UsageException(String.valueOf(e.getMessage()), e);
    }
  }

  private static Stream<String> beamsNames() {
    return PipelineOptionsFactory.getRegisteredOptions().stream()
        .flatMap(options -> Stream.of(options.getMethods()))
        .map(Method::getName)
        .filter(method -> method.startsWith("set"))
        .map(setter -> Introspector.decapitalize(setter.substring("set".length())));
  }

  /** Options for this runner, unless the flags name another. */
  static PipelineOptions options(List<String> flags, String defaultRunner) {
    List<String> all = new ArrayList<>(flags);
    DefaultRunner.addTo(all, defaultRunner);
    return parse(all);
  }

  static PipelineOptions parse(List<String> flags) {
    return PipelineOptionsFactory.fromArgs(flags.toArray(String[]::new)).as(LanceOptions.class);
  }
}
