package io.lancebeam.command;

import io.lancebeam.io.internal.provider.Options;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.UsageMessageSpec;

/**
 * Every command, in the order of the help. A command that runs a job needs no more than its entry
 * here: {@link Transforms} hands its flags to the schema transform of the same name.
 *
 * <p>The help starts without Beam, so this class must name none of Beam's types.
 */
final class Commands {
  private static final Command ON_TABLE =
      Command.group("Table:")
          .flags(Options.BRANCH)
          .flag(
              Options.STORAGE_OPTIONS,
              Options.STORAGE_OPTIONS.description() + " They apply to a source too.")
          .flags(Options.NAMESPACE, Options.NAMESPACE_OPTIONS)
          .required()
          .flags(Options.TABLE);
  private static final Command AT_VERSION =
      Command.group("Version:").flags(Options.VERSION, Options.TAG);

  /** What every command takes that changes or writes anything. */
  private static final Command RUN =
      Command.group("Job:")
          .flags(Options.DRY_RUN)
          .flag("--json", "Print the report as one line of JSON.")
          .with(ON_TABLE);

  private static final Command COMMIT = Command.group("Job:").flags(Options.OPERATION_ID).with(RUN);

  /** What every command takes that can leave indexes behind their data. */
  private static final Command CHANGE =
      Command.group("Indexes:").flags(Options.REFRESH_INDEXES).with(COMMIT);

  private static final Command SOURCE_FLAGS =
      Command.group("Source:")
          .flags(Options.SOURCE_FORMAT, Options.SOURCE_TYPES, Options.SOURCE_OPTIONS)
          .flags(Options.SOURCE_VERSION, Options.SOURCE_TAG)
          .flags(Options.SOURCE_FILTER, Options.SOURCE_COLUMNS, Options.BAD_ROWS)
          .flags(Options.MAX_BAD_ROW_SHARE);
  private static final Command JOIN =
      Command.group("Matching:")
          .flags(Options.SOURCE_KEY, Options.ALLOW_NO_MATCHES, Options.STRATEGY)
          .flags(Options.UNMATCHED)
          .with(SOURCE_FLAGS);
  private static final Command WRITING =
      Command.group("Writing:")
          .flags(Options.REWRITE, Options.ABSENT_AS_NULL, Options.EVOLVE_SCHEMA);
  private static final Command RESUMING =
      Command.group("Resuming:")
          .flag(Options.CHECKPOINTS, "Record finished fragments here, so that a rerun skips them.")
          .flag(
              "--checkpointVersion=TEXT", "Change this to ignore earlier checkpoints. Default: 1.");

  /** What every command takes that writes a source's columns to the rows with the same key. */
  private static final Command BY_KEY =
      Command.group("Matching:")
          .flags(Options.KEEP_GREATEST, Options.MIN_COVERAGE)
          .required()
          .flags(Options.SOURCE, Options.KEY)
          .with(JOIN, RESUMING, CHANGE);

  private static final Command NAMING =
      Command.group(Flag.OWN)
          .flag(
              "--name=NAME",
              "Make one with this name, at --version or --tag, or else at the newest version.")
          .flag("--delete=NAME", "Delete the one with this name.")
          .with(AT_VERSION, RUN);

