package io.lancebeam.command;

import static java.util.Objects.requireNonNull;

import io.lancebeam.io.LanceTable;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.jspecify.annotations.Nullable;

/**
 * One run of the command.
 *
 * @param secrets the flags that may hold credentials, kept out of the pipeline options, which
 *     runners log and display
 */
record Invocation(
    CommandOptions options,
    Map<String, Map<String, String>> secrets,
    PrintStream out,
    PrintStream err) {
  private static final String STORAGE_OPTIONS = "storageOptions";
  private static final String NAMESPACE_OPTIONS = "namespaceOptions";

  static Invocation parse(
      Command command, List<String> arguments, PrintStream out, PrintStream err) {
    Set<String> ours =
        Arrays.stream(Command.values())
            .flatMap(any -> any.flags().stream())
            .collect(Collectors.toSet());
    List<String> flags = new ArrayList<>();
    Map<String, Map<String, String>> secrets =
        Map.of(STORAGE_OPTIONS, new HashMap<>(), NAMESPACE_OPTIONS, new HashMap<>());
    for (String argument : arguments) {
      String name = argument.split("=", 2)[0];
      if (!name.startsWith("--")) {
        throw new UsageException(
            "Argument "
                + (arguments.indexOf(argument) + 2)
                + " is no flag. Write flags as --name=value.");
      } else if (ours.contains(name.substring(2)) && !command.flags().contains(name.substring(2))) {
        throw new UsageException(command + " does not take " + name + ".");
      } else if (secrets.containsKey(name.substring(2))) {
        requireNonNull(secrets.get(name.substring(2)))
            .putAll(Flags.pairs(argument.replaceFirst("[^=]*=?", ""), '=', name.substring(2)));
      } else if (flags.stream().anyMatch(flag -> flag.startsWith(name + "="))
          && ours.contains(name.substring(2))) {
        throw new UsageException(
            name + " is given twice. Separate the items of a list with commas.");
      } else {
        flags.add(argument);
      }
    }
    // The other commands need no runner, or are small enough for the DirectRunner.
    if (command.flags().contains("dryRun") || flags.contains("--runner=SparkRunner")) {
      DefaultRunner.addTo(flags);
    }
    try {
      return new Invocation(
          PipelineOptionsFactory.fromArgs(flags.toArray(String[]::new)).as(CommandOptions.class),
          secrets,
          out,
          err);
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          String.valueOf(e.getMessage())
              .replaceFirst("Class interface \\S+ missing a property named", "There is no flag"));
    }
  }

  Map<String, String> storageOptions() {
    return requireNonNull(secrets.get(STORAGE_OPTIONS));
  }

  LanceTable table() {
    String name = Flags.required(options.getTable(), "table");
    String namespace = options.getNamespace();
    Map<String, String> properties = requireNonNull(secrets.get(NAMESPACE_OPTIONS));
    if (namespace == null && !properties.isEmpty()) {
      throw new UsageException("--namespaceOptions needs --namespace.");
    }
    LanceTable table =
        namespace == null
            ? LanceTable.at(name)
            : LanceTable.inNamespace(namespace, properties, Flags.id(name));
    return with(
        table.withStorageOptions(storageOptions()), options.getBranch(), LanceTable::onBranch);
  }

  /** Sets an option of a transform if its flag was given. */
  static <T, V> T with(T transform, @Nullable V value, BiFunction<T, V, T> setter) {
    return value == null ? transform : setter.apply(transform, value);
  }
}
