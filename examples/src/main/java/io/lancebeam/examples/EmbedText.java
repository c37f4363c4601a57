package io.lancebeam.examples;

import static java.util.Objects.requireNonNull;

import dev.langchain4j.model.embedding.AllMiniLmL6V2QuantizedEmbeddingModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.RowFunction;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.maintain.IndexType;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.maintain.Metric;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Embeds a text column with a small model in process, indexes and searches the vectors, and keeps
 * them current when a text changes.
 */
public final class EmbedText {
  private static final Schema NOTE = Schema.builder().addStringField("text").build();

  private EmbedText() {}

  /** The all-MiniLM-L6-v2 sentence model, which each worker thread loads once. */
  private static final class Embed implements RowFunction {
    private static final long serialVersionUID = 1L;
    private transient @Nullable EmbeddingModel model;

    @Override
    public Map<String, ColumnType> outputs() {
      return Map.of("embedding", ColumnType.vector(384));
    }

    @Override
    public void setUp() {
      model = new AllMiniLmL6V2QuantizedEmbeddingModel();
    }

    @Override
    public float[] apply(Row input) {
      return requireNonNull(model).embed(input.getString("text")).content().vector();
    }
  }

  /** See {@link Example#launch}. */
  public static void main(String[] args) {
    Example.launch(args, EmbedText::run);
  }

  /** See {@link Example#run}. */
  public static List<WriteReport> run(
      PipelineOptions options, Example.Folder folder, PrintStream out) {
    LanceTable notes = folder.table("notes");
    Pipeline.create(options)
        .apply(
            Example.rows(
                NOTE,
                "The vet treated a sick puppy.",
                "Interest rates rose again.",
                "Knead the dough for ten minutes.",
                "The train leaves at noon.",
                "She scored in extra time."))
        .apply(LanceIO.write(notes))
        .runAndWait();

    LanceEvolve.ComputeColumns embed =
        LanceEvolve.computeColumns(notes, new Embed())
            .withInputs("text")
            .onlyWhereStale("minilm-l6-v2");
    List<WriteReport> reports = new ArrayList<>();
    reports.add(Example.finish(out, Pipeline.create(options).apply(embed)));
    reports.add(
        Example.finish(
            out,
            Pipeline.create(options)
                .apply(
                    LanceMaintain.createIndex(notes, "embedding", IndexType.IVF_FLAT)
                        .withMetric(Metric.COSINE))));
    search(notes, "my dog is ill", out);

    // The same job then embeds just the changed text, and refreshes the index.
    reports.add(
        Example.finish(
            out,
            Pipeline.create(options)
                .apply(
                    LanceEvolve.computeColumn(
                            notes, "text", "'The train is late: snow blocks the line.'")
                        .withFilter("text LIKE 'The train%'"))));
    reports.add(Example.finish(out, Pipeline.create(options).apply(embed.withIndexRefresh(true))));
    search(notes, "winter weather", out);
    return reports;
  }

  private static void search(LanceTable notes, String question, PrintStream out) {
    float[] vector = new AllMiniLmL6V2QuantizedEmbeddingModel().embed(question).content().vector();
    try (Stream<Row> found =
        LanceIO.read(notes).withColumns("text").withNearest("embedding", vector, 1).stream()) {
      found.forEach(
          row -> out.println("Nearest to \"" + question + "\": " + row.getString("text")));
    }
  }
}
