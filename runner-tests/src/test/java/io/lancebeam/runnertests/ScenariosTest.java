package io.lancebeam.runnertests;

import static io.lancebeam.testing.Pipelines.assertRefused;
import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.evolve.JoinByBizKey;
import io.lancebeam.evolve.JoinStrategy;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.Rewrite;
import io.lancebeam.evolve.RowFunction;
import io.lancebeam.examples.BlobColumn;
import io.lancebeam.examples.ColumnsFromSameTable;
import io.lancebeam.examples.Example;
import io.lancebeam.examples.GrowSchema;
import io.lancebeam.examples.MergeChangeFeed;
import io.lancebeam.examples.TagFromAnotherTable;
import io.lancebeam.examples.UpsertFromParquet;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import io.lancebeam.maintain.IndexType;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.extensions.sql.SqlTransform;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.lance.Dataset;

/** The jobs that the product exists for, on each runner. */
@ParameterizedClass
@EnumSource(Runner.class)
class ScenariosTest {
  private static final String TAGS = "biz_key: string, tag_0: string";

  @Parameter Runner runner;
  @TempDir Path folder;

  private List<WriteReport> run(Example example) {
    return example.run(
        runner.options(),
        Example.Folder.at(folder.toString()),
        new PrintStream(OutputStream.nullOutputStream()));
  }

  private TestTable a() {
    return TestTable.in(folder, "a")
        .fragmentRows(2)
        .create("biz_key: string", rows(4, i -> row("k" + i)));
  }

  private TestTable b() {
    return TestTable.in(folder, "b")
        .create(TAGS, List.of(row("k3", "x"), row("k9", "y"), row("k0", "z")));
  }

  @Test
  void tagsATableFromAnother() {
    List<WriteReport> reports = run(TagFromAnotherTable::run);
    TestTable a = TestTable.in(folder, "a");
    assertThat(a.readVersion(2, "biz_key", "tag_0"))
        .containsExactlyInAnyOrder(
            row("k1", "fruit"), row("k2", "vegetable"), row("k3", "fruit"), row("k4", null));
    assertThat(a.read("biz_key", "tag_0"))
        .containsExactlyInAnyOrder(
            row("k1", "fruit"), row("k2", "fruit"), row("k3", "fruit"), row("k4", "grain"));
    assertThat(reports).extracting(WriteReport::getVersionAfter).containsExactly(2L, 3L);
    assertThat(reports)
        .extracting(WriteReport::getRowsUnmatchedInSource)
        .containsExactly(OptionalLong.empty(), OptionalLong.of(1));
    assertThat(a.version()).isEqualTo(3);
  }

  @Test
  void appliesAChangeFeedInOneVersionAndOnlyOnce() {
    List<WriteReport> reports = run(MergeChangeFeed::run);

    assertThat(TestTable.in(folder, "stock").read())
        .containsExactlyInAnyOrder(
            row("apple", 12L, 9L),
            row("bread", 20L, 7L),
            row("dates", 40L, 4L),
            row("eggs", 50L, 11L));
    assertThat(reports)
        .extracting(
            report ->
                List.of(
                    report.getVersionAfter(),
                    report.getRowsChanged().getAsLong(),
                    report.getRowsInserted(),
                    report.getRowsDeleted()))
        .containsExactly(List.of(2L, 1L, 1L, 1L), List.of(2L, 0L, 0L, 0L));
  }

  @Test
  void movesRowsDeletesTheUnmatchedAndSavesWhatFoundNoRow() {
    TestTable b = b();
    String unmatched = folder.resolve("unmatched").toString();

    Inputs.collection(
            runner.pipeline(), TAGS, List.of(row("k3", "new"), row("k0", "z"), row("k7", "lost")))
        .apply(
            LanceEvolve.merge(b.table())
                .matchingOn("biz_key")
                .whenMatchedUpdate()
                .whenNotMatchedBySourceDelete()
                .withRewrite(Rewrite.ROWS)
                .withUnmatchedSourceRowsTo(unmatched))
        .runAndWait();
    Pipelines.run(
        LanceIO.write(b.table())
            .withMode(LanceIO.WriteMode.APPEND)
            .from(DataSource.parquet(unmatched)));

    assertThat(b.read()).containsExactly(row("k0", "z"), row("k3", "new"), row("k7", "lost"));
  }

