package io.lancebeam.examples;

import io.lancebeam.evolve.JoinByBizKey;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.io.PrintStream;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** Adds a column to one table from another by a business key, and updates it when that changes. */
public final class TagFromAnotherTable {
  private static final Schema ITEM =
      Schema.builder().addStringField("biz_key").addStringField("name").build();
  private static final Schema TAG =
      Schema.builder().addStringField("biz_key").addNullableStringField("tag_0").build();

  private TagFromAnotherTable() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, TagFromAnotherTable::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable a = folder.table("a");
    LanceTable b = folder.table("b");
    Pipeline setUp = Pipeline.create(options);
    setUp
        .apply(
            "Tags", Example.rows(TAG, "k1", "fruit", "k2", "vegetable", "k3", "fruit", "k9", "nut"))
        .apply("WriteB", LanceIO.write(b));
    setUp
        .apply(
            "Items",
            Example.rows(ITEM, "k1", "apple", "k2", "tomato", "k3", "cherry", "k4", "rice"))
        .apply("WriteA", LanceIO.write(a))
        .runAndWait();
    Example.show(out, "Table a, before:", a);
    Example.show(out, "Table b:", b);

    // The composed form: read keys and addresses, join, write.
    Pipeline p = Pipeline.create(options);
    PCollection<Row> tags = p.apply("ReadB", LanceIO.read(b));
    WriteResult add =
        p.apply("ReadA", LanceIO.readWithRowAddress(a).withColumns("biz_key"))
            .apply(JoinByBizKey.on("biz_key").with(tags).select("tag_0"))
            .apply(LanceEvolve.addColumns(a, "tag_0"));
    WriteReport added = Example.finish(out, add);
    Example.show(out, "Table a, after the add:", a);

    Pipeline.create(options)
        .apply(Example.rows(TAG, "k2", "fruit", "k4", "grain", "k9", "nut"))
        .apply(LanceIO.write(b).withMode(LanceIO.WriteMode.OVERWRITE))
        .runAndWait();
    Example.show(out, "Table b, later:", b);

    // The fastest form: the transform reads its source by itself.
    WriteResult update =
        Pipeline.create(options)
            .apply(
                LanceEvolve.updateColumns(a, "tag_0")
                    .matchingOn("biz_key")
                    .from(DataSource.lance(b)));
    WriteReport updated = Example.finish(out, update);
    Example.show(out, "Table a, after the update:", a);
    return List.of(added, updated);
  }
}
