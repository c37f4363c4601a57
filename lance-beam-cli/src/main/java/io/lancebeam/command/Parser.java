package io.lancebeam.command;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Reads a command line. Its errors quote no word that may be a credential. */
final class Parser {
  private Parser() {}

  static Invocation parse(
      List<String> args, PrintStream out, PrintStream err, Interrupt interrupt) {
    Command command = Commands.named(args.get(0)).orElseThrow(() -> unknown(args.get(0)));
    CommandLine line =
        new CommandLine(command.toSpec())
            // A value is taken as typed, even if it is "@name", "--json" or "--".
            .setExpandAtFiles(false)
            .setAllowOptionsAsOptionParameters(true)
            .setEndOfOptionsDelimiter("\0")
            .setUnmatchedArgumentsAllowed(true);
    List<String> words = withImplicitValues(line, args);
    try {
      line.parseArgs(words.stream().skip(1).toArray(String[]::new));
    } catch (ParameterException e) {
      // A mistyped flag is the likely cause of a missing one, so it is reported first.
      beamFlags(line, words);
      throw new UsageException(e.getMessage() + ".", e);
    }
    List<String> beamFlags = beamFlags(line, words);
    Map<String, Object> values = new HashMap<>();
    for (Flag flag : command.allFlags()) {
      OptionSpec parsed = line.getCommandSpec().findOption(flag.name());
      // picocli reads an empty switch as false, so "--dryRun=$UNSET" would commit.
      boolean empty = parsed.stringValues().contains("") || words.contains(flag.name() + "=");
      if (empty && (parsed.required() || parsed.typeInfo().isBoolean())) {
        throw new UsageException(flag.name() + " is empty.");
      } else if (line.getParseResult().hasMatchedOption(parsed)) {
        values.put(flag.name(), flag.merge(parsed.getValue()));
      }
    }
    return new Invocation(command, values, beamFlags, out, err, interrupt);
  }

  private static UsageException unknown(String word) {
    String shown = word.split("=", 2)[0];
    List<String> names = Commands.ALL.stream().map(Command::name).toList();
    String hint =
        Typos.suggestion(shown, names).orElse("The commands are " + String.join(", ", names) + ".");
    return new UsageException("There is no command '" + shown + "'. " + hint);
  }

  /**
   * A switch with no value is "true", and so is a flag of Beam's. No flag takes the next flag as
   * its value, and one that needs a value is refused: "--filter $UNSET" must not choose all rows.
   */
  private static List<String> withImplicitValues(CommandLine command, List<String> words) {
    List<String> complete = new ArrayList<>(words);
    for (int i = 0; i < words.size(); i++) {
      if (words.get(i).matches("--[^=]+")
          && (i + 1 == words.size() || words.get(i + 1).startsWith("--"))) {
        OptionSpec flag = command.getCommandSpec().findOption(words.get(i));
        if (flag == null || flag.typeInfo().isBoolean()) {
          complete.set(i, words.get(i) + "=true");
        } else if (flag.arity().min() == 0) {
          complete.set(i, words.get(i) + "=");
        } else {
          throw new UsageException(
              "%s needs a value, as in %s=%s."
                  .formatted(words.get(i), words.get(i), flag.paramLabel()));
        }
      }
    }
    return complete;
  }

  /** The words that picocli did not know, once Beam has accepted them. */
  private static List<String> beamFlags(CommandLine command, List<String> words) {
    List<String> flags = List.copyOf(command.getUnmatchedArguments());
    for (String flag : flags) {
      String name = flag.split("=", 2)[0];
      if (Commands.ALL.stream().anyMatch(other -> other.takes(name))) {
        throw new UsageException(command.getCommandName() + " does not take " + name + ".");
      } else if (!name.startsWith("--")) {
        throw new UsageException(
            "Argument %d is not a flag. Write flags as --name=value, and quote a value that has spaces."
                .formatted(words.lastIndexOf(flag) + 1));
      }
    }
    if (!flags.isEmpty()) {
      BeamFlags.validate(flags, command.getCommandSpec().optionsMap().keySet());
    }
    return flags;
  }
}