  @Test
  void earlierFilesAddressesAndVersionsStayAsTheyWere() {
    TestTable a = a();
    Map<Path, ByteBuffer> files = new HashMap<>(a.files());
    files.keySet().removeIf(path -> !path.toString().endsWith(".lance"));
    List<List<Object>> addressed = a.read("biz_key", "_rowaddr");
    LanceEvolve.WriteColumns add =
        LanceEvolve.addColumns(a.table(), "tag_0")
            .matchingOn("biz_key")
            .from(DataSource.lance(b().table()))
            .withStrategy(JoinStrategy.BUCKETED);

    WriteReport coverage = runner.pipeline().apply(add.withDryRun()).runAndWait();
    assertThat(
            List.of(
                coverage.getRowsMatched().getAsLong(),
                coverage.getRowsUnmatchedInTable().getAsLong(),
                a.version()))
        .containsExactly(2L, 2L, 1L);
    runner.pipeline().apply(add).runAndWait();
    Inputs.collection(runner.pipeline(), TAGS, List.of(row("k1", "new")))
        .apply(LanceEvolve.updateColumns(a.table(), "tag_0").matchingOn("biz_key"))
        .runAndWait();

    assertThat(a.read("tag_0")).containsExactly(row("z"), row("new"), row((Object) null), row("x"));
    assertThat(files).hasSize(2);
    assertThat(a.files()).containsAllEntriesOf(files);
    assertThat(a.read("biz_key", "_rowaddr")).isEqualTo(addressed);
    assertThat(a.readVersion(1)).isEqualTo(rows(4, i -> row("k" + i)));
  }

  @Test
  void eachMistakeHasItsOwnMessage() {
    TestTable a = a();
    TestTable b = b();
    LanceEvolve.WriteColumns add = LanceEvolve.addColumns(a.table(), "tag_0");
    assertRefused(
        a,
        () ->
            runner
                .pipeline()
                .apply(LanceIO.readWithRowAddress(a.table()))
                .apply(LanceEvolve.addColumns(a.table(), "biz_key")),
        "exists already");
    assertRefused(
        a,
        () ->
            runner
                .pipeline()
                .apply(LanceIO.readWithRowAddress(a.table()))
                .apply(LanceEvolve.updateColumns(a.table(), "tag_0")),
        "does not exist");
    assertRefused(
        a,
        () -> runner.pipeline().apply(LanceIO.readWithRowAddress(b.table())).apply(add),
        "addresses are from",
        b.uri());
    assertRefused(
        a, () -> runner.pipeline().apply(LanceIO.read(b.table())).apply(add), "no _rowaddr field");
    assertRefused(
        a,
        () -> composed(a, b, JoinByBizKey.on("biz_key").select("_rowaddr", "tag_0")),
        "cannot select '_rowaddr'");

    b.append(TAGS, List.of(row("k3", "other")));
    assertRefused(
        a,
        () -> composed(a, b, JoinByBizKey.on("biz_key")).runAndWait(),
        "duplicate key(s)",
        "'k3'");
    assertRefused(
        a,
        () ->
            runner
                .pipeline()
                .apply(add.matchingOn("biz_key").from(DataSource.lance(b.table())))
                .runAndWait(),
        "duplicate key(s)",
        "'k3'");
    b.delete("biz_key != 'k9'");
    assertRefused(
        a, () -> composed(a, b, JoinByBizKey.on("biz_key")).runAndWait(), "None of the 1 rows");
  }

  private WriteResult composed(TestTable a, TestTable b, JoinByBizKey join) {
    Pipeline p = runner.pipeline();
    return p.apply("A", LanceIO.readWithRowAddress(a.table()))
        .apply(join.with(p.apply("B", LanceIO.readWithRowAddress(b.table()))))
        .apply(LanceEvolve.addColumns(a.table(), "tag_0"));
  }

  @Test
  void theJoinMayBeBeamSql() {
    TestTable a = a();
    LanceTable b = b().table();
    assertRefused(a, () -> sql(a, LanceIO.readWithRowAddress(b), "b"), "addresses", b.toString());
    sql(a, LanceIO.read(b), "a").runAndWait();
    assertThat(a.read("tag_0"))
        .containsExactly(row("z"), row((Object) null), row((Object) null), row("x"));
  }

