package io.lancebeam.command;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/** Lays help out: a command's required flags first, then its own, then each shared group. */
final class HelpPage {
  private static final String NOTES =
      """

      Separate the items of a list with commas. Put backticks around one that holds a comma or colon.
      Other flags go to Beam, such as --runner=DirectRunner, which starts faster than Spark.
      """;

  private HelpPage() {}

  /** The help of the command with this name, or else the list of commands. */
  static String of(String name) {
    CommandLine root = Commands.root().setUsageHelpWidth(100).setUsageHelpLongOptionsMaxWidth(32);
    CommandLine page = root.getSubcommands().get(name);
    if (page == null) {
      return root.getUsageMessage(Help.Ansi.OFF);
    }
    Command command = Commands.named(name).orElseThrow();
    CommandSpec spec = page.getCommandSpec();
    spec.usageMessage().sortOptions(false).descriptionHeading("%n").footerHeading("%nExample:%n");
    page.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_SYNOPSIS, help -> synopsis(spec));
    page.getHelpSectionMap()
        .put(UsageMessageSpec.SECTION_KEY_OPTION_LIST, help -> flags(command, help));
    return page.getUsageMessage(Help.Ansi.OFF) + (command.takes("--table") ? NOTES : "");
  }

  private static String synopsis(CommandSpec spec) {
    return spec.options().stream()
        .filter(OptionSpec::required)
        .map(flag -> " " + flag.longestName() + "=" + flag.paramLabel())
        .collect(Collectors.joining("", spec.qualifiedName(), " [FLAGS]\n"));
  }

  private static String flags(Command command, Help help) {
    Map<String, List<OptionSpec>> sections = new LinkedHashMap<>();
    Stream.of(Flag.REQUIRED, Flag.OWN).forEach(first -> sections.put(first, new ArrayList<>()));
    for (Flag flag : command.allFlags()) {
      sections
          .computeIfAbsent(flag.heading(), heading -> new ArrayList<>())
          .add(help.commandSpec().findOption(flag.name()));
    }
    return sections.entrySet().stream()
        .filter(section -> !section.getValue().isEmpty())
        .map(
            section ->
                "\n" + section.getKey() + "\n" + help.optionListExcludingGroups(section.getValue()))
        .collect(Collectors.joining());
  }
}
