package io.lancebeam.runnertests.commit;

import static io.lancebeam.testing.Pipelines.run;
import static io.lancebeam.testing.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.core.Cancellation;
import io.lancebeam.core.commit.CommitLoop;
import io.lancebeam.core.commit.Footprint;
import io.lancebeam.core.commit.JobId;
import io.lancebeam.core.commit.OperationIds;
import io.lancebeam.core.commit.SetProperties;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.WriteResult;
import io.lancebeam.maintain.IndexType;
import io.lancebeam.maintain.LanceMaintain;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.CommitBuilder;
import org.lance.Transaction;
import org.lance.operation.ReserveFragments;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/** An operation id stands for one job, for as long as the table holds that job's work. */
class OperationIdsTest {
  @TempDir Path folder;

  private TestTable table;

  @BeforeEach
  void makeTable() {
    table = TestTable.in(folder, "t").create("id: int64, n: int64", List.of(row(0L, 0L)));
  }

  private WriteReport append(String id) {
    return run(
        LanceIO.write(table.table()).withMode(LanceIO.WriteMode.APPEND).withOperationId(id),
        "id: int64",
        List.of(row(1L)));
  }

  private void cleanUp() {
    table.append("id: int64, n: int64", List.of(row(9L, 9L)));
    LanceMaintain.cleanup(table.table(), Duration.ZERO).deletingUnverified().run();
  }

  @Test
  void anotherJobUnderAUsedIdIsRefused() {
    append("nightly");
    run(LanceMaintain.createIndex(table.table(), "id", IndexType.BTREE).withOperationId("index"));

    Pipelines.assertRefused(
        table,
        () -> run(LanceEvolve.delete(table.table()).where("id = 0").withOperationId("nightly")),
        "'nightly' belongs to another job",
        "append",
        "version 2");
    Pipelines.assertRefused(
        table,
        () ->
            run(
                LanceMaintain.createIndex(table.table(), "n", IndexType.BTREE)
                    .withOperationId("index")),
        "other columns");
  }

  static Stream<Function<String, Function<TestTable, WriteReport>>> jobsWithOneDifference() {
    return Stream.of(
        c ->
            t ->
                run(LanceEvolve.delete(t.table()).where(c + " = 5 OR id = 0").withOperationId("x")),
        c -> t -> run(LanceEvolve.computeColumn(t.table(), "m", c + " + 1").withOperationId("x")),
        c -> t -> run(LanceEvolve.alter(t.table()).setProperty("k", c).withOperationId("x")),
        c ->
            t ->
                run(
                    LanceEvolve.upsert(t.table()).matchingOn(c).withOperationId("x"),
                    "id: int64, n: int64",
                    List.of(row(3L, 3L))),
        c ->
            t ->
                run(
                    LanceIO.write(t.table())
                        .withMode(LanceIO.WriteMode.APPEND)
                        .withColumns(c)
                        .withOperationId("x"),
                    "id: int64, n: int64",
                    List.of(row(3L, 3L))));
  }

  @ParameterizedTest
  @MethodSource("jobsWithOneDifference")
  void jobOfTheSameKindWithOtherParametersIsRefused(
      Function<String, Function<TestTable, WriteReport>> job) {
    assertThat(job.apply("id").apply(table).isAlreadyCommitted()).isFalse();

    assertThat(job.apply("id").apply(table).isAlreadyCommitted()).isTrue();
    Pipelines.assertRefused(
        table, () -> assertThat(job.apply("n").apply(table)).isNull(), "other columns");
  }

  @Test
  void twoDifferentJobsThatRaceUnderOneIdDoNotBothReportSuccess() {
    WriteResult delete =
        Pipelines.create()
            .apply(LanceEvolve.delete(table.table()).where("id = 0").withOperationId("nightly"));
    append("nightly");

    Pipelines.assertRefused(table, delete::runAndWait, "belongs to another job");
  }

