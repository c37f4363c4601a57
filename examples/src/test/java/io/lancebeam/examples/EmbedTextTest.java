package io.lancebeam.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.io.WriteReport;
import io.lancebeam.testing.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Dataset;

class EmbedTextTest {
  @Test
  void findsTheNoteOfTheSameMeaning(@TempDir Path folder) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    List<WriteReport> reports =
        EmbedText.run(
            PipelineOptionsFactory.create(),
            Example.Folder.at(folder.toString()),
            new PrintStream(out, true, UTF_8));
    assertThat(reports.get(reports.size() - 1).getRowsMatched()).hasValue(1);
    assertThat(out.toString(UTF_8))
        .contains(
            "Nearest to \"my dog is ill\": The vet treated a sick puppy.",
            "Nearest to \"winter weather\": The train is late: snow blocks the line.");
    assertThat(TestTable.in(folder, "notes").<List<String>>get(Dataset::listIndexes))
        .containsOnly("embedding_idx");
  }
}
