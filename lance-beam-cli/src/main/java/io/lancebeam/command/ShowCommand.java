package io.lancebeam.command;

import io.lancebeam.io.LanceIO;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "show",
    description = "Print a table's rows.",
    footer = "  lance-beam show --table=items.lance --columns=id,name --filter='price > 10'")
final class ShowCommand extends Subcommand {
  private static final long DEFAULT_LIMIT = 20;

  @Mixin VersionFlags version = new VersionFlags();
  @Mixin TableFlags table = new TableFlags();

  @Option(
      names = "--columns",
      paramLabel = "COLUMN,...",
      description = "The columns to print. Default: all.")
  Lists.@Nullable Names columns;

  @Option(
      names = "--filter",
      paramLabel = "SQL",
      description = "Print only the rows that meet this condition.")
  @Nullable String filter;

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "The most rows to print. Default: " + DEFAULT_LIMIT + ", or all with --json.")
  @Nullable Long limit;

  @Option(
      names = "--blobBytes",
      paramLabel = "COLUMN,...",
      description = "Load the bytes of these blob columns.")
  Lists.@Nullable Names blobBytes;

  @Option(names = "--json", description = "Print JSON Lines, with bytes in Base64.")
  boolean json;

  @Override
  void run(Invocation call) {
    RowPrinter printer = RowPrinter.of(json, limit, DEFAULT_LIMIT);
    LanceIO.Read read = LanceIO.read(version.of(table.resolve()));
    read = columns == null ? read : read.withColumns(columns.toArray());
    read = blobBytes == null ? read : read.withBlobBytes(blobBytes.toArray());
    read = with(read, filter, LanceIO.Read::withFilter);
    printer.print(read::readSchema, read::stream, call.out());
  }
}
