package io.lancebeam.command;

import io.lancebeam.display.Display;
import io.lancebeam.evolve.JoinByBizKey;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteResult;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** Makes two small tables, and adds and updates a column of one from the other. */
record DemoCommand(PipelineOptions options, PrintStream out) {
  private static final Schema ITEM =
      Schema.builder().addStringField("biz_key").addStringField("name").build();
  private static final Schema TAG =
      Schema.builder().addStringField("biz_key").addNullableStringField("tag_0").build();

  static void run(Invocation call) throws IOException {
    String folder = call.find("--dir", String.class).orElse(null);
    new DemoCommand(BeamFlags.options(call.beamFlags(), "DirectRunner"), call.out())
        .runIn(folder != null ? folder : Files.createTempDirectory("lance-beam-demo").toString());
  }

  private void runIn(String folder) {
    LanceTable a = LanceTable.at(folder + "/a.lance");
    LanceTable b = LanceTable.at(folder + "/b.lance");
    Pipeline setUp = Pipeline.create(options);
    setUp
        .apply("Tags", rows(TAG, "k1 fruit", "k2 vegetable", "k3 fruit", "k9 nut"))
        .apply("WriteB", LanceIO.write(b));
    setUp
        .apply("Items", rows(ITEM, "k1 apple", "k2 tomato", "k3 cherry", "k4 rice"))
        .apply("WriteA", LanceIO.write(a))
        .runAndWait();
    show("Table a, before:", a);
    show("Table b:", b);

    Pipeline add = Pipeline.create(options);
    PCollection<Row> tags = add.apply("ReadB", LanceIO.read(b));
    finish(
        add.apply("ReadA", LanceIO.readWithRowAddress(a).withColumns("biz_key"))
            .apply(JoinByBizKey.on("biz_key").with(tags).select("tag_0"))
            .apply(LanceEvolve.addColumns(a, "tag_0")));
    show("Table a, after the add:", a);

    Pipeline.create(options)
        .apply(rows(TAG, "k2 fruit", "k4 grain", "k9 nut"))
        .apply(LanceIO.write(b).withMode(LanceIO.WriteMode.OVERWRITE))
        .runAndWait();
    show("Table b, later:", b);
    finish(
        Pipeline.create(options)
            .apply(
                LanceEvolve.updateColumns(a, "tag_0")
                    .matchingOn("biz_key")
                    .from(DataSource.lance(b))));
    show("Table a, after the update:", a);
  }

  private void finish(WriteResult job) {
    out.println(Display.report(job.runAndWait()) + "\n");
  }

  private void show(String title, LanceTable table) {
    out.println(title + "\n" + Display.table(LanceIO.read(table), Long.MAX_VALUE) + "\n");
  }

  private static Create.Values<Row> rows(Schema schema, String... lines) {
    return Create.of(
            Stream.of(lines)
                .map(line -> Row.withSchema(schema).addValues((Object[]) line.split(" ")).build())
                .toList())
        .withRowSchema(schema);
  }
}
