package io.lancebeam.command;

import static io.lancebeam.command.Ended.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceOptions;
import io.lancebeam.io.LanceTable;
import java.io.File;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Flags, usage errors and help. Nothing here opens a table or runs a pipeline. */
class CommandLineTest {

  private static Invocation parse(String... args) {
    return Parser.parse(List.of(args), System.out, System.err, new Interrupt());
  }

  private static Map<String, Object> show(String... flags) {
    return parse(
            Stream.concat(Stream.of("show", "--table=t"), Stream.of(flags)).toArray(String[]::new))
        .values();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-1 < n",
        "-h",
        "--json",
        "--limit=1",
        "--",
        "@pom.xml",
        "@@a",
        "history",
        "\"a\"",
        "${sys:user.home}",
        "a = 'b,c'",
        " ",
        ""
      })
  void aValueIsTakenAsTyped(String value) {
    assertThat(show("--filter=" + value, "--limit=7"))
        .isEqualTo(Map.of("--table", "t", "--filter", value, "--limit", 7L));
  }

  @Test
  void flagsHaveBeamsFormsAndMayBeFollowedByTheirValue() {
    assertThat(
            Stream.of("", "=true", "=True", "=false", "=FALSE")
                .map(form -> show("--json" + form).get("--json")))
        .containsExactly(true, true, true, false, false);
    assertThat(Stream.of("+5", " 5 ", "05").map(form -> show("--limit=" + form).get("--limit")))
        .containsExactly(5L, 5L, 5L);
    assertThat(show("--filter", "@a", "--limit", "2").get("--filter")).isEqualTo("@a");

    Invocation bare = parse("import", "--table=t", "--source=s", "--mode=APPEND", "--dryRun");
    assertThat(bare.isOn("--dryRun")).isTrue();
    assertThat(Transforms.of(bare).get(0))
        .usingRecursiveComparison()
        .isEqualTo(
            LanceIO.write(LanceTable.at("t"))
                .from(DataSource.at("s"))
                .withMode(LanceIO.WriteMode.APPEND)
                .withDryRun());
  }

  @Test
  void listsMindBackticksAndTheBracketsOfTypes() {
    assertThat(show("--columns=a, b,`c, d`").get("--columns")).isEqualTo(List.of("a", "b", "c, d"));
    assertThat(Lists.pairs("`a:b`:decimal(9,2),s:struct<x: int8, y: int8>"))
        .isEqualTo(Map.of("a:b", "decimal(9,2)", "s", "struct<x: int8, y: int8>"));
    assertThat(
            show("--storageOptions=a=1,b=(", "--storageOptions=a=`2,3`,c=d==")
                .get("--storageOptions"))
        .isEqualTo(Map.of("a", "2,3", "b", "(", "c", "d=="));
  }

  @Test
  void otherFlagsGoToBeamButCredentialsDoNot() {
    Invocation call =
        parse(
            "show",
            "--lanceMemoryMb=64",
            "--table=t",
            "--experiments=a",
            "--storageOptions=key=hunter2",
            "--experiments=b",
            "--streaming",
            "--runner=DirectRunner");
    PipelineOptions options = BeamFlags.options(call.beamFlags(), "SparkRunner");
    assertThat(options.getRunner().getSimpleName()).isEqualTo("DirectRunner");
    assertThat(options.as(LanceOptions.class).getLanceMemoryMb()).isEqualTo(64);
    assertThat(options.as(org.apache.beam.sdk.options.ExperimentalOptions.class).getExperiments())
        .containsExactly("a", "b");
    assertThat(options.as(org.apache.beam.sdk.options.StreamingOptions.class).isStreaming())
        .isTrue();
    assertThat(options.toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      frobnicate                                | There is no command 'frobnicate'. The commands are demo,
      add-colums                                | Did you mean 'add-columns'? See lance-beam --help.
      --storageOptions=a=hunter2 show           | There is no command '--storageOptions'
      show                                      | Missing required option: '--table=TABLE'. See lance-beam show --help.
      show --table=                             | --table is empty
      show --tabel=t                            | There is no flag 'tabel'. Did you mean 'table'?
      show --table=t --colums=k                 | There is no flag 'colums'. Did you mean 'columns'?
      show --table=t --storageOption=a=hunter2  | Did you mean 'storageOptions'?
      show --table=t --runer=DirectRunner       | Did you mean 'runner'?
      show --table=t --runner=Nope              | Unknown 'runner' specified 'Nope'
      show --table=t --key=k                    | show does not take --key
      show --table=t hunter2                    | Argument 3 is not a flag
      show --table=t --json false               | Argument 4 is not a flag
      show --table=t --limit=many               | 'many' is not an integer
      show --table=t --version=null             | 'null' is not an integer
      delete --table=t --filter                 | --filter needs a value, as in --filter=SQL
      delete --table=t --filter --dryRun        | --filter needs a value
      import --table=t --source=s --operationId | --operationId needs a value
      delete --table=t --filter=a --types=a:int8 | --types needs a --source
      upsert --table=t --source=s --key=k --checkpointVersion=2 | needs --checkpoints
      demo --branch=b                           | demo does not take --branch
      show --table=t --limit=-1                 | --limit must be 0 or more
      show --table=t --columns=                 | '--columns': it is empty
      show --table=t --columns=a --columns=b    | should be specified only once
      show --table=t --storageOptions=hunter2   | NAME=VALUE
      alter --table=t --rename=a:b,a:c          | a name of its own
      alter --table=t --check=a:x --check=a:y   | a name of its own
      alter --table=t --drop=a --dryRun=        | --dryRun is empty
      alter --table=t --drop=a --dryRun=yes     | 'yes' is not true or false
      import --table=t --source=x --mode=merge  | --mode must be one of [create, append, overwrite, create_or_append]
      expansion-service --port=65536            | --port must be from 0 to 65535
      """)
  void badUsageIsNamedAndShowsNoCredential(String line, String message) {
    Ended ended = run(line.split(" "));
    assertThat(ended.err()).contains(message).hasLineCount(1).doesNotContain("hunter2");
    assertThat(ended.status()).isEqualTo(2);
    assertThat(ended.out()).isEmpty();
    assertThat(run((line + " --verbose").split(" ")).err())
        .contains("\tat ")
        .doesNotContain("hunter2");
  }

  @Test
  void helpWinsOverMistakes() {
    Ended overview = run("--help");
    assertThat(overview.out())
        .contains(Commands.root().getSubcommands().keySet())
        .contains("--storageOptions");
    assertThat(List.of(run("-h"), run("help"), run("help", "nope"), run("nope", "--help")))
        .containsOnly(new Ended(0, overview.out(), ""));
    assertThat(run()).isEqualTo(new Ended(2, "", overview.out()));

    Ended upsert = run("help", "upsert");
    assertThat(upsert.out())
        .containsSubsequence(
            "Usage: lance-beam upsert",
            "Required:",
            "--key",
            "Matching:",
            "--sourceKey",
            "Example:");
    assertThat(run("upsert", "--limit=x", "-h")).isEqualTo(new Ended(0, upsert.out(), ""));
  }

  @Test
  void theExampleInEachCommandsHelpParses() {
    Commands.root()
        .getSubcommands()
        .forEach(
            (name, command) -> {
              String example = command.getCommandSpec().usageMessage().footer()[0];
              String[] line =
                  example
                      .replaceAll(".*lance-beam |'.*'|\\)$", "")
                      .replaceFirst("=$", "=x")
                      .split(" ", -1);
              assertThat(parse(line).command().name()).isEqualTo(name);
            });
  }

  @Test
  void completionKnowsCommandsAndFlags() {
    assertThat(run("completion").out())
        .contains("complete -F _complete_lance-beam", "update-columns", "--keepGreatest");
  }

  /** If this fails, see the comment on {@link Commands}. */
  @Test
  void helpLoadsNeitherBeamNorSpark() throws Exception {
    List<URL> classpath = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classpath.add(Path.of(entry).toUri().toURL());
    }
    List<String> loaded = new ArrayList<>();
    try (URLClassLoader loader =
        new URLClassLoader(classpath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            loaded.add(name);
            return super.findClass(name);
          }
        }) {
      Method run =
          loader
              .loadClass(Main.class.getName())
              .getDeclaredMethod("run", List.class, PrintStream.class, PrintStream.class);
      run.setAccessible(true);
      PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
      for (String line : List.of("--help", "upsert --help", "completion")) {
        assertThat(run.invoke(null, List.of(line.split(" ")), nowhere, nowhere)).isEqualTo(0);
      }
    }
    assertThat(loaded)
        .contains(Commands.class.getName())
        .noneMatch(name -> name.startsWith("org.apache."));
  }
}
