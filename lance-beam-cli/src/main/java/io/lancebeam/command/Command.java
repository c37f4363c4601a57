package io.lancebeam.command;

import io.lancebeam.io.internal.provider.Options;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;

/** Declares the help and the flags of one command, or a group of flags that commands share. */
final class Command {
  /** {@link Main} looks for it itself, since it also applies to a line that does not parse. */
  private static final Flag VERBOSE =
      Flag.of(
          "--verbose",
          "Log the plan, the commit and the runner's work; print stack traces.",
          null,
          Flag.OWN);

  private final String name;
  private final String[] description;
  private final List<Flag> flags = new ArrayList<>();
  private String example = "";
  private String heading = Flag.OWN;

  /** The first line of the description is the one in the list of commands. */
  Command(String name, String... description) {
    this.name = name;
    this.description = description;
  }

  /** Starts a group of flags, which the help lists under this heading. */
  static Command group(String heading) {
    return new Command("").under(heading);
  }

  Command example(String line) {
    example = line;
    return this;
  }

  /** The flags after this call are required. */
  Command required() {
    return under(Flag.REQUIRED);
  }

  private Command under(String heading) {
    this.heading = heading;
    return this;
  }

  Command flags(Options... options) {
    Stream.of(options).forEach(option -> flag(option, option.description()));
    return this;
  }

  /** Adds an option that means something more particular in this command. */
  Command flag(Options option, String help) {
    flags.add(Flag.of(option.usage(), help, option.field(), heading));
    return this;
  }

  /** Adds a flag that only the command has. */
  Command flag(String usage, String help) {
    flags.add(Flag.of(usage, help, null, heading));
    return this;
  }

  Command with(Command... groups) {
    Stream.of(groups).forEach(group -> flags.addAll(group.flags));
    return this;
  }

  String name() {
    return name;
  }

  /** The flags in the order of the help, in which the table comes first. */
  List<Flag> allFlags() {
    return Stream.concat(flags.stream(), Stream.of(VERBOSE))
        .sorted(Comparator.comparing(flag -> !flag.name().equals("--table")))
        .toList();
  }

  boolean takes(String flagName) {
    return allFlags().stream().anyMatch(flag -> flag.name().equals(flagName));
  }

  /** The command for picocli, with no flag set yet. */
  CommandSpec toSpec() {
    CommandSpec spec = CommandSpec.create().name(name);
    spec.usageMessage().description(description).footer("  " + example);
    allFlags().forEach(flag -> spec.addOption(flag.toSpec()));
    return spec;
  }
}
