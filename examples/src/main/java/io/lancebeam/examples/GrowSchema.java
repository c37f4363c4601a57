package io.lancebeam.examples;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import java.io.PrintStream;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.logicaltypes.SqlTypes;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;

/** Adds columns without touching data, appends full rows, and backfills some of the old ones. */
public final class GrowSchema {
  private static final Schema CONTACT =
      Schema.builder()
          .addInt32Field("id")
          .addStringField("first_name")
          .addStringField("last_name")
          .addStringField("email")
          .build();
  private static final Schema FULL =
      Schema.builder()
          .addFields(CONTACT.getFields())
          .addStringField("phone")
          .addStringField("city")
          .addLogicalTypeField("signup_date", SqlTypes.DATE)
          .build();
  private static final Schema PHONE =
      Schema.builder().addInt32Field("id").addStringField("phone").build();

  private GrowSchema() {}

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, GrowSchema::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable contacts = folder.table("contacts");
    Pipeline.create(options)
        .apply(contacts(CONTACT, 1, 30))
        .apply(LanceIO.write(contacts))
        .runAndWait();

    LanceEvolve.Alter grow =
        LanceEvolve.alter(contacts)
            .addColumn("phone", ColumnType.STRING)
            .addColumn("city", ColumnType.STRING)
            .addColumn("signup_date", ColumnType.DATE);
    WriteReport grown = Example.finish(out, Pipeline.create(options).apply(grow));
    WriteReport appended =
        Example.finish(
            out,
            Pipeline.create(options)
                .apply(contacts(FULL, 31, 40))
                .apply(LanceIO.write(contacts).withMode(LanceIO.WriteMode.APPEND)));
    WriteReport backfilled =
        Example.finish(
            out,
            Pipeline.create(options)
                .apply(contacts(PHONE, 1, 10))
                .apply(LanceEvolve.updateColumns(contacts, "phone").matchingOn("id")));
    Example.show(out, "Contacts:", contacts);
    return List.of(grown, appended, backfilled);
  }

  private static Create.Values<Row> contacts(Schema schema, int firstId, int lastId) {
    return Example.rows(
        schema,
        IntStream.rangeClosed(firstId, lastId)
            .boxed()
            .flatMap(id -> schema.getFieldNames().stream().map(field -> value(field, id)))
            .toArray());
  }

  private static Object value(String field, int id) {
    return field.equals("id")
        ? id
        : field.equals("signup_date") ? LocalDate.of(2026, 1, 1).plusDays(id) : field + "-" + id;
  }
}
