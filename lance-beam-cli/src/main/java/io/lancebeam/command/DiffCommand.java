package io.lancebeam.command;

import io.lancebeam.io.LanceIO;
import io.lancebeam.io.ReadChanges;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "diff",
    description = "Print the rows that changed between two versions.",
    footer = "  lance-beam diff --table=items.lance --from=12 --to=15 --key=id")
final class DiffCommand extends Subcommand {
  private static final long DEFAULT_LIMIT = 1000;

  @Mixin TableFlags table = new TableFlags();

  @Option(
      names = "--from",
      required = true,
      paramLabel = "N",
      description = "The version that the changes follow; 0 for an empty table.")
  long from;

  @Option(
      names = "--to",
      paramLabel = "N",
      description = "The version that they lead to. Default: the latest.")
  @Nullable Long to;

  @Option(
      names = "--key",
      paramLabel = "COLUMN,...",
      description = "Tell rows by these columns, so that a moved row is an update or no change.")
  Lists.@Nullable Names key;

  @Option(
      names = "--columns",
      paramLabel = "COLUMN,...",
      description = "The columns to compare and print, beside the key. Default: all.")
  Lists.@Nullable Names columns;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most rows to print. Default: " + DEFAULT_LIMIT + ", or all with --json.")
  @Nullable Long limit;

  @Option(names = "--json", description = "Print JSON Lines, with bytes in Base64.")
  boolean json;

  @Override
  void run(Invocation call) {
    RowPrinter printer = RowPrinter.of(json, limit, DEFAULT_LIMIT);
    ReadChanges changes =
        with(LanceIO.readChanges(table.resolve()).fromVersion(from), to, ReadChanges::toVersion);
    changes = key == null ? changes : changes.withKey(key.toArray());
    changes = columns == null ? changes : changes.withColumns(columns.toArray());
    printer.print(changes::readSchema, changes::stream, call.out());
  }
}
