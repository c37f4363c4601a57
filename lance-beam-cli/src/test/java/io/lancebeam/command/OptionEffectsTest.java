package io.lancebeam.command;

import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.command.OptionTrial.Outcome;
import io.lancebeam.evolve.BatchFunction;
import io.lancebeam.evolve.CallPolicy;
import io.lancebeam.evolve.DeleteRows;
import io.lancebeam.evolve.JoinByBizKey;
import io.lancebeam.evolve.JoinStrategy;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.MergeRows;
import io.lancebeam.evolve.Rewrite;
import io.lancebeam.io.ColumnType;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.ReadChanges;
import io.lancebeam.maintain.BuildIndex;
import io.lancebeam.maintain.Export;
import io.lancebeam.maintain.ExportFormat;
import io.lancebeam.maintain.IndexType;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.maintain.Metric;
import io.lancebeam.maintain.TableJob;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each transform with and without each method of its builder, in a batch and in a stream. The
 * two runs must differ in their graph, their report or what they leave behind, or else the option
 * must be refused by name.
 */
@Tag("slow")
class OptionEffectsTest {
  private static final String TABLE =
      "k: string, code: string, qty: int64, seq: int64, n: int32, text: string, must: int32 not null, vec: vector(4), image: blob";
  private static final AtomicBoolean FAILS_ONCE = new AtomicBoolean();
  private static final Map<String, Outcome> BASELINES = new HashMap<>();

  @TempDir static Path folder;
  private static Path template;

  /** Gives the number of its rows and columns, which shows how it was called. */
  private static final BatchFunction SHAPE =
      (input, allocator) -> {
        if (FAILS_ONCE.getAndSet(false)) {
          throw new IOException("busy");
        }
        IntVector result = new IntVector("n", allocator);
        for (int i = 0; i < input.getRowCount(); i++) {
          result.setSafe(i, 1000 * input.getFieldVectors().size() + input.getRowCount());
        }
        result.setValueCount(input.getRowCount());
        return VectorSchemaRoot.of(result);
      };

  private static final String[] WRITTEN = {"qty", "seq", "dims"};

  /** The transforms. Those of one builder that only differ in their work have one entry. */
  enum Subject {
    READ(LanceIO.Read.class, t -> LanceIO.read(t.lance())),
    CHANGES(
        ReadChanges.class,
        t -> LanceIO.readChanges(t.lance()).fromVersion(1).toVersion(t.table.version())),
    WRITE(LanceIO.Write.class, t -> LanceIO.write(LanceTable.at(t.folder + "/new.lance"))),
    ADD(
        LanceEvolve.WriteColumns.class,
        t -> LanceEvolve.addColumns(t.lance(), "extra").matchingOn("k")),
    UPDATE(
        LanceEvolve.WriteColumns.class,
        t -> LanceEvolve.updateColumns(t.lance(), WRITTEN).matchingOn("k")),
    UPSERT(
        LanceEvolve.WriteColumns.class,
        t -> LanceEvolve.upsert(t.lance(), WRITTEN).matchingOn("k")),
    MERGE(
        MergeRows.class,
        t ->
            LanceEvolve.merge(t.lance())
                .matchingOn("k")
                .whenMatchedDelete("source.qty = 7")
                .whenMatchedUpdate("source.qty <> -3", WRITTEN)),
    DELETE(DeleteRows.class, t -> LanceEvolve.delete(t.lance()).matchingOn("k")),
    JOIN(JoinByBizKey.class, t -> JoinByBizKey.on("k").with(t.input)),
    COMPUTE(
        LanceEvolve.ComputeColumns.class,
        t ->
            LanceEvolve.computeColumns(t.lance(), SHAPE)
                .withInputs("text")
                .withOutput("n", ColumnType.INT32)),
    ALTER(
        LanceEvolve.Alter.class,
        t -> LanceEvolve.alter(t.lance()).addColumn("added", ColumnType.DATE)),
    INDEX(BuildIndex.class, t -> LanceMaintain.createIndex(t.lance(), "seq", IndexType.BTREE)),
    UNDO(TableJob.class, t -> LanceMaintain.undo(t.lance(), t.table.version())),
    EXPORT(Export.class, t -> LanceMaintain.export(t.lance(), t.folder + "/export"));

    final Class<?> builder;

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    final Function<OptionTrial, Object> start;

    Subject(Class<?> builder, Function<OptionTrial, Object> start) {
      this.builder = builder;
      this.start = start;
    }

    boolean streams() {
      return name().matches("CHANGES|WRITE|UPDATE|UPSERT|MERGE|DELETE");
    }