  private WriteResult sql(TestTable a, LanceIO.Read b, String addressesOf) {
    Pipeline p = runner.pipeline();
    return PCollectionTuple.of(
            "a", p.apply("A", LanceIO.readWithRowAddress(a.table())), "b", p.apply("B", b))
        .apply(
            SqlTransform.query(
                "SELECT "
                    + addressesOf
                    + ".`_rowaddr`, b.tag_0 FROM a JOIN b ON a.biz_key = b.biz_key"))
        .apply(LanceEvolve.addColumns(a.table(), "tag_0"));
  }

  @Test
  void takesColumnsFromTheSameTable() {
    run(ColumnsFromSameTable::run);
    TestTable users = TestTable.in(folder, "users");
    assertThat(users.read())
        .containsExactlyInAnyOrder(
            row(1, "alpha", 10, "alpha".hashCode()),
            row(2, "updated", 200, "bravo".hashCode()),
            row(3, "charlie", 30, "charlie".hashCode()));
    assertThat(users.version()).isEqualTo(3);
  }

  @Test
  void addsAndCopiesABlobColumn() {
    run(BlobColumn::run);
    for (TestTable table : List.of(TestTable.in(folder, "users"), TestTable.in(folder, "copy"))) {
      assertThat(
              table.<Map<String, String>>get(
                  dataset -> dataset.getSchema().findField("content").getMetadata()))
          .containsValue("lance.blob.v2");
      try (Stream<Row> rows = LanceIO.read(table.table()).stream()) {
        assertThat(
                rows.map(row -> row.getRow("content"))
                    .map(blob -> row(blob.getInt64("size"), blob.getInt16("kind"))))
            .containsExactly(row(5L, (short) 0), row(5L, (short) 0));
      }
      try (Stream<Row> rows = LanceIO.read(table.table()).withBlobBytes("content").stream()) {
        assertThat(
                rows.map(
                    row -> row(row.getInt32("id"), new String(row.getBytes("content"), UTF_8))))
            .containsExactlyInAnyOrder(row(1, "alpha"), row(2, "bravo"));
      }
    }
  }

  @Test
  void growsASchemaWithoutTouchingData() {
    List<WriteReport> reports = run(GrowSchema::run);
    TestTable contacts = TestTable.in(folder, "contacts");
    assertThat(reports.get(0).getFragmentsWritten()).isZero();
    assertThat(contacts.schema()).endsWith("phone: Utf8", "city: Utf8", "signup_date: Date(DAY)");
    Function<String, List<Integer>> counts =
        ids ->
            Stream.of("id", "phone", "city", "signup_date")
                .map(
                    column ->
                        contacts
                            .readWhere("id BETWEEN " + ids + " AND " + column + " IS NOT NULL")
                            .size())
                .toList();
    assertThat(counts.apply("1 AND 10")).containsExactly(10, 10, 0, 0);
    assertThat(counts.apply("11 AND 30")).containsExactly(20, 0, 0, 0);
    assertThat(counts.apply("31 AND 40")).containsExactly(10, 10, 10, 10);

    runner
        .pipeline()
        .apply(
            LanceEvolve.alter(contacts.table())
                .widen("id", ColumnType.INT64)
                .rename("email", "mail")
                .drop("city"))
        .runAndWait();
    assertThat(contacts.readWhere("id = 7", "id", "mail", "phone"))
        .containsExactly(row(7L, "email-7", "phone-7"));
    assertThat(contacts.readVersion(1)).hasSize(30);
  }

  @Test
  void upsertsFromAParquetFile() {
    List<WriteReport> reports = run(UpsertFromParquet::run);
    TestTable customers = TestTable.in(folder, "customers");
    assertThat(customers.read())
        .containsExactlyInAnyOrder(
            row(1L, "Ada", "1 Old Road"),
            row(2L, "Bo", "2 New Street"),
            row(3L, null, "3 New Street"));
    assertThat(reports).extracting(WriteReport::isCommitted).containsExactly(true, false);
    assertThat(customers.version()).isEqualTo(2);
  }

