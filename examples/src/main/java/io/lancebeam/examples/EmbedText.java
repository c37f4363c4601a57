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
import io.lancebeam.io.WriteResult;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.index.DistanceType;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.vector.VectorIndexParams;
import org.lance.ipc.LanceScanner;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Embeds a text column with a small model in process, then indexes and searches the vectors. */
public final class EmbedText {
  private static final Schema NOTE = Schema.builder().addStringField("text").build();
  private static final String QUESTION = "my dog is ill";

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
  public static List<WriteReport> run(PipelineOptions options, String folder, PrintStream out) {
    String location = folder + "/notes.lance";
    LanceTable notes = LanceTable.at(location);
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

    WriteResult embed =
        Pipeline.create(options)
            .apply(
                LanceEvolve.computeColumns(notes, new Embed())
                    .withInputs("text")
                    .withCheckpoints(folder + "/checkpoints", "minilm-l6-v2"));
    WriteReport report = Example.finish(out, embed);
    out.println("Nearest to \"" + QUESTION + "\": " + indexAndSearch(location));
    return List.of(report);
  }

  /** Indexing and searching are Lance's own work. */
  private static String indexAndSearch(String location) {
    float[] question =
        new AllMiniLmL6V2QuantizedEmbeddingModel().embed(QUESTION).content().vector();
    IndexParams flat =
        IndexParams.builder()
            .setVectorIndexParams(VectorIndexParams.ivfFlat(1, DistanceType.L2))
            .build();
    Query nearest =
        new Query.Builder()
            .setColumn("embedding")
            .setKey(question)
            .setK(1)
            .setUseIndex(true)
            .build();
    try (BufferAllocator allocator = new RootAllocator();
        Dataset table = Dataset.open().allocator(allocator).uri(location).build()) {
      table.createIndex(IndexOptions.builder(List.of("embedding"), IndexType.VECTOR, flat).build());
      try (LanceScanner search = table.newScan(new ScanOptions.Builder().nearest(nearest).build());
          ArrowReader found = search.scanBatches()) {
        found.loadNextBatch();
        return String.valueOf(found.getVectorSchemaRoot().getVector("text").getObject(0));
      }
    } catch (Exception e) {
      throw new IllegalStateException("Cannot index and search " + location, e);
    }
  }
}
