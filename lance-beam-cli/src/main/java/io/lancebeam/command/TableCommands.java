package io.lancebeam.command;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.lancebeam.display.Display;
import io.lancebeam.io.TableVersion;
import io.lancebeam.io.WriteReport;
import io.lancebeam.maintain.Cleanup;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.maintain.TableDescription;
import io.lancebeam.maintain.VersionNames;
import java.io.PrintStream;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;

/** The commands that work on a table's metadata and versions, with no job. */
final class TableCommands {
  private TableCommands() {}

  static void describe(Invocation call) {
    TableDescription found = LanceMaintain.describe(call.table());
    if (call.isOn("--json")) {
      call.println(found.toJson());
      return;
    }
    PrintStream out = call.out();
    out.printf(
        Locale.ROOT,
        "%s, version %d, format %s%s%n%,d rows and %,d deleted ones, in %,d fragments, %,d data files and %,d bytes%n",
        Display.printable(found.getTable()),
        found.getVersion(),
        found.getFormatVersion(),
        found.hasStableRowIds() ? ", with stable row ids" : "",
        found.getRows(),
        found.getDeletedRows(),
        found.getFragments(),
        found.getDataFiles(),
        found.getBytes());
    section(
        out,
        List.of("column", "type", "nullable", "bytes"),
        found.getColumns(),
        column ->
            List.of(
                column.name(),
                column.type(),
                column.nullable() ? "yes" : "no",
                number(column.bytes())));
    section(
        out,
        List.of("index", "type", "columns", "rows covered", "segments"),
        found.getIndexes(),
        index ->
            List.of(
                index.name(),
                index.type(),
                String.join(", ", index.columns()),
                number(index.rowsCovered()),
                number(index.segments())));
    Function<Map.Entry<String, String>, List<String>> pair =
        entry -> List.of(entry.getKey(), entry.getValue());
    section(out, List.of("check", "condition"), found.getChecks().entrySet(), pair);
    section(out, List.of("property", "value"), found.getProperties().entrySet(), pair);
  }

  private static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  private static <T> void section(
      PrintStream out, List<String> header, Collection<T> items, Function<T, List<String>> cells) {
    if (!items.isEmpty()) {
      out.println("\n" + grid(header, items, cells));
    }
  }

  private static <T> String grid(
      List<String> header, Collection<T> items, Function<T, List<String>> cells) {
    return Display.grid(Stream.concat(Stream.of(header), items.stream().map(cells)).toList());
  }

  static void history(Invocation call) {
    List<TableVersion> history = call.table().history();
    if (call.isOn("--json")) {
      history.forEach(entry -> call.println(toJson(entry).toString()));
      return;
    }
    List<String> header = List.of("version", "time", "change", "operation", "job", "operation id");
    call.out().println(grid(header, history, TableCommands::toCells));
  }

  private static List<String> toCells(TableVersion entry) {
    return List.of(
        Long.toString(entry.getVersion()),
        entry.getTimestamp().truncatedTo(ChronoUnit.SECONDS).toString(),
        entry.getChange(),
        entry.getOperation(),
        entry.getReport().map(WriteReport::getOperation).orElse(""),
        entry.getReport().map(WriteReport::getOperationId).orElse(""));
  }

  private static ObjectNode toJson(TableVersion entry) {
    ObjectNode line = JsonNodeFactory.instance.objectNode();
    line.put("version", entry.getVersion())
        .put("timestamp", entry.getTimestamp().toString())
        .put("operation", entry.getOperation())
        .put("change", entry.getChange());
    Optional<WriteReport> report = entry.getReport();
    if (report.isPresent()) {
      line.put("operationId", report.get().getOperationId())
          .putRawValue("report", new RawValue(report.get().toJson()));
    }
    return line;
  }

  /** Lists, makes or deletes tags or branches. */
  static void names(Invocation call) {
    String noun = call.command().name();
    Optional<String> name = call.find("--name", String.class);
    Optional<String> delete = call.find("--delete", String.class);
    if (name.isPresent() ? delete.isPresent() : call.has("--version") || call.has("--tag")) {
      throw new UsageException(
          noun
              + " takes --name, perhaps with --version or --tag; or --delete; or neither, to list.");
    }
    boolean dryRun = call.isOn("--dryRun");
    VersionNames names =
        noun.equals("tag")
            ? LanceMaintain.tags(call.table())
            : LanceMaintain.branches(call.table());
    names = dryRun ? names.withDryRun() : names;
    if (name.isEmpty() && delete.isEmpty()) {
      list(call, names.list());
      return;
    }
    VersionNames.Entry entry =
        name.isPresent() ? names.create(name.get()) : names.delete(delete.orElseThrow());
    String action = name.isPresent() ? "create" : "delete";
    String done = dryRun ? "dry run, nothing changed; would " + action : action + "d";
    call.println(
        call.isOn("--json")
            ? toJson(entry).put("operation", action + "-" + noun).put("dryRun", dryRun).toString()
            : "%s the %s %s, at version %d of %s"
                .formatted(done, noun, entry.name(), entry.version(), entry.branch()));
  }

  private static void list(Invocation call, List<VersionNames.Entry> entries) {
    if (call.isOn("--json")) {
      entries.forEach(entry -> call.println(toJson(entry).toString()));
      return;
    }
    String grid =
        grid(
            List.of(call.command().name(), "version", "of branch"),
            entries,
            entry -> List.of(entry.name(), Long.toString(entry.version()), entry.branch()));
    call.out().println(grid);
  }

  private static ObjectNode toJson(VersionNames.Entry entry) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("name", entry.name())
        .put("version", entry.version())
        .put("branch", entry.branch());
  }

  static void cleanup(Invocation call) {
    boolean dryRun = call.isOn("--dryRun");
    long seconds = call.find("--olderThan", Double.class).orElseThrow().longValue();
    AtomicLong deleted = new AtomicLong();
    Cleanup cleanup =
        LanceMaintain.cleanup(call.table(), Duration.ofSeconds(seconds)).withProgress(deleted::set);
    cleanup = call.isOn("--deleteUnverified") ? cleanup.deletingUnverified() : cleanup;
    Cleanup.Report report =
        Progress.during(
            call,
            elapsed -> number(deleted.get()) + " files removed",
            dryRun ? cleanup::dryRun : cleanup::run);
    List<Long> versions = report.versions();
    call.println(
        call.isOn("--json")
            ? JsonNodeFactory.instance
                .objectNode()
                .put("operation", "cleanup")
                .put("dryRun", dryRun)
                .put("versionsRemoved", versions.size())
                .putPOJO("versions", versions)
                .put("filesRemoved", report.files())
                .put("bytesRemoved", report.bytes())
                .toString()
            : String.format(
                Locale.ROOT,
                "cleanup: %s %,d versions%s, with %,d files and %,d bytes",
                dryRun ? "dry run, nothing removed; would remove" : "removed",
                versions.size(),
                versions.isEmpty() ? "" : " (" + ranges(versions) + ")",
                report.files(),
                report.bytes()));
  }

  private static String ranges(List<Long> numbers) {
    StringJoiner ranges = new StringJoiner(", ");
    for (int first = 0, next = 1; next <= numbers.size(); next++) {
      if (next == numbers.size() || numbers.get(next) != numbers.get(next - 1) + 1) {
        ranges.add(numbers.get(first) + (next - first > 1 ? " to " + numbers.get(next - 1) : ""));
        first = next;
      }
    }
    return ranges.toString();
  }
}
