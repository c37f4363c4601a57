package io.lancebeam.command;

import static io.lancebeam.command.Invocation.with;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.lancebeam.display.Display;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.TableVersion;
import io.lancebeam.io.WriteReport;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.Row;

/** The commands that only read. They start no runner. */
final class Views {
  private static final long DEFAULT_LIMIT = 20;

  private Views() {}

  private static LanceTable snapshot(Invocation call) {
    LanceTable table = with(call.table(), call.options().getVersion(), LanceTable::atVersion);
    return with(table, call.options().getTag(), LanceTable::atTag);
  }

  static void show(Invocation call) {
    CommandOptions options = call.options();
    LanceIO.Read read = LanceIO.read(snapshot(call));
    read =
        with(
            read, options.getColumns(), (t, names) -> t.withColumns(Flags.names(names, "columns")));
    read =
        with(
            read,
            options.getBlobBytes(),
            (t, names) -> t.withBlobBytes(Flags.names(names, "blobBytes")));
    read = with(read, options.getFilter(), LanceIO.Read::withFilter);
    long limit =
        Objects.requireNonNullElse(
            options.getLimit(), options.getJson() ? Long.MAX_VALUE : DEFAULT_LIMIT);
    if (limit < 0) {
      throw new UsageException("--limit must be 0 or more.");
    }
    if (!options.getJson()) {
      call.out().println(Display.table(read, limit));
      return;
    }
    try (Stream<Row> rows = read.stream()) {
      Iterator<Row> each = rows.iterator();
      // Looking for a closed pipe flushes, so it is done only now and then.
      for (long i = 0;
          i < limit && each.hasNext() && (i % 4096 != 0 || !call.out().checkError());
          i++) {
        call.out().println(Display.json(each.next()));
      }
    }
  }

  static void history(Invocation call) {
    List<List<String>> lines =
        new ArrayList<>(List.of(List.of("version", "time", "operation", "job", "operation id")));
    for (TableVersion version : snapshot(call).history()) {
      Optional<WriteReport> report = version.getReport();
      if (call.options().getJson()) {
        ObjectNode json = JsonNodeFactory.instance.objectNode();
        json.put("version", version.getVersion())
            .put("timestamp", version.getTimestamp().toString())
            .put("operation", version.getOperation());
        report.ifPresent(
            found ->
                json.put("operationId", found.getOperationId())
                    .putRawValue("report", new RawValue(found.toJson())));
        call.out().println(json);
      }
      lines.add(
          List.of(
              Long.toString(version.getVersion()),
              version.getTimestamp().truncatedTo(ChronoUnit.SECONDS).toString(),
              version.getOperation(),
              report.map(WriteReport::getOperation).orElse(""),
              report.map(WriteReport::getOperationId).orElse("")));
    }
    if (!call.options().getJson()) {
      call.out().println(Display.grid(lines));
    }
  }
}
