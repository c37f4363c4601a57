package io.lancebeam.command;

import static io.lancebeam.command.Ended.run;
import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.core.FaultInjection;
import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.Ref;

class CommandTest {

  @TempDir Path folder;
  private TestTable table;

  @BeforeEach
  void twoRows() {
    table =
        TestTable.in(folder, "t").create("k: string, n: int8", List.of(row("007", 1), row("b", 2)));
  }

  @AfterEach
  void stopListening() {
    FaultInjection.listen(probe -> {});
  }

  private Ended onTable(String command, String... flags) {
    return run(
        Stream.concat(Stream.of(command, "--table=" + table.uri()), Stream.of(flags))
            .toArray(String[]::new));
  }

  private String succeed(String command, String... flags) {
    Ended ended = onTable(command, flags);
    assertThat(ended.err().lines()).allMatch(line -> line.startsWith("Types inferred from "));
    assertThat(ended.status()).isZero();
    return ended.out();
  }

  private void assertBadInput(Ended ended, String... words) {
    assertThat(ended.err()).contains(words).hasLineCount(1);
    assertThat(ended.status()).isEqualTo(2);
    assertThat(ended.out()).isEmpty();
    assertThat(table.version()).isEqualTo(1);
  }

  private String source(String name, String text) throws IOException {
    return "--source=" + Files.writeString(folder.resolve(name), text);
  }

  @Test
  void theDemoPrintsTheTableBeforeAndAfterWithTheReports() {
    Ended demo = run("demo", "--dir=" + folder.resolve("demo"));
    assertThat(demo.out())
        .containsSubsequence(
            "Table a, before:",
            "committed version 2",
            "rows matched",
            "tomato  vegetable",
            "committed version 3",
            "tomato  fruit");
    assertThat(demo.status()).isZero();
  }

  @Test
  void inferredTypesArePrintedWithTheValueThatMadeAColumnText() throws IOException {
    Ended ended =
        onTable(
            "add-columns",
            source("p.csv", "k,qty,price\n007,1,3\nb,2,tbd\nc,3,4\n"),
            "--key=k",
            "--columns=qty,price",
            "--dryRun");
    assertThat(ended.err())
        .contains("'qty' int64", "'price' string", "'tbd'", "line 3", "nullText");
    assertThat(ended.status()).isZero();
  }

  @Test
  void everyCommandWorksOnOneTable() throws IOException {
    String tags = source("tags.csv", "K;Tag;v\r\n007;x;[1,2]\r\nzz;y;[3,4]\r\n");
    assertThat(succeed("add-columns", tags, "--key=k", "--columns=tag", "--dryRun"))
        .contains("dry run", "unmatched in the source");
    assertThat(
            succeed(
                "add-columns",
                tags,
                "--key=k",
                "--columns=tag,v",
                "--types=v:vector<float32, 2>",
                "--json",
                "--operationId=first"))
        .contains("\"versionAfter\":2", "\"rowsMatched\":1")
        .hasLineCount(1);
    assertThat(
            succeed(
                "add-columns",
                tags,
                "--key=k",
                "--columns=tag,v",
                "--types=v:vector<float32, 2>",
                "--operationId=first"))
        .contains("was committed earlier, as version 2");
    succeed(
        "update-columns",
        source("n.jsonl", "{\"key\":\"b\",\"n\":9}\n"),
        "--key=k",
        "--sourceKey=key",
        "--columns=n");
    succeed("upsert", source("more.csv", "k,tag\nb,\"two\nlines\u001b\"\nc,z\n"), "--key=k");
    succeed("compute", "--column=twice", "--expression=n * 2", "--filter=n > 1");
    succeed(
        "alter",
        "--add=d:decimal(9,2),`a, b`:blob",
        "--rename=n:count",
        "--drop=v",
        "--set=owner=a=b");
    succeed("import", source("new.csv", "k,d\nd,1.5\n"), "--mode=append");

    assertThat(succeed("show", "--json", "--columns=k,count,tag,twice,d").lines())
        .containsExactly(
            "{\"k\":\"007\",\"count\":1,\"tag\":\"x\",\"twice\":null,\"d\":null}",
            "{\"k\":\"b\",\"count\":9,\"tag\":\"two\\nlines\\u001B\",\"twice\":18,\"d\":null}",
            "{\"k\":\"c\",\"count\":null,\"tag\":\"z\",\"twice\":null,\"d\":null}",
            "{\"k\":\"d\",\"count\":null,\"tag\":null,\"twice\":null,\"d\":1.50}");
    assertThat(succeed("show", "--limit=2"))
        .contains("a, b", "two\\u000alines\\u001b", "(the first 2 rows)")
        .doesNotContain("\u001b");
    assertThat(succeed("show", "--version=2", "--filter=k = '007'", "--json"))
        .isEqualTo("{\"k\":\"007\",\"n\":1,\"tag\":\"x\",\"v\":[1.0,2.0]}\n");
    assertThat(succeed("history"))
        .containsSubsequence(
            "Overwrite",
            "add-columns",
            "first",
            "update-columns",
            "upsert",
            "compute",
            "UpdateConfig",
            "alter",
            "append");
    assertThat(succeed("history", "--json")).hasLineCount(8);
  }

