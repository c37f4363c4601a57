package io.lancebeam.examples;

import io.lancebeam.display.Display;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** The body of an example, and what all examples share. */
@FunctionalInterface
public interface Example {
  /** Makes its tables in the folder, prints what happens, and returns each job's report. */
  List<WriteReport> run(PipelineOptions options, Folder folder, PrintStream out);

  /**
   * Where an example works.
   *
   * @param path for its other files
   * @param tables names its tables, which may be in a store or a catalog
   */
  record Folder(String path, Function<String, LanceTable> tables) {
    /** With its tables in it. */
    public static Folder at(String path) {
      return new Folder(path, name -> LanceTable.at(path + "/" + name + ".lance"));
    }

    public LanceTable table(String name) {
      return tables.apply(name);
    }
  }

  /** Runs an example on a command line of a folder and Beam's flags. */
  static void launch(String[] args, Example example) {
    if (args.length == 0) {
      throw new IllegalArgumentException("Give a new folder, and then any Beam flags.");
    }
    example.run(
        PipelineOptionsFactory.fromArgs(Arrays.copyOfRange(args, 1, args.length)).create(),
        Folder.at(args[0]),
        System.out);
  }

  /** Rows from their values, row after row. */
  static Create.Values<Row> rows(Schema schema, @Nullable Object... values) {
    int width = schema.getFieldCount();
    List<Row> rows =
        IntStream.range(0, values.length / width)
            .mapToObj(
                i ->
                    Row.withSchema(schema)
                        .addValues(Arrays.copyOfRange(values, i * width, (i + 1) * width))
                        .build())
            .toList();
    return Create.of(rows).withRowSchema(schema);
  }

  /** Prints a table under a title. */
  static void show(PrintStream out, String title, LanceTable table) {
    out.println(title + "\n" + Display.table(LanceIO.read(table), 50) + "\n");
  }

  /** Runs a job, and prints its report. */
  static WriteReport finish(PrintStream out, WriteResult job) {
    WriteReport report = job.runAndWait();
    out.println(Display.report(report) + "\n");
    return report;
  }
}
