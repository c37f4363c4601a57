package io.lancebeam.command;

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
 * @param storageOptions kept out of the pipeline options, which runners log and display
 */
record Invocation(
    CommandOptions options, Map<String, String> storageOptions, PrintStream out, PrintStream err) {
  private static final String STORAGE_OPTIONS = "--storageOptions=";
  private static final String STREAM_GROUPS = "--preferGroupByKeyToHandleHugeValues";

  /** The heap that a thread of embedded Spark needs at the default memory budget. */
  private static final long HEAP_PER_THREAD = 400L << 20;

  static Invocation parse(
      Command command, List<String> arguments, PrintStream out, PrintStream err) {
    Set<String> ours =
        Arrays.stream(Command.values())
            .flatMap(any -> any.flags().stream())
            .collect(Collectors.toSet());
    List<String> flags = new ArrayList<>();
    Map<String, String> storageOptions = new HashMap<>();
    for (String argument : arguments) {
      String name = argument.split("=", 2)[0];
      if (!name.startsWith("--")) {
        throw new UsageException(
            "Argument "
                + (arguments.indexOf(argument) + 2)
                + " is no flag. Write flags as --name=value.");
      } else if (ours.contains(name.substring(2)) && !command.flags().contains(name.substring(2))) {
        throw new UsageException(command + " does not take " + name + ".");
      } else if (argument.startsWith(STORAGE_OPTIONS)) {
        storageOptions.putAll(
            Flags.pairs(argument.substring(STORAGE_OPTIONS.length()), '=', "storageOptions"));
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
      addDefaultRunner(flags);
    }
    try {
      return new Invocation(
          PipelineOptionsFactory.fromArgs(flags.toArray(String[]::new)).as(CommandOptions.class),
          storageOptions,
          out,
          err);
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          String.valueOf(e.getMessage())
              .replaceFirst("Class interface \\S+ missing a property named", "There is no flag"));
    }
  }

  /** Spark, which is embedded unless spark-submit or a flag names a master. */
  private static void addDefaultRunner(List<String> flags) {
    if (flags.stream().noneMatch(flag -> flag.startsWith("--runner="))) {
      flags.add("--runner=SparkRunner");
    }
    if (flags.contains("--runner=SparkRunner")
        && System.getProperty("spark.master") == null
        && flags.stream().noneMatch(flag -> flag.startsWith("--sparkMaster="))) {
      // Otherwise Spark holds a whole group from each of its spill files at once.
      if (flags.stream().noneMatch(flag -> flag.startsWith(STREAM_GROUPS))) {
        flags.add(STREAM_GROUPS);
      }
      Runtime runtime = Runtime.getRuntime();
      flags.add(
          "--sparkMaster=local["
              + Math.max(
                  1, Math.min(runtime.availableProcessors(), runtime.maxMemory() / HEAP_PER_THREAD))
              + "]");
      Map.of(
              "spark.serializer.objectStreamReset",
              "1",
              "spark.ui.enabled",
              "false",
              "spark.driver.host",
              "127.0.0.1",
              "spark.driver.bindAddress",
              "127.0.0.1",
              "spark.shuffle.compress",
              "false",
              "spark.shuffle.spill.compress",
              "false")
          .forEach(System.getProperties()::putIfAbsent);
    }
  }

  LanceTable table() {
    LanceTable table =
        LanceTable.at(Flags.required(options.getTable(), "table"))
            .withStorageOptions(storageOptions);
    String branch = options.getBranch();
    return branch == null ? table : table.onBranch(branch);
  }

  /** Sets an option of a transform if its flag was given. */
  static <T, V> T with(T transform, @Nullable V value, BiFunction<T, V, T> setter) {
    return value == null ? transform : setter.apply(transform, value);
  }
}
