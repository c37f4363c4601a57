package io.lancebeam.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lancebeam.display.Display;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.io.PrintStream;
import java.util.List;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/** Adds a blob column, reads it with and without its bytes, and copies it to another table. */
public final class BlobColumn {
  private static final Schema USER =
      Schema.builder().addInt32Field("id").addStringField("name").build();
  private static final Schema CONTENT =
      Schema.builder().addInt64Field("_rowaddr").addByteArrayField("content").build();

  private BlobColumn() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, BlobColumn::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable users = folder.table("users");
    Pipeline.create(options)
        .apply(Example.rows(USER, 1, "alpha", 2, "bravo"))
        .apply(LanceIO.write(users).withFormatVersion("2.2"))
        .runAndWait();
    Pipeline.create(options)
        .apply(LanceEvolve.alter(users).setProperty("content.lance.encoding", "blob"))
        .runAndWait();

    WriteResult add =
        Pipeline.create(options)
            .apply(LanceIO.readWithRowAddress(users).withColumns("name"))
            .apply(
                MapElements.into(TypeDescriptors.rows())
                    .via(
                        user ->
                            Row.withSchema(CONTENT)
                                .addValues(
                                    user.getInt64("_rowaddr"),
                                    requireNonNull(user.getString("name")).getBytes(UTF_8))
                                .build()))
            .setRowSchema(CONTENT)
            .apply(LanceEvolve.addColumns(users, "content"));
    WriteReport added = Example.finish(out, add);
    Example.show(out, "Descriptors, with no byte loaded:", users);

    LanceTable copy = folder.table("copy");
    WriteReport copied =
        Example.finish(
            out,
            Pipeline.create(options)
                .apply(LanceIO.read(users).withBlobBytes("content"))
                .apply(LanceIO.write(copy).withFormatVersion("2.2")));
    out.println(
        "The copy's bytes:\n" + Display.table(LanceIO.read(copy).withBlobBytes("content"), 10));
    return List.of(added, copied);
  }
}