  @Test
  void idOutlivesOurCleanupAndLances() {
    append("nightly");
    cleanUp();
    table.append("id: int64, n: int64", List.of(row(8L, 8L)));
    new Lance(table).cleanUpBefore(table.version());

    WriteReport again = append("nightly");

    assertThat(again.isAlreadyCommitted()).isTrue();
    assertThat(again.getVersionAfter()).isEqualTo(2);
    assertThat(table.readWhere("id = 1")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void jobThatARestoreTookBackIsDoneAgain(boolean byLance) {
    append("first");
    append("second");
    if (byLance) {
      new Lance(table).restore(2);
    } else {
      run(LanceMaintain.restore(table.table(), 2));
    }

    assertThat(append("first").isAlreadyCommitted()).isTrue();
    assertThat(append("second").isAlreadyCommitted()).isFalse();
    assertThat(append("second").isAlreadyCommitted()).isTrue();
    assertThat(table.readWhere("id = 1")).hasSize(2);
  }

  @Test
  void jobThatAnUndoTookBackIsDoneAgain() {
    Supplier<WriteReport> compute =
        () -> run(LanceEvolve.computeColumn(table.table(), "m", "n + 1").withOperationId("add"));
    run(LanceMaintain.undo(table.table(), compute.get().getVersionAfter()));

    assertThat(compute.get().isAlreadyCommitted()).isFalse();
    assertThat(table.read("m")).containsExactly(row(1L));
  }

  @Test
  void idsAreFoundWithoutTheManifestsOfTheirVersions() {
    TableRef ref = table.table().name().locate();
    for (int i = 0; i < 140; i++) {
      new CommitLoop(
              OpenTable.newest(ref),
              JobId.of("job " + i, "append", "", true),
              new SetProperties(Map.of("n", "" + i)),
              Footprint.builder().build(),
              (base, appended) -> "{}")
          .run(new Cancellation());
    }
    LanceMaintain.cleanup(table.table(), Duration.ZERO).deletingUnverified().run();
    Snapshot newest = OpenTable.newest(ref);

    for (int i = 0; i < 140; i++) {
      assertThat(
              OperationIds.find(newest, JobId.of("job " + i, "append", "", true))
                  .map(OperationIds.Entry::version))
          .hasValue(i + 2L);
    }
    assertThat(OperationIds.find(newest, JobId.of("job 140", "append", "", true))).isEmpty();
    assertThat(Manifests.metadata(newest, TableFiles.OPERATION_IDS).orElseThrow())
        .contains("\"format\":1", "\"unsearched\":[]")
        .hasSizeLessThan(4000);
    assertThat(Path.of(table.uri(), "_lance_beam").toFile().list()).hasSize(1);
  }

  @Test
  void idOfAnEarlierReleaseIsFoundAndThenOutlivesACleanup() {
    Map<String, String> properties =
        Map.of(
            "lance-beam.format",
            "1",
            "lance-beam.operation-id",
            "old",
            "lance-beam.checked-version",
            "1",
            "lance-beam.report",
            "{\"operation\":\"append\"}");
    table.change(
        dataset -> {
          try (Transaction transaction =
              new Transaction.Builder()
                  .readVersion(1)
                  .transactionProperties(properties)
                  .operation(new ReserveFragments.Builder().numFragments(1).build())
                  .build()) {
            new CommitBuilder(dataset).execute(transaction).close();
          }
        });
    run(LanceEvolve.alter(table.table()).setProperty("k", "v"));

    assertThat(append("old").isAlreadyCommitted()).isTrue();
    append("new");
    cleanUp();
    assertThat(append("old").isAlreadyCommitted()).isTrue();
  }

  @Test
  void recordOfANewerReleaseIsRefused() {
    UpdateMap newer =
        UpdateMap.builder()
            .updates(Map.of(TableFiles.OPERATION_IDS, "{\"format\":2}"))
            .replace(false)
            .build();
    new Lance(table).commit(UpdateConfig.builder().tableMetadataUpdates(newer).build());

    Pipelines.assertRefused(table, () -> append("nightly"), "newer release");
  }
}
