package io.lancebeam.examples;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.io.PrintStream;
import java.util.List;
import java.util.Objects;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;

/**
 * Adds and updates columns with ordinary transforms between the read and the write, and no join.
 */
public final class ColumnsFromSameTable {
  private static final Schema USER =
      Schema.builder().addInt32Field("id").addStringField("name").addInt32Field("value").build();
  private static final Schema HASHED =
      Schema.builder().addInt64Field("_rowaddr").addInt32Field("name_hash").build();

  private ColumnsFromSameTable() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, ColumnsFromSameTable::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable users = folder.table("users");
    Pipeline.create(options)
        .apply(Example.rows(USER, 1, "alpha", 10, 2, "bravo", 20, 3, "charlie", 30))
        .apply(LanceIO.write(users))
        .runAndWait();

    WriteResult add =
        Pipeline.create(options)
            .apply(LanceIO.readWithRowAddress(users).withColumns("name"))
            .apply(
                MapElements.into(TypeDescriptors.rows())
                    .via(
                        user ->
                            Row.withSchema(HASHED)
                                .addValues(
                                    user.getInt64("_rowaddr"),
                                    Objects.hashCode(user.getString("name")))
                                .build()))
            .setRowSchema(HASHED)
            .apply(LanceEvolve.addColumns(users, "name_hash"));
    WriteReport added = Example.finish(out, add);

    PCollection<Row> second =
        Pipeline.create(options)
            .apply(
                LanceIO.readWithRowAddress(users)
                    .withColumns("name", "value")
                    .withFilter("id = 2"));
    WriteResult update =
        second
            .apply(
                MapElements.into(TypeDescriptors.rows())
                    .via(
                        user ->
                            Row.fromRow(user)
                                .withFieldValue("value", 200)
                                .withFieldValue("name", "updated")
                                .build()))
            .setRowSchema(second.getSchema())
            .apply(LanceEvolve.updateColumns(users, "value", "name"));
    WriteReport updated = Example.finish(out, update);
    Example.show(out, "Users:", users);
    return List.of(added, updated);
  }
}
