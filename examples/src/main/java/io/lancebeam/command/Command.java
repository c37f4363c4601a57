package io.lancebeam.command;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The commands, each with its usage, from which the flags that it takes are read. */
enum Command {
  DEMO("[--dir=DIR]", Jobs::demo),
  IMPORT(
      "--table=T --source=S [--mode=create|append|overwrite] [--maxRowsPerFile=N] [--formatVersion=V] [SOURCE] [WRITE]",
      Jobs::importRows),
  ADD_COLUMNS(
      "--table=T --source=S --key=K[,K] --columns=C[,C] [MATCH] [SOURCE] [RESUME] [WRITE]",
      Jobs::addColumns),
  UPDATE_COLUMNS(
      "--table=T --source=S --key=K[,K] --columns=C[,C] [--onlyNull] [MATCH] [SOURCE] [RESUME] [WRITE]",
      Jobs::updateColumns),
  UPSERT(
      "--table=T --source=S --key=K[,K] [--columns=C[,C]] [--onlyNull] [MATCH] [SOURCE] [RESUME] [WRITE]",
      Jobs::upsert),
  COMPUTE(
      "--table=T --column=C --expression=SQL [--filter=SQL] [--onlyNull] [--types=C:TYPE] [RESUME] [WRITE]",
      Jobs::compute),
  ALTER(
      "--table=T [--add=C:TYPE,...] [--rename=OLD:NEW,...] [--drop=C,...] [--widen=C:TYPE,...] [--set=PROPERTY=VALUE,...] [WRITE]",
      Jobs::alter),
  SHOW(
      "--table=T [--version=N | --tag=TAG] [--columns=C,...] [--blobBytes=C,...] [--filter=SQL] [--limit=N] [--json]",
      Views::show),
  HISTORY("--table=T [--version=N | --tag=TAG] [--json]", Views::history),
  EXPANSION_SERVICE("[--port=N]", Expansions::serve);

  private static final Map<String, String> GROUPS =
      new TreeMap<>(
          Map.of(
              "MATCH",
                  "--sourceKey=K[,K] --keepGreatest=C --minCoverage=SHARE --allowNoMatches --strategy=auto|bucketed|broadcast",
              "SOURCE",
                  "--sourceFormat=lance|parquet|csv|jsonl --types=C:TYPE,... --sourceOptions=NAME=VALUE,...",
              "RESUME", "--checkpoints=FOLDER --checkpointVersion=TEXT",
              "WRITE", "--operationId=ID --dryRun --json"));
  private static final String EVERYWHERE =
      "--branch=B --namespace=KIND --namespaceOptions=NAME=VALUE,... --storageOptions=NAME=VALUE,... --verbose";

  private final String usage;

  @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
  private final Consumer<Invocation> action;

  Command(String usage, Consumer<Invocation> action) {
    this.usage = usage;
    this.action = action;
  }

  static Command named(String name) {
    return Arrays.stream(values())
        .filter(command -> command.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "There is no command '"
                        + (name.startsWith("-") ? name.split("=", 2)[0] : name)
                        + "'. The commands are "
                        + Arrays.toString(values())
                        + "."));
  }

  void run(Invocation invocation) {
    action.accept(invocation);
  }

  /** The flags that this command takes, other than the runners'. */
  Set<String> flags() {
    String all =
        usage
            + " "
            + EVERYWHERE
            + " "
            + GROUPS.keySet().stream()
                .filter(group -> usage.contains("[" + group + "]"))
                .map(GROUPS::get)
                .toList();
    return Pattern.compile("--(\\w+)")
        .matcher(all)
        .results()
        .map(flag -> flag.group(1))
        .collect(Collectors.toSet());
  }

  static String help() {
    StringBuilder help =
        new StringBuilder("Adds, updates and upserts the columns of Lance tables.\n\n");
    for (Command command : values()) {
      help.append(String.format("lance-beam %-17s %s%n", command, command.usage));
    }
    help.append('\n');
    GROUPS.forEach((name, flags) -> help.append(String.format("%-7s %s%n", name, flags)));
    return help.append(
            String.format(
                "%-7s %s, and Beam's own flags, such as --runner%n%n", "Always", EVERYWHERE))
        .append(
            "A source is a Lance table, or Parquet, CSV or JSON Lines files: a file, folder or glob.\n")
        .append("In a list, put backticks around a name or value that holds a comma or colon.\n")
        .append("Exit status: 0 done, 2 bad input or usage, 3 conflict, 1 anything else.\n")
        .toString();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
