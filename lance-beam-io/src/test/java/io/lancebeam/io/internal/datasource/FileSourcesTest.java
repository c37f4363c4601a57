package io.lancebeam.io.internal.datasource;

import static io.lancebeam.io.internal.datasource.SourceFolder.rows;
import static io.lancebeam.io.internal.datasource.SourceFolder.types;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds for the files of every format. */
class FileSourcesTest {
  private SourceFolder folder;

  @BeforeEach
  void start(@TempDir Path path) {
    folder = new SourceFolder(path);
  }

  @ParameterizedTest
  @CsvSource({
    "Delta Lake, _delta_log/00000000000000000000.json, day=1/part-0.parquet",
    "Iceberg, metadata/00001-7f.metadata.json, data/day=1/0.parquet",
    "Hudi, .hoodie/hoodie.properties, 2024/a_0-1-1_2024.parquet",
    "Paimon, snapshot/snapshot-1, day=1/bucket-0/data-0.parquet",
    "streaming, _spark_metadata/0, day=1/part-0.csv",
    "Lance, _versions/1.manifest, data/0.lance",
    "Hive, delta_0000001_0000001_0000/_orc_acid_version, delta_0000001_0000001_0000/0.parquet"
  })
  void refusesTheFilesOfATableFormat(String format, String log, String data) throws IOException {
    folder.text("db/t/" + log, "{}");
    Path file = folder.row("db/t/" + data, List.of("k"), 1);
    Path table = folder.path.resolve("db/t");
    for (Object location :
        List.of(
            table,
            table.getParent(),
            file.getParent(),
            file.getParent() + "/*",
            folder.path + "/**/" + file.getFileName())) {
      assertThatThrownBy(() -> folder.open(DataSource.parquet(location.toString()), ""))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll(format, table.toString())
          .hasMessageNotContaining("*.parquet");
    }
    folder.row("db/export/a.parquet", List.of("k"), 2);
    assertThat(rows(folder.open(DataSource.at(folder.path + "/db/e*/*"), "")))
        .containsExactly("[2]");
  }

  @ParameterizedTest
  @ValueSource(strings = {".parquet", ".csv", ".jsonl"})
  void foldersBecomeColumns(String end) throws IOException {
    folder.row("shop=north/price=1.5/a" + end, List.of("k"), 1);
    folder.row("SHOP=south/price=2/a" + end, List.of("k"), 2);
    assertThat(rows(folder.open("shop: string, price: decimal(3, 1)", "shop", "k", "price")))
        .containsExactly("[south, 2, 2.0]", "[north, 1, 1.5]");
    assertThat(types(folder.open("shop: string")))
        .isEqualTo("k: int64, shop: string, price: string");
  }

  @ParameterizedTest
  @ValueSource(strings = {".parquet", ".csv", ".jsonl"})
  void theFirstFileDoesNotDecideTheColumns(String end) throws IOException {
    folder.row("a" + end, List.of("k", "Tag"), 1, 5);
    folder.row("b" + end, List.of("tag", "more", "K"), 6, 7, 2);
    assertThat(rows(folder.open("", "k", "tag"))).containsExactly("[1, 5]", "[2, 6]");
    assertThat(rows(folder.open(""))).containsExactly("[1, 5, null]", "[2, 6, 7]");
    folder.row("c" + end, List.of("k", "tag", "Tag"), 3, 8, 9);
    assertThatThrownBy(() -> folder.open("", "k", "tag"))
        .hasMessageContainingAll("c" + end, "'Tag'", "letter case");
  }

  @Test
  void refusesACsvFileThatHasNothingInCommonWithTheOthers() throws IOException {
    folder.text("a.csv", "k,tag\nx,A\n");
    folder.text("b.csv", "y,B\nz,C\n");
    assertThatThrownBy(() -> folder.open("")).hasMessageContainingAll("b.csv", "header");
  }