  @Test
  void aTableMayBeNamedByNamespaceBranchOrTag() throws IOException {
    String[] named = {
      "--namespace=dir",
      "--namespaceOptions=root=" + folder.resolve("lake"),
      "--table=items",
      "--json"
    };
    Function<List<String>, Ended> inLake =
        words -> run(Stream.concat(words.stream(), Stream.of(named)).toArray(String[]::new));
    assertThat(
            inLake
                .apply(List.of("import", source("a.csv", "k\nx\n"), "--runner=DirectRunner"))
                .status())
        .isZero();
    assertThat(inLake.apply(List.of("show")).out()).isEqualTo("{\"k\":\"x\"}\n");
    assertBadInput(onTable("show", named[1]), "--namespaceOptions needs a --namespace");

    table.change(dataset -> dataset.tags().create("first", 1));
    table.change(dataset -> dataset.createBranch("dev", Ref.ofMain(1)).close());
    succeed("compute", "--branch=dev", "--column=n", "--expression=n + 10");
    succeed("compute", "--column=n", "--expression=n + 20");
    assertThat(
            Stream.of("--tag=first", "--branch=dev", "--branch=main")
                .map(flag -> succeed("show", flag, "--json", "--columns=n", "--limit=1").strip()))
        .containsExactly("{\"n\":1}", "{\"n\":11}", "{\"n\":21}");
    assertThat(succeed("history", "--tag=first", "--json")).hasLineCount(1);
  }

  @Test
  void badInputNamesItsCauseAndMakesNoVersion() throws IOException {
    Path good =
        Inputs.parquet(
            folder, "k: string, n: int32, id: int64", rows(2, i -> row("b".repeat(i), 300, 1)));
    Path cut =
        Files.write(folder.resolve("cut.parquet"), Arrays.copyOf(Files.readAllBytes(good), 200));
    String source = "--source=" + good;
    assertBadInput(run("show", "--table=" + folder.resolve("none")), "There is no table", "none");
    assertBadInput(run("show", "--table=" + good), "There is no table");
    assertBadInput(
        onTable("update-columns", "--source=" + folder.resolve("gone"), "--key=k", "--columns=n"),
        "There is no source",
        "gone");
    assertBadInput(
        onTable("update-columns", source, "--key=nokey", "--columns=n"), "no column 'nokey'");
    assertBadInput(onTable("add-columns", source, "--key=k", "--columns=x"), "no column 'x'");
    assertBadInput(
        onTable("update-columns", source, "--key=k", "--sourceKey=id", "--columns=n"),
        "Keys cannot match");
    assertBadInput(onTable("update-columns", source, "--key=k", "--columns=n"), "'n'", "300");
    assertBadInput(
        onTable("update-columns", "--source=" + cut, "--key=k", "--columns=n"), "cut.parquet");
    assertBadInput(onTable("alter", "--set=a=b", "--drop=nope"), "no column 'nope'");
  }