  @Test
  void aSourceThatDiffersEachTimeItIsEvaluatedInsertsNoKeyTwice() {
    TestTable table =
        TestTable.in(folder, "t").create("k: int64, v: string", rows(500, i -> row(i, "old")));
    Schema schema = Schema.builder().addInt64Field("k").addStringField("v").build();
    for (JoinStrategy strategy : List.of(JoinStrategy.BROADCAST, JoinStrategy.BUCKETED)) {
      String value = strategy.name();
      int before = table.read().size();
      WriteReport report =
          runner
              .pipeline()
              .apply(Create.of(LongStream.range(0, 300).boxed().toList()))
              .apply(
                  MapElements.into(TypeDescriptors.rows())
                      .via(
                          any ->
                              Row.withSchema(schema)
                                  .addValues(ThreadLocalRandom.current().nextLong(1000), value)
                                  .build()))
              .setRowSchema(schema)
              .apply(
                  LanceEvolve.upsert(table.table())
                      .matchingOn("k")
                      .withStrategy(strategy)
                      .withSourceSizeHint(1))
              .runAndWait();
      assertThat(table.read("k"))
          .doesNotHaveDuplicates()
          .hasSize(before + (int) report.getRowsInserted());
      assertThat(table.readWhere("v = '" + value + "'"))
          .hasSize((int) (report.getRowsMatched().getAsLong() + report.getRowsInserted()));
    }
  }

  @Test
  void bucketsAndFragmentsOverTheBudgetAreJoinedAndWritten() {
    String columns = "k: int64, v: string";
    List<List<Object>> wanted = rows(30_000, i -> row((long) i, i + "x".repeat(200)));
    TestTable table =
        TestTable.in(folder, "t")
            .fragmentRows(10_000)
            .create(columns, rows(20_000, i -> row(i * 7919 % 20_000, "old")));
    TestTable source = TestTable.in(folder, "source").create(columns, wanted);
    WriteReport report =
        runner
            .pipeline("--lanceMemoryMb=1")
            .apply(
                LanceEvolve.upsert(table.table())
                    .matchingOn("k")
                    .from(DataSource.lance(source.table()))
                    .withStrategy(JoinStrategy.BUCKETED)
                    .withSourceSizeHint(1))
            .runAndWait();
    assertThat(report.getRowsInserted()).isEqualTo(10_000);
    assertThat(
            table.read().stream().sorted(Comparator.comparing(row -> (Long) row.get(0))).toList())
        .isEqualTo(wanted);
  }

  @Test
  void computesOneFragmentInSeveralTasks() {
    TestTable table = TestTable.in(folder, "t").create("id: int64", rows(5000, i -> row(i)));
    RowFunction task = row -> row.getInt64("id") + " " + Thread.currentThread().getName();
    runner
        .pipeline()
        .apply(
            LanceEvolve.computeColumns(table.table(), task)
                .withInputs("id")
                .withOutput("task", ColumnType.STRING))
        .runAndWait();
    assertThat(table.read())
        .hasSize(5000)
        .allMatch(row -> ((String) row.get(1)).startsWith(row.get(0) + " "));
    if (runner == Runner.SPARK) {
      assertThat(
              table.read("task").stream()
                  .map(row -> ((String) row.get(0)).split(" ", 2)[1])
                  .distinct())
          .hasSizeGreaterThan(1);
    }
  }

  @Test
  void indexesCompactsAndExports() {
    TestTable table =
        TestTable.in(folder, "t")
            .fragmentRows(100)
            .create("id: int64, v: vector(2)", rows(400, i -> row(i, List.of((float) i, 1f))));
    LanceTable lance = table.table();
    table.delete("id = 7");
    String exported = folder.resolve("exported").toString();
    runner
        .pipeline()
        .apply("Index", LanceMaintain.createIndex(lance, "v", IndexType.IVF_FLAT).withPartitions(2))
        .getReport()
        .apply("Compact", LanceMaintain.compact(lance))
        .getReport()
        .apply("Export", LanceMaintain.export(lance, exported))
        .runAndWait();

    assertThat(table.get(Dataset::getFragments)).hasSize(1);
    assertThat(
            table.<Long>get(
                dataset ->
                    ((Number) dataset.getIndexStatistics("v_idx").get("num_indexed_rows"))
                        .longValue()))
        .isEqualTo(399);
    assertThat(
            LanceIO.read(lance).withNearest("v", new float[] {7.2f, 1}, 2).stream()
                .map(row -> row.getInt64("id")))
        .containsExactly(8L, 6L);
    TestTable copy = TestTable.in(folder, "copy");
    Pipelines.run(LanceIO.write(copy.table()).from(DataSource.parquet(exported)));
    assertThat(copy.read()).containsExactlyInAnyOrderElementsOf(table.read());
  }
}