    PInput input(OptionTrial trial) {
      return this == JOIN
          ? trial.pipeline.apply(LanceIO.read(trial.lance()).withColumns("k"))
          : name().matches("WRITE|ADD|UPDATE|UPSERT|MERGE|DELETE")
              ? trial.input
              : trial.pipeline.begin();
    }
  }

  @BeforeAll
  static void createTable() {
    TestTable table =
        TestTable.in(folder, "template")
            .create(TABLE, rows(290, OptionEffectsTest::tableRow))
            .index("qty");
    table.append(TABLE, rows(10, i -> tableRow(290 + i)));
    Pipelines.run(
        LanceEvolve.alter(table.table())
            .nullable("must")
            .addColumn("dims", ColumnType.parse("struct<w: int64, h: int64>"))
            .addCheck("known", "seq >= 0"));
    Pipelines.run(
        LanceEvolve.updateColumns(table.table(), "text").matchingOn("k").withRewrite(Rewrite.ROWS),
        "k: string, text: string",
        List.of(row("k9", "edited")));
    Pipelines.run(LanceEvolve.computeColumn(table.table(), "text", "'last'").withFilter("seq = 5"));
    template = Path.of(table.uri());
  }

  private static List<Object> tableRow(int i) {
    return row(
        "k" + i,
        "k" + i,
        i == 3 ? null : i,
        i,
        i % 2 == 0 ? null : i,
        "the running dogs-" + i,
        i,
        List.of(1f + i, i % 7f, i % 3f, 1f),
        ("image" + i).getBytes(UTF_8));
  }

  /** Changes the input or the surroundings, so that the option can matter. */
  private static void prepareInput(String option, OptionTrial trial) {
    switch (option) {
      case "keepingGreatest" ->
          trial.rows =
              List.of(
                  row("k1", "", 1L, 1000L, 1L, null),
                  row("k1", "", 2L, 1001L, 2L, null),
                  trial.rows.get(2));
      case "allowingNoMatches" -> trial.rows = List.of(trial.rows.get(2), trial.rows.get(2));
      case "withMaxRowsPerFile" -> trial.rows = Collections.nCopies(8, trial.rows.get(0));
      case "withAbsentAsNull" -> trial.columns = trial.columns.replace(", h: int64", "");
      case "skipConflicts" ->
          trial.rival =
              table ->
                  Pipelines.run(
                      LanceEvolve.computeColumn(table.table(), "n", "-1").withFilter("seq = 2"));
      case "withColumnsRead" ->
          trial.rival =
              table ->
                  Pipelines.run(
                      LanceEvolve.computeColumn(table.table(), "text", "'other'")
                          .withFilter("seq = 1"));
      case "withCallPolicy", "withErrorHandler" -> trial.rival = table -> FAILS_ONCE.set(true);
      default -> {}
    }
  }

  /** Changes the transform, for the same purpose. */
  private static void prepareTransform(Subject subject, String option, OptionTrial t) {
    switch (subject + "." + option) {
      case "WRITE.withMode" -> t.transform = LanceIO.write(t.lance()).withColumns("k");
      case "WRITE.withIndexRefresh" ->
          t.transform =
              LanceIO.write(t.lance()).withColumns("k").withMode(LanceIO.WriteMode.APPEND);
      case "WRITE.withSchemaEvolution" ->
          t.transform =
              LanceIO.write(t.lance()).withColumns("k", "extra").withMode(LanceIO.WriteMode.APPEND);
      case "READ.withFullTextSearch" ->
          Pipelines.run(LanceMaintain.createIndex(t.lance(), "text", IndexType.INVERTED));
      case "MERGE.skippingUnmatchedDeletes" -> t.call("whenNotMatchedInsert", "true", WRITTEN);
      case "UPDATE.withSchemaEvolution" ->
          t.transform = LanceEvolve.updateColumns(t.lance(), "extra").matchingOn("k");
      case "UPSERT.withSchemaEvolution" ->
          t.transform = LanceEvolve.upsert(t.lance(), "extra").matchingOn("k");
      case "MERGE.withSchemaEvolution" ->
          t.transform =
              LanceEvolve.merge(t.lance()).matchingOn("k").whenMatchedUpdate("true", "extra");
      case "DELETE.where" -> t.transform = LanceEvolve.delete(t.lance());
      case "COMPUTE.skipConflicts", "COMPUTE.withRowLimit" -> t.call("onlyWhereNull");
      case "COMPUTE.withBadRowsTo", "COMPUTE.withMaxBadRowShare" ->
          t.transform = LanceEvolve.computeColumn(t.lance(), "qty", "100 / seq");
      case "COMPUTE.withOutput" ->
          t.transform = LanceEvolve.computeColumns(t.lance(), SHAPE).withInputs("text");
      case "ALTER.setProperty" -> t.transform = LanceEvolve.alter(t.lance()).setProperty("a", "1");
      case "ALTER.nullable" -> Pipelines.run(LanceEvolve.alter(t.lance()).notNull("must"));
      case "INDEX.withMetric", "INDEX.withPartitions", "INDEX.withSubVectors" ->
          t.transform = LanceMaintain.createIndex(t.lance(), "vec", IndexType.IVF_PQ);
      case "INDEX.withTokenizer", "INDEX.withLanguage", "INDEX.withPositions" ->
          t.transform = LanceMaintain.createIndex(t.lance(), "text", IndexType.INVERTED);
      default -> {}
    }
  }