  @Test
  void aDryRunPrintsItsPlanFirstButNotAmongJson() {
    Ended json = onTable("alter", "--drop=n", "--dryRun", "--json");
    assertThat(json.out()).startsWith("{").hasLineCount(1);
    assertThat(json.err()).containsIgnoringCase("commit");
    assertThat(succeed("alter", "--drop=n", "--dryRun")).startsWith(json.err()).contains("dry run");
  }

  @Test
  void aConflictEndsWithStatusThree() {

    FaultInjection.listen(
        probe -> {
          if (probe == FaultInjection.BEFORE_CHECK) {
            table.change(dataset -> dataset.dropColumns(List.of("n")));
          }
        });
    Ended ended = onTable("compute", "--column=x", "--expression=n + 1");
    assertThat(ended.err()).contains("version 2 (Project) dropped the column 'n'");
    assertThat(ended.status()).isEqualTo(3);
  }

  /** In a JVM of its own, since root can write anywhere until it gives that right up. */
  @Test
  void aReadOnlyFolderIsNamed() throws Exception {
    File data = new File(table.uri(), "data");
    assertThat(data.setWritable(false, false)).isTrue();
    List<String> command =
        new ArrayList<>(
            data.canWrite()
                ? List.of("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override")
                : List.of());
    command.addAll(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "compute",
            "--table=" + table.uri(),
            "--column=x",
            "--expression=1"));
    Process process = new ProcessBuilder(command).start();
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    assertBadInput(
        new Ended(
            process.waitFor(), new String(process.getInputStream().readAllBytes(), UTF_8), err),
        data.toString(),
        "read-only");
  }

  @Test
  void nothingPrintsBidiFormatOrControlCharacters() throws IOException {
    String odd = "\u202e\u009b\u007f\u2066\u200b\u2028\udb40\udc41";
    String escaped = "\\u202e\\u009b\\u007f\\u2066\\u200b\\u2028\\udb40\\udc41";
    table.append("k: string, n: int8", List.of(row(odd, 3)));

    assertThat(
            List.of(
                succeed("alter", "--add=a\u202ez:int32", "--operationId=" + odd, "--json"),
                succeed("show"),
                succeed("show", "--json"),
                succeed("history"),
                succeed("history", "--json"),
                run("show", "--table=" + folder.resolve(odd)).err()))
        .allSatisfy(text -> assertThat(text).contains(escaped).matches("[\n -~]*"));
  }

  @Test
  void mergeDeleteAndConstraintsWorkOnOneTable() throws IOException {
    String feed = source("feed.csv", "k,op,n\n007,U,5\nb,D,\nc,I,3\nd,D,\n");
    String unmatched = folder.resolve("unmatched").toString();

    assertBadInput(onTable("delete"), "neither a filter");
    assertBadInput(onTable("merge", feed, "--key=k", "--set=n"), "--set", "NAME=SQL");
    assertThat(
            succeed(
                "merge",
                feed,
                "--key=k",
                "--columns=k",
                "--deleteIf=source.op = 'D'",
                "--set=n=coalesce(target.n, 0) + source.n",
                "--rewrite=rows",
                "--unmatched=" + unmatched))
        .contains("committed version 2", "rows deleted", "rows moved");
    assertThat(table.read()).containsExactly(row("007", (byte) 6), row("c", (byte) 3));
    succeed("alter", "--notNull=n", "--check=small:n IN (3, 6)", "--check=named:k <> 'a:b'");
    assertThat(onTable("compute", "--column=n", "--expression=4").err()).contains("'small'");
    assertThat(succeed("delete", "--source=" + unmatched, "--key=k")).contains("keys include: d");
    succeed("delete", "--filter=n = 6");
    assertThat(table.read()).isEmpty();
  }

  @Test
  void aTableNamedLikeAFileGetsAWarning() {
    Ended ended =
        run(
            "import",
            "--table=file:" + folder.resolve("out.CSV.gz"),
            "--source=" + table.uri(),
            "--runner=DirectRunner");

    assertThat(ended.err()).contains("Warning:", "Lance table", "export").hasLineCount(1);
    assertThat(new TestTable(folder.resolve("out.CSV.gz").toString(), Map.of()).read())
        .isEqualTo(table.read());
  }
}