  @Test
  void theFirstFileDoesNotDecideTheFormat() throws IOException {
    folder.text("a", "");
    folder.text("b", "{'k':1}");
    assertThat(rows(folder.open(""))).containsExactly("[1]");
    folder.row("c.csv", List.of("k"), 1);
    folder.row("d.parquet", List.of("k"), 1);
    assertThatThrownBy(() -> folder.open("")).hasMessageContainingAll("c.csv", "d.parquet");
  }

  @Test
  void matchesNestedFieldsInAnotherCase() throws IOException {
    folder.parquet(
        "p/a", "optional group s { optional int64 W; }", row -> row.addGroup("s").add("W", 1L));
    folder.parquet(
        "p/b",
        "optional group S { optional int64 h; optional int64 w; }",
        row -> row.addGroup("S").append("h", 3L).add("w", 2L));
    folder.text("j/a", "{'s':{'W':1}}");
    folder.text("j/b", "{'S':{'h':3,'w':2}}");
    for (String name : List.of("p", "j")) {
      OpenSource source = folder.open(DataSource.at(folder.path + "/" + name), "");
      assertThat(types(source)).isEqualTo("s: struct<W: int64, h: int64>");
      assertThat(rows(source)).containsExactly("[[1, null]]", "[[2, 3]]");
    }
    assertThat(types(folder.open(DataSource.at(folder.path + "/p/a"), "s: struct<w: int8>")))
        .isEqualTo("s: struct<w: int64>");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.parquet", "a.csv", "a.jsonl"})
  void failsOnAFileThatWasReplaced(String name) throws IOException {
    Path file =
        Files.setLastModifiedTime(folder.row(name, List.of("k"), 299), FileTime.fromMillis(0));
    OpenSource source = folder.open("");
    assertThatThrownBy(
            () -> {
              try (RowCursor cursor = source.splits().get(0).open()) {
                cursor.next(new ByteWriter());
                folder.row(name, List.of("k"), 300);
              }
            })
        .hasMessageContainingAll(file.toString(), "changed");
    assertThatThrownBy(() -> rows(source)).hasMessageContainingAll(file.toString(), "changed");
    Files.setLastModifiedTime(folder.row(name, List.of("key"), 2999), FileTime.fromMillis(0));
    assertThatThrownBy(() -> rows(source)).hasMessageContainingAll(file.toString(), "changed");
    Files.delete(file);
    assertThatThrownBy(() -> rows(source)).hasMessageContainingAll(file.toString(), "removed");
  }

  @Test
  void eachFileConvertsToTheTarget() throws IOException {
    long big = (1L << 53) + 1;
    folder.parquet(
        "a",
        "optional int64 n; optional group s { repeated int64 v; }",
        row -> row.append("n", big).addGroup("s").add("v", 5L));
    folder.parquet(
        "b",
        "optional double n; optional group s { repeated double v; }",
        row -> row.append("n", 6.0).addGroup("s").add("v", 7.0));
    assertThat(rows(folder.open("n: int64, s: struct<v: list<int8>>")))
        .containsExactly("[" + big + ", [[5]]]", "[6, [[7]]]");
    assertThat(rows(folder.open("", "s"))).containsExactly("[[[5.0]]]", "[[[7.0]]]");
    assertThatThrownBy(() -> rows(folder.open("", "n")))
        .hasMessageContainingAll("" + big, "row 1 of " + folder.path + "/a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "int32 c (UINT_32)|int32 c (INT_8)|int64",
        "int64 c (UINT_64)|int64 c|decimal(20, 0)",
        "int32 c (DECIMAL(5,3))|int32 c (DECIMAL(5,1))|decimal(7, 3)",
        "int32 c|float c|float64",
        "int64 c (TIMESTAMP_MILLIS)|int64 c (TIMESTAMP_MICROS)|timestamp(us, 'UTC')",
        "fixed_len_byte_array(2) c|binary c|binary"
      })
  void withNoTargetATypeHoldsAllFiles(String one, String other, String type) throws IOException {
    folder.parquet("a", "optional " + one + ";", row -> {});
    folder.parquet("b", "optional " + other + ";", row -> {});
    assertThat(types(folder.open(""))).isEqualTo("c: " + type);
  }

  @Test
  void eachFileIsCastToAStatedType() throws IOException {
    folder.parquet("a", "optional int64 c;", row -> row.add("c", 1L));
    folder.parquet("b", "optional binary c (UTF8);", row -> row.add("c", "02"));
    DataSource files = DataSource.at(folder.path.toString());
    assertThat(rows(folder.open(files.withType("c", ColumnType.parse("string")), "")))
        .containsExactly("[1]", "[02]");
    assertThat(rows(folder.open(files.withType("c", ColumnType.parse("int8")), "")))
        .containsExactly("[1]", "[2]");
    assertThatThrownBy(() -> folder.open("c: string"))
        .hasMessageContainingAll("int64 in", "string in");
  }

  @ParameterizedTest
  @CsvSource({
    "gz, a.jsonl.gz",
    "zstd, a.jsonl.zst",
    "bzip2, a.json.bz2",
    "xz, a.ndjson.xz",
    "lz4-framed, a.jsonl.lz4",
    "snappy-framed, a.jsonl.sz",
    "deflate, a.json.deflate",
    "lzma, a.json.lzma",
    "zstd, part-0"
  })
  void readsCompressedText(String codec, String name) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(codec, bytes)) {
      out.write("{\"k\":1}\n{\"k\":2}\n".getBytes(UTF_8));
    }
    folder.write(name, bytes.toByteArray());
    assertThat(rows(folder.open(""))).containsExactly("[1]", "[2]");
    folder.write(name, Arrays.copyOf(bytes.toByteArray(), bytes.size() - 6));
    assertThatThrownBy(() -> rows(folder.open("")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(name, "cut short");
  }

  @ParameterizedTest
  @ValueSource(strings = {"BZh9", "x^2"})
  void takesNoHeaderForACodecsSignature(String name) throws IOException {
    folder.text("a.csv", name + ",other\n1,2\n");
    assertThat(rows(folder.open(""))).containsExactly("[1, 2]");
  }

  @Test
  void notesInferredTypes() throws IOException {
    folder.text("a.csv", "k,qty,price,ignored\n1,5,2.5,x\n2,tbd,3,y\n3,6,4,z\n");
    folder.open("k: int64", "k", "qty", "price");
    assertThat(folder.notes).hasSize(2);
    assertThat(folder.notes.get(0))
        .contains("'qty' string", "'price' float64")
        .doesNotContain("'k'", "ignored");
    assertThat(folder.notes.get(1)).contains("'tbd'", "line 3 of " + folder.path, "nullText");
  }

  @Test
  void notesStayShortForManyColumns() throws IOException {
    String names = IntStream.range(0, 2000).mapToObj(i -> "c" + i).collect(Collectors.joining(","));
    folder.text(
        "a.csv",
        names + ("\n" + "1,".repeat(1999) + "1").repeat(3) + "\n" + "tbd,".repeat(1999) + "1");
    folder.open("");
    assertThat(String.join("\n", folder.notes)).hasSizeBetween(100, 10_000);
  }

  @Test
  void aBrokenLineOfAnExportCanBeSkipped(@TempDir Path path) throws IOException {
    SourceFolder export = new SourceFolder(path);
    export.text(
        "_lance_beam_schema.json",
        "{'format':1,'columns':[{'name':'a','type':'int8','nullable':true}]}");
    export.text("part.jsonl", "{'a':\n{'a':2}\n");
    OpenSource source =
        DataSource.at(path.toString())
            .spec()
            .skippingBadRows()
            .open(export, new SourceRequest(List.of(), Map.of()));
    try (RowCursor cursor = source.splits().get(0).open()) {
      assertThatThrownBy(() -> cursor.next(new ByteWriter())).hasMessageContaining("line 1");
      assertThat(cursor.canGoOn()).isTrue();
      assertThat(cursor.next(new ByteWriter())).isTrue();
    }
  }
}