  static final List<Command> ALL =
      List.of(
          new Command(
                  "demo",
                  "Make two small tables, and add and update a column of one from the other.")
              .example("lance-beam demo --dir=demo")
              .flag("--dir=FOLDER", "Where to make the tables. Default: a new temporary folder."),
          new Command("import", "Create, append to or overwrite a table with the rows of a source.")
              .example("lance-beam import --table=items.lance --source=items.csv")
              .flag(Options.COLUMNS, "The columns to write. Default: all of the source's.")
              .flags(Options.MODE, Options.MAX_ROWS_PER_FILE, Options.FORMAT_VERSION)
              .flags(Options.STABLE_ROW_IDS, Options.EVOLVE_SCHEMA)
              .with(SOURCE_FLAGS, CHANGE)
              .required()
              .flags(Options.SOURCE),
          new Command(
                  "add-columns",
                  "Add columns from a source, matching rows by key.",
                  "Rows with no match get NULL.")
              .example(
                  "lance-beam add-columns --table=items.lance --source=tags.csv --key=id --columns=tag")
              .with(BY_KEY)
              .required()
              .flag(Options.COLUMNS, "The source's columns to add."),
          new Command(
                  "update-columns",
                  "Update columns from a source, matching rows by key.",
                  "Rows with no match keep their values.")
              .example(
                  "lance-beam update-columns --table=items.lance --source=prices.csv --key=id --columns=price")
              .flags(Options.ONLY_NULL)
              .with(WRITING, BY_KEY)
              .required()
              .flag(Options.COLUMNS, "The columns to update. Name a field of a struct as dims.w."),
          new Command(
                  "upsert",
                  "Update the rows that match a source by key, and insert its other rows.")
              .example("lance-beam upsert --table=items.lance --source=changes.parquet --key=id")
              .flag(Options.COLUMNS, "The columns to write. Default: all of the source's.")
              .flags(Options.ONLY_NULL)
              .with(WRITING, BY_KEY),
          new Command(
                  "merge",
                  "Delete, update and insert rows by a source's, in one commit.",
                  "Conditions are SQL over source.COLUMN and target.COLUMN, tried in that order.")
              .example(
                  "lance-beam merge --table=t.lance --source=feed.csv --key=sku --deleteIf=\"source.op='D'\"")
              .flag(
                  "--columns=COLUMN,...",
                  "The columns that take the source's values. Default: all of the source's, but those that only an expression uses.")
              .flag(
                  "--set=COLUMN=SQL",
                  "Give a column of an updated row this value, as in qty=target.qty+source.qty.")
              .flag(
                  "--setOnInsert=COLUMN=SQL", "The same for an inserted row, which has no target.")
              .flags(Options.DELETE_CLAUSE, Options.UPDATE_CLAUSE, Options.INSERT_CLAUSE)
              .flags(Options.DELETE_UNMATCHED_CLAUSE)
              .with(WRITING, BY_KEY),
          new Command(
                  "apply-changes", "Apply a feed of changes, whose events may come in any order.")
              .example(
                  "lance-beam apply-changes --table=t.lance --source=feed.jsonl --key=sku --sequence=lsn")
              .flags(Options.DELETE_IF)
              .flag(
                  Options.COLUMNS,
                  "The columns to write. Default: all that the source and the table share.")
              .flag(
                  Options.REMEMBER_DELETES,
                  Options.REMEMBER_DELETES.description() + " Write it as 12h or 90d.")
              .with(WRITING, JOIN, CHANGE)
              .required()
              .flags(Options.SOURCE, Options.KEY, Options.SEQUENCE),
          new Command("delete", "Delete the rows that meet a filter, or whose key a source has.")
              .example("lance-beam delete --table=stock.lance --filter='price<0'")
              .flags(Options.DELETE_FILTER, Options.SOURCE, Options.KEY)
              .with(JOIN, CHANGE),
          new Command("compute", "Add or update a column with a SQL expression over each row.")
              .example(
                  "lance-beam compute --table=items.lance --column=label --expression='upper(name)'")
              .flags(Options.FILTER, Options.ONLY_NULL, Options.ONLY_STALE, Options.ROW_LIMIT)
              .flags(Options.SKIP_CONFLICTS, Options.BAD_ROWS)
              .flag(
                  Options.MAX_BAD_ROW_SHARE,
                  "Go on without bad rows, unless more than this share is bad: 0 to 1.")
              .flags(Options.OUTPUT_TYPE)
              .with(RESUMING, CHANGE)
              .required()
              .flags(Options.COMPUTED_COLUMN, Options.EXPRESSION),
          new Command(
                  "alter",
                  "Add, rename, drop or widen columns, change constraints, or set properties.",
                  "Name a field of a struct as dims.w.",
                  "Changing both properties and columns makes two versions.")
              .example("lance-beam alter --table=items.lance --add=stock:int32 --rename=name:title")
              .flags(Options.ADD, Options.RENAME, Options.DROP, Options.WIDEN, Options.NOT_NULL)
              .flags(Options.NULLABLE, Options.CHECKS, Options.DROP_CHECKS, Options.PROPERTIES)
              .with(CHANGE),
          new Command("show", "Print a table's rows.")
              .example(
                  "lance-beam show --table=items.lance --columns=id,name --filter='price > 10'")
              .flag(Options.COLUMNS, "The columns to print. Default: all.")
              .flag("--limit=N", "The most rows to print. Default: 20, or all with --json.")
              .flag(
                  Options.BLOB_BYTES,
                  "Load the bytes of these blob columns, or with no value of all.")
              .flag(
                  Options.NEAREST,
                  "Print the rows whose vectors are nearest to this one, nearest first.")
              .flag(
                  Options.SEARCH,
                  "Print the rows that are most relevant to these words. The column needs a full-text index.")
              .flags(Options.FILTER, Options.SCORE_COLUMN)
              .flag("--json", "Print JSON Lines, with bytes in Base64.")
              .with(AT_VERSION, ON_TABLE),
          new Command("history", "List a table's versions, and the job that made each.")
              .example("lance-beam history --table=items.lance")
              .flag("--json", "Print JSON Lines, with each job's report.")
              .with(AT_VERSION, ON_TABLE),
          new Command("diff", "Print the rows that changed between two versions.")
              .example("lance-beam diff --table=items.lance --from=12 --to=15 --key=id")
              .flags(Options.TO_VERSION)
              .flag(
                  Options.ROW_KEY,
                  "Tell rows by these columns, so that a moved row is an update or no change.")
              .flag(
                  Options.COLUMNS,
                  "The columns to compare and print, beside the key. Default: all.")
              .flag("--limit=N", "The most rows to print. Default: 1000, or all with --json.")
              .flag("--json", "Print JSON Lines, with bytes in Base64.")
              .with(ON_TABLE)
              .required()
              .flags(Options.FROM_VERSION),
          new Command("describe", "Print a table's size, columns, types and indexes.")
              .example("lance-beam describe --table=items.lance")
              .flag("--json", "Print one line of JSON.")
              .with(AT_VERSION, ON_TABLE),
          new Command("export", "Write a table's rows as Parquet or JSON Lines files.")
              .example("lance-beam export --table=items.lance --to=items-parquet")
              .flags(Options.FORMAT, Options.COLUMNS, Options.FILTER)
              .with(AT_VERSION, RUN)
              .required()
              .flags(Options.EXPORT_FOLDER),
          new Command("index", "Build an index, refresh all indexes, or drop one.")
              .example(
                  "lance-beam index --table=items.lance --column=vec --type=ivf_pq --metric=cosine")
              .flags(Options.INDEXED_COLUMN, Options.INDEX_TYPE, Options.INDEX_NAME, Options.METRIC)
              .flags(Options.PARTITIONS, Options.SUB_VECTORS)
              .flags(Options.TOKENIZER, Options.LANGUAGE, Options.POSITIONS)
              .flag("--refresh", "Rebuild what is stale or not covered, in all indexes.")
              .flag("--drop=NAME", "Remove this index.")
              .with(COMMIT),
          new Command(
                  "compact",
                  "Join small fragments, and gather column files and deleted rows.",
                  "Indexes are kept; rows get new addresses.")
              .example("lance-beam compact --table=items.lance")
              .flags(Options.TARGET_ROWS)
              .with(CHANGE),
          new Command(
                  "cleanup",
                  "Remove old versions, and the files that no version needs.",
                  "Tagged versions, and what branches use, stay.")
              .example("lance-beam cleanup --table=items.lance --olderThan=7d --dryRun")
              .flag(
                  "--deleteUnverified",
                  "Remove files that no version names at that age too, and not only after 7 days. A job that is still running has such files.")
              .with(RUN)
              .required()
              .flag(
                  "--olderThan=AGE",
                  "Remove the versions that were replaced longer ago than this, such as 7d, 12h, 30m or 0s. Choose more than your longest job takes."),
          new Command(
                  "purge",
                  "Erase deleted rows, dropped columns and replaced values from every file.",
                  "All history is lost: no earlier version can be read or restored afterwards.")
              .example("lance-beam purge --table=customers.lance --dryRun")
              .with(RUN),
          new Command("tag", "List, make or delete tags. A cleanup keeps a tagged version.")
              .example("lance-beam tag --table=items.lance --name=before-backfill")
              .with(NAMING),
          new Command(
                  "branch", "List, make or delete branches. Other commands use one with --branch.")
              .example("lance-beam branch --table=items.lance --name=trial")
              .with(NAMING),
          new Command("restore", "Make the table as it was at an earlier version, in a new one.")
              .example("lance-beam restore --table=items.lance --version=3")
              .with(CHANGE)
              .required()
              .flags(Options.RESTORED_VERSION),
          new Command("undo", "Take back what one version did, and keep later writes.")
              .example("lance-beam undo --table=items.lance --version=3")
              .flags(Options.UNDO_KEY)
              .with(CHANGE)
              .required()
              .flags(Options.UNDONE_VERSION),
          new Command("promote", "Bring columns from a branch to the table, in one commit.")
              .example(
                  "lance-beam promote --table=items.lance --from=trial --columns=vec --key=sku")
              .flag(
                  Options.ROW_KEY,
                  "The columns on which rows match. Default: all others but blobs.")
              .with(CHANGE)
              .required()
              .flags(Options.FROM_BRANCH, Options.PROMOTED_COLUMNS),
          new Command(
                  "expansion-service",
                  "Serve the transforms to Beam YAML and Python pipelines.",
                  "It listens on 127.0.0.1 until it is stopped.")
              .example("lance-beam expansion-service --port=8097")
              .flag("--port=N", "The port; 0 picks a free one. Default: 8097."),
          new Command(
                  "completion", "Print a script that completes commands and flags in bash and zsh.")
              .example("source <(lance-beam completion)"));

