package io.lancebeam.command;

import static java.util.Objects.requireNonNull;

import io.lancebeam.display.Display;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.provider.LocalRun;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A parsed command line, and where its output goes.
 *
 * @param values those of the flags that were given, by the flag's name
 * @param beamFlags the flags that are not the command's own
 */
record Invocation(
    Command command,
    Map<String, Object> values,
    List<String> beamFlags,
    PrintStream out,
    PrintStream err,
    Interrupt interrupt) {
  boolean has(String flag) {
    return values.containsKey(flag);
  }

  boolean isOn(String flag) {
    return find(flag, Boolean.class).orElse(false);
  }

  <V> Optional<V> find(String flag, Class<V> type) {
    return Optional.ofNullable(values.get(flag)).map(type::cast);
  }

  /** The flags as the fields of a schema transform, in a map that the caller may change. */
  Map<String, Object> fields() {
    Map<String, Object> fields = new HashMap<>();
    for (Flag flag : command.allFlags()) {
      if (flag.field() != null && has(flag.name())) {
        fields.put(flag.field(), requireNonNull(values.get(flag.name())));
      }
    }
    if (has("--namespace")) {
      fields.put("table", Lists.parts(find("--table", String.class).orElseThrow(), '.'));
    }
    if (has("--source") && has("--storageOptions")) {
      fields.put("source_storage_options", requireNonNull(values.get("--storageOptions")));
    }
    if (has("--checkpoints")) {
      fields.put("checkpoint_version", values.getOrDefault("--checkpointVersion", "1"));
    } else if (has("--checkpointVersion")) {
      throw new UsageException("--checkpointVersion needs --checkpoints.");
    }
    return fields;
  }

  /** The table, at the version or tag that a flag names. */
  LanceTable table() {
    return LocalRun.tableOfCommand(fields());
  }

  /** Prints a line, with the control characters of users' data escaped. */
  void println(String line) {
    out.println(Display.printable(line));
  }
}
