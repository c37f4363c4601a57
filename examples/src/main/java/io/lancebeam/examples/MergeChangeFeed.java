package io.lancebeam.examples;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.MergeRows;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import java.io.PrintStream;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Applies a feed of inserts, updates and deletes, with repeats and late events, and then applies it
 * again.
 */
public final class MergeChangeFeed {
  private static final Schema STOCK =
      Schema.builder().addStringField("sku").addInt64Field("price").addInt64Field("seq").build();
  private static final Schema CHANGE =
      Schema.builder()
          .addStringField("op")
          .addStringField("sku")
          .addNullableInt64Field("price")
          .addInt64Field("seq")
          .build();

  /** The events, in the order in which they arrive. */
  public static final List<Row> FEED =
      List.of(
          change("U", "apple", 11L, 8),
          change("U", "apple", 12L, 9), // The later event wins,
          change("U", "apple", 12L, 9), // however often it is delivered.
          change("U", "bread", 19L, 5), // Late: the table has a newer value.
          change("D", "cheese", null, 10),
          change("I", "eggs", 50L, 11),
          change("I", "figs", 60L, 12),
          change("D", "figs", null, 13)); // Gone again before it was ever stored.

  private MergeChangeFeed() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, MergeChangeFeed::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable stock = folder.table("stock");
    Pipeline.create(options)
        .apply(
            Example.rows(
                STOCK, "apple", 10L, 1L, "bread", 20L, 7L, "cheese", 30L, 3L, "dates", 40L, 4L))
        .apply(LanceIO.write(stock))
        .runAndWait();
    Example.show(out, "Stock, before:", stock);

    MergeRows merge =
        LanceEvolve.merge(stock)
            .matchingOn("sku")
            .keepingGreatest("seq")
            .whenMatchedDelete("source.op = 'D' AND source.seq > target.seq")
            .whenMatchedUpdate("source.op <> 'D' AND source.seq > target.seq", "price", "seq")
            .whenNotMatchedInsert("source.op <> 'D'");
    WriteReport first = Example.finish(out, Pipeline.create(options).apply(feed()).apply(merge));
    WriteReport again = Example.finish(out, Pipeline.create(options).apply(feed()).apply(merge));
    Example.show(out, "Stock, after:", stock);
    return List.of(first, again);
  }

  private static Create.Values<Row> feed() {
    return Create.of(FEED).withRowSchema(CHANGE);
  }

  private static Row change(String op, String sku, @Nullable Long price, long seq) {
    return Row.withSchema(CHANGE).addValues(op, sku, price, seq).build();
  }
}
