package io.lancebeam.command;

import io.lancebeam.display.Display;
import java.io.PrintStream;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Prints rows as a table, or as JSON Lines. */
record RowPrinter(boolean json, long maxRows) {
  static RowPrinter of(boolean json, @Nullable Long limit, long defaultLimit) {
    long maxRows = Objects.requireNonNullElse(limit, json ? Long.MAX_VALUE : defaultLimit);
    if (maxRows < 0) {
      throw new UsageException("--limit must be 0 or more.");
    }
    return new RowPrinter(json, maxRows);
  }

  void print(Supplier<Schema> schema, Supplier<Stream<Row>> source, PrintStream out) {
    if (!json) {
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