  private static String[] names(String... names) {
    return names;
  }

  private static void use(String option, OptionTrial t) {
    List<Object> arguments =
        switch (option) {
          case "withColumns", "select" -> row((Object) names("qty"));
          case "withKey", "matchingOn", "withSourceKeys" -> row((Object) names("code"));
          case "withColumnsRead" -> row((Object) names("text"));
          case "withInputs", "withBadRecordColumns", "drop" -> row((Object) names("text", "code"));
          case "withBlobBytes" -> row((Object) names("image"));
          case "dropCheck" -> row((Object) names("known"));
          case "withFilter", "where" -> row("seq < 2");
          case "withNearest" -> row("vec", new float[] {1, 0, 0, 1}, 2);
          case "fromVersion", "toVersion", "withAddressesFromVersion" -> row(3L);
          case "polling" -> row(Duration.millis(1));
          case "withTriggeringFrequency" -> row(Duration.standardHours(1));
          case "withMode" -> row(LanceIO.WriteMode.APPEND);
          case "withFormatVersion" -> row("2.2");
          case "withMaxRowsPerFile", "withBatchSize", "withSubVectors" ->
              row(option.contains("Rows") ? 1 : 2);
          case "withPartitions" -> row(3);
          case "withRowLimit", "withRowsPerTask", "withSourceSizeHint" -> row(100L);
          case "withColumnType" -> row("extra", ColumnType.INT32);
          case "withOutput" -> row("n", ColumnType.INT32);
          case "addColumn", "widen" -> row(option.equals("widen") ? "n" : "more", ColumnType.INT64);
          case "keepingGreatest" -> row((Object) names("seq"));
          case "withFullTextSearch" -> row("text", "dogs", 2);
          case "withScoreColumn" -> row("score");
          case "withLimit" -> row(3L);
          case "withBadRowsTo" -> row(t.folder + "/bad");
          case "recomputing" ->
              row(LanceEvolve.computeColumn(t.lance(), "text", "cast(qty as varchar)"));
          case "notNull", "nullable" -> row("must");
          case "withStrategy" -> row(JoinStrategy.BROADCAST);
          case "withMinimumCoverage", "withMaxBadRowShare" -> row(0.5);
          case "withRewrite" -> row(Rewrite.ROWS);
          case "withUnmatchedSourceRowsTo" -> row(t.folder + "/unmatched");
          case "withCheckpoints" -> row(t.folder + "/checkpoints", "v1");
          case "withOperationId", "onlyWhereStale", "withName" -> row("mine");
          case "withIndexRefresh" -> row(true);
          case "withCallPolicy" -> row(CallPolicy.create().retryingOn(IOException.class));
          case "withErrorHandler" -> row(errorHandler(t));
          case "rename", "setProperty" -> row("text", "title");
          case "addCheck" -> row("small", "seq < 5000");
          case "withMetric" -> row(Metric.COSINE);
          case "withTokenizer" -> row("whitespace");
          case "withLanguage" -> row("German");
          case "withFormat" -> row(ExportFormat.JSON_LINES);
          default -> row();
        };
    t.call(option, arguments.toArray());
  }

  private static final class Causes
      extends PTransform<PCollection<BadRecord>, PCollection<String>> {
    private static final long serialVersionUID = 1L;

    @Override
    public PCollection<String> expand(PCollection<BadRecord> records) {
      return records.apply(MapElements.into(TypeDescriptors.strings()).via(BadRecord::toString));
    }
  }

  private static Object errorHandler(OptionTrial trial) {
    ErrorHandler.BadRecordErrorHandler<PCollection<String>> handler =
        trial.pipeline.registerBadRecordErrorHandler(new Causes());
    trial.finish = handler::close;
    return handler;
  }