  private Commands() {}

  static Optional<Command> named(String name) {
    return ALL.stream().filter(command -> command.name().equals(name)).findFirst();
  }

  /** All commands for picocli, which makes the first page of help and the completion of them. */
  static CommandLine root() {
    CommandSpec root = CommandSpec.create().name("lance-beam");
    root.usageMessage()
        .customSynopsis("lance-beam COMMAND [FLAGS]")
        .description("%nImports, merges, computes, indexes, compacts and exports Lance tables.")
        .commandListHeading("%nCommands:%n")
        .exitCodeListHeading("%nExit status:%n")
        .exitCodeList(
            UsageMessageSpec.keyValuesMap(
                "0:done",
                "1:any other failure",
                "2:bad input or usage",
                "3:conflict with another writer"))
        .footer(
            "%nTo start:",
            "  lance-beam import --table=items.lance --source=items.csv",
            "  lance-beam add-columns --table=items.lance --source=tags.csv --key=id --columns=tag",
            "  lance-beam show --table=items.lance",
            "%nA table is a folder, or an s3://, gs:// or az:// location with --storageOptions.",
            "Run lance-beam COMMAND --help for a command's flags and an example.");
    ALL.forEach(command -> root.addSubcommand(command.name(), command.toSpec()));
    return new CommandLine(root);
  }
}
