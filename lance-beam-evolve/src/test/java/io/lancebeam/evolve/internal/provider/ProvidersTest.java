package io.lancebeam.evolve.internal.provider;

import static io.lancebeam.testing.TestTable.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.internal.provider.LocalRun;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.schemas.transforms.SchemaTransform;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionRowTuple;
import org.apache.beam.sdk.values.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProvidersTest {
  @TempDir Path folder;

  private static SchemaTransform configure(String name, Map<String, Object> values) {
    SchemaTransformProvider provider =
        ServiceLoader.load(SchemaTransformProvider.class).stream()
            .map(ServiceLoader.Provider::get)
            .filter(
                found ->
                    found.identifier().equals("beam:schematransform:io.lancebeam:" + name + ":v1"))
            .findFirst()
            .orElseThrow();
    return provider.from(
        Row.withSchema(provider.configurationSchema()).withFieldValues(values).build());
  }

  private static void run(String name, Map<String, Object> values) {
    Pipeline p = Pipelines.create();
    PCollectionRowTuple.empty(p).apply(configure(name, values));
    p.run().waitUntilFinish();
  }

  private String csv(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "source", ".csv"), text).toString();
  }

  @Test
  void everyWriterTakesASourceAndItsSettings() throws IOException {
    TestTable table = TestTable.in(folder, "t");
    String uri = table.uri();
    List<String> key = List.of("k");
    run(
        "write",
        Map.of(
            "table",
            uri,
            "source",
            csv("k,n\n1,NA\n2,5\n"),
            "source_options",
            Map.of("nullText", "NA"),
            "column_types",
            Map.of("n", "int8"),
            "max_rows_per_file",
            1L));
    run(
        "add_columns",
        Map.of(
            "table",
            uri,
            "source",
            csv("id,tag,at\n1,07,2\n1,08,1\n"),
            "key",
            key,
            "source_key",
            List.of("id"),
            "columns",
            List.of("tag"),
            "keep_greatest",
            List.of("at"),
            "source_types",
            Map.of("tag", "string"),
            "strategy",
            "bucketed"));
    run(
        "update_columns",
        Map.of(
            "table",
            uri,
            "source",
            csv("k,n\n1,8\n2,9\n"),
            "key",
            key,
            "columns",
            List.of("n"),
            "only_null",
            true,
            "dry_run",
            false));
    run("upsert", Map.of("table", uri, "source", csv("k,tag\n3,c\n"), "key", key));
    run("write", Map.of("table", uri, "source", csv("k\n4\n"), "mode", "append", "dry_run", true));

    assertThat(table.read())
        .containsExactly(row(1L, (byte) 8, "07"), row(2L, (byte) 5, null), row(3L, null, "c"));
    assertThat(table.<Integer>get(dataset -> dataset.getFragments().size())).isEqualTo(3);
  }

  @Test
  void aReadFeedsAWriteWhichGivesItsReportAsARow() {
    TestTable table =
        TestTable.in(folder, "t")
            .create("k: int32, v: string", List.of(row(1, "a"), row(2, "b")))
            .delete("k = 2");
    Pipeline p = Pipelines.create();
    PCollection<Row> read =
        PCollectionRowTuple.empty(p)
            .apply(
                "Read",
                configure(
                    "read",
                    Map.of(
                        "table",
                        "t",
                        "namespace",
                        "dir",
                        "namespace_options",
                        Map.of("root", folder.toString()),
                        "version",
                        1L,
                        "columns",
                        List.of("v"),
                        "filter",
                        "k > 1")))
            .get("output");
    TestTable copy = TestTable.in(folder, "copy");
    PCollection<Row> report =
        PCollectionRowTuple.of("input", read)
            .apply("Write", configure("write", Map.of("table", copy.uri(), "operation_id", "once")))
            .get("output");
    PAssert.thatSingleton(report)
        .satisfies(
            row -> {
              assertThat(
                      Stream.of(
                              "operationId",
                              "committed",
                              "versionAfter",
                              "rowsInserted",
                              "rowsMatched")
                          .map(row::<Object>getValue))
                  .containsExactly("once", true, 1L, 1L, null);
              return null;
            });
    p.run().waitUntilFinish();
    assertThat(copy.read()).containsExactly(row("b"));
    assertThat(table.version()).isEqualTo(2);
  }

  /** The reply to a request of Python's, with single quotes in the place of double ones. */
  private static String runLocally(String request) throws IOException {
    ByteArrayOutputStream reply = new ByteArrayOutputStream();
    LocalRun.run(
        new ObjectMapper().readTree(request.replace('\'', '"')), new DataOutputStream(reply));
    return reply.toString(UTF_8);
  }

  @Test
  void pythonRunsAMergeWithNoPipeline() throws IOException {
    TestTable table =
        TestTable.in(folder, "t").create("k: int64, n: int64", List.of(row(1, 1), row(2, 2)));
    String merge =
        "{'name': 'merge', 'fields': {'table': '%s', 'source': '%s', 'key': 'k', 'clauses': [%s]}}";
    String source = csv("k,n\n1,0\n2,5\n");
    String clauses =
        "{'action': 'delete', 'condition': 'source.n = 0'}, {'action': 'update', 'set': {'n': 'source.n + target.n'}}";

    assertThat(runLocally(merge.formatted(table.uri(), source, "{'action': 'drop'}")))
        .contains("INVALID_INPUT", "must be one of");
    assertThat(runLocally(merge.formatted(table.uri(), source, "{'acton': 'delete'}")))
        .contains("TYPE", "There is no argument 'acton'");
    assertThat(runLocally(merge.formatted(table.uri(), source, clauses)))
        .contains("\"versionAfter\":2");
    assertThat(table.read()).containsExactly(row(2L, 7L));
  }

  @Test
  void aBadSettingIsRefusedBeforeThePipelineIsBuilt() {
    Map.of(
            Map.entry("mode", "merge"),
                "mode must be one of [create, append, overwrite, create_or_append]",
            Map.entry("source_options", Map.of("delimiter", "tab")),
                "source_options needs a source",
            Map.entry("namespace_options", Map.of("root", "x")), "needs a namespace",
            Map.entry("column_types", Map.of("v", "vektor")), "vektor")
        .forEach(
            (setting, message) ->
                assertThatThrownBy(
                        () ->
                            configure(
                                "write",
                                Map.of("table", "t", setting.getKey(), setting.getValue())))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining(message));
  }
}
