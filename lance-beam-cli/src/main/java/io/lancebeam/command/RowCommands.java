package io.lancebeam.command;

import io.lancebeam.display.Display;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.ReadChanges;
import io.lancebeam.io.internal.provider.LocalRun;
import java.io.PrintStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;

/** The commands that print rows, as a table or as JSON Lines. */
final class RowCommands {
  private static final long ROWS_SHOWN = 20;
  private static final long CHANGES_SHOWN = 1000;

  private RowCommands() {}

  static void show(Invocation call) {
    long maxRows = maxRows(call, ROWS_SHOWN);
    Map<String, Object> fields = call.fields();
    long count = call.find("--limit", Long.class).orElse(ROWS_SHOWN);
    if (call.values().get("--nearest") instanceof Map.Entry<?, ?> query) {
      fields.put("nearest_column", query.getKey());
      fields.put("nearest_vector", vector((String) query.getValue()));
      fields.put("nearest_count", count);
    }
    if (call.values().get("--search") instanceof Map.Entry<?, ?> query) {
      fields.put("search_column", query.getKey());
      fields.put("search_query", query.getValue());
      fields.put("search_count", count);
    }
    boolean allBlobs = fields.remove("blob_bytes", List.of());
    LanceIO.Read read = (LanceIO.Read) LocalRun.transformOfCommand("read", fields);
    read = allBlobs ? withAllBlobBytes(read) : read;
    print(call, read::readSchema, read::stream, maxRows);
  }

  static void diff(Invocation call) {
    long maxRows = maxRows(call, CHANGES_SHOWN);
    ReadChanges changes = (ReadChanges) LocalRun.transformOfCommand("read_changes", call.fields());
    print(call, changes::readSchema, changes::stream, maxRows);
  }

  /** The numbers may stand in brackets, as {@code show} prints them. */
  private static List<Float> vector(String text) {
    try {
      return Lists.parts(text.replaceAll("^\\s*\\[|]\\s*$", ""), ',').stream()
          .map(Float::valueOf)
          .toList();
    } catch (NumberFormatException e) {
      throw new UsageException("--nearest must have numbers with commas between, as in vec=0.5,1.");
    }
  }

  /** A read gives a blob column as a descriptor, by whose fields it is told. */
  private static LanceIO.Read withAllBlobBytes(LanceIO.Read read) {
    String[] blobs =
        read.readSchema().getFields().stream()
            .filter(
                field -> {
                  Schema struct = field.getType().getRowSchema();
                  return struct != null
                      && struct.hasField("blob_id")
                      && struct.hasField("blob_uri");
                })
            .map(Schema.Field::getName)
            .toArray(String[]::new);
    return blobs.length == 0 ? read : read.withBlobBytes(blobs);
  }

  private static long maxRows(Invocation call, long inATable) {
    long maxRows =
        call.find("--limit", Long.class).orElse(call.isOn("--json") ? Long.MAX_VALUE : inATable);
    if (maxRows < 0) {
      throw new UsageException("--limit must be 0 or more.");
    }
    return maxRows;
  }

  private static void print(
      Invocation call, Supplier<Schema> schema, Supplier<Stream<Row>> source, long maxRows) {
    PrintStream out = call.out();
    if (!call.isOn("--json")) {
      out.println(Display.table(schema.get(), source.get(), maxRows));
      return;
    }
    try (Stream<Row> rows = source.get()) {
      Iterator<Row> each = rows.iterator();
      // Looking for a closed pipe flushes, so it is done only now and then.
      for (long i = 0; i < maxRows && each.hasNext() && (i % 4096 != 0 || !out.checkError()); i++) {
        out.println(Display.json(each.next()));
      }
    }
  }
}