  /** Every method that gives a builder, but for those that name its input or add a clause. */
  private static Stream<Method> optionsOf(Subject subject) {
    return Stream.of(subject.builder.getMethods())
        .filter(
            method ->
                method.getReturnType().isAssignableFrom(subject.builder)
                    && method.getDeclaringClass().getName().startsWith("io.lancebeam")
                    && !method.isBridge()
                    && !Modifier.isStatic(method.getModifiers())
                    && !method.getName().matches("from|with|when[A-Z].*"));
  }

  /** Whether the subject inherits this option, and an earlier one that also streams has it too. */
  private static boolean isRepeated(Subject subject, Method option) {
    return option.getDeclaringClass() != subject.builder
        && Stream.of(Subject.values())
            .takeWhile(other -> other != subject)
            .anyMatch(
                other ->
                    other.streams() && option.getDeclaringClass().isAssignableFrom(other.builder));
  }

  private static Stream<Arguments> cases(boolean repeated) {
    return Stream.of(Subject.values())
        .flatMap(
            subject ->
                optionsOf(subject)
                    .filter(option -> isRepeated(subject, option) == repeated)
                    .map(Method::getName)
                    .distinct()
                    .sorted()
                    .flatMap(
                        name ->
                            Stream.of(false, true)
                                .filter(stream -> !stream || subject.streams())
                                .map(stream -> Arguments.of(subject, name, stream))));
  }

  static Stream<Arguments> options() {
    return cases(false);
  }

  static Stream<Arguments> repeatedOptions() {
    return cases(true);
  }

  /** The jobs that do what an option asks whether it is given or not. */
  private static boolean holdsAnyway(Subject subject, String option, boolean stream) {
    return switch (option) {
      // A bounded input makes one commit, so that one pipeline can serve both kinds of input.
      case "withTriggeringFrequency" -> !stream && subject != Subject.ADD;
      case "allowingNoMatches" -> stream || subject == Subject.UPSERT;
      // The stream is made with it, and no row shows the interval.
      case "polling" -> stream;
      default -> false;
    };
  }

  private static Outcome run(
      Subject subject, String option, boolean stream, Consumer<OptionTrial> change)
      throws IOException {
    OptionTrial trial = new OptionTrial(template, Files.createTempDirectory(folder, "trial"));
    prepareInput(option, trial);
    trial.open(stream && subject != Subject.CHANGES);
    return trial.run(
        t -> {
          t.transform = subject.start.apply(t);
          prepareTransform(subject, option, t);
          if (stream) {
            t.call(
                subject == Subject.CHANGES ? "polling" : "withTriggeringFrequency",
                subject == Subject.CHANGES ? Duration.millis(10) : OptionTrial.EVERY);
          }
          change.accept(t);
        },
        t -> option.equals("where") && !stream ? t.pipeline.begin() : subject.input(t));
  }

  /** The run without the option. Most options share it, and it is shown to be repeatable. */
  private static Outcome baseline(Subject subject, String option, boolean stream)
      throws IOException {
    if (option.matches(
            "withMaxRowsPerFile|keepingGreatest|allowingNoMatches|withAbsentAsNull|withColumnsRead|skipConflicts|withCallPolicy|withErrorHandler|withBadRowsTo|withMaxBadRowShare|withSchemaEvolution|skippingUnmatchedDeletes|where|withRowLimit|withOutput|setProperty|nullable")
        || (subject == Subject.WRITE && option.matches("withMode|withIndexRefresh"))
        || subject == Subject.INDEX) {
      return run(subject, option, stream, t -> {});
    }
    String key = subject + " " + stream;
    if (!BASELINES.containsKey(key)) {
      Outcome first = run(subject, option, stream, t -> {});
      assertThat(first.refused()).as(first.text()).isFalse();
      assertThat(first.text()).doesNotContain("Exception");
      assertThat(run(subject, option, stream, t -> {})).isEqualTo(first);
      BASELINES.put(key, first);
    }
    return BASELINES.get(key);
  }

  @ParameterizedTest(name = "{0} {1}, stream: {2}")
  @MethodSource("options")
  void anOptionHasAnEffectOrIsRefused(Subject subject, String option, boolean stream)
      throws IOException {
    Outcome with = run(subject, option, stream, t -> use(option, t));
    if (with.refused()) {
      assertThat(with.text()).contains(option);
    } else if (holdsAnyway(subject, option, stream)) {
      assertThat(with.text()).doesNotContain("Exception");
    } else {
      assertThat(with).isNotEqualTo(baseline(subject, option, stream));
    }
  }

  @Tag("long")
  @ParameterizedTest(name = "{0} {1}, stream: {2}")
  @MethodSource("repeatedOptions")
  void anInheritedOptionDoesSoInEveryTransform(Subject subject, String option, boolean stream)
      throws IOException {
    anOptionHasAnEffectOrIsRefused(subject, option, stream);
  }
}
