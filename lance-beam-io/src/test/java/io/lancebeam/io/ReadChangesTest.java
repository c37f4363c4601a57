package io.lancebeam.io;

import static io.lancebeam.testing.Pipelines.assertRefused;
import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.lance.WriteParams;
import org.lance.cleanup.CleanupPolicy;
import org.lance.merge.MergeInsertParams;

class ReadChangesTest {
  private static final String COLUMNS = "id: int64, name: string";

  @TempDir Path folder;
  private TestTable table;

  @BeforeEach
  void threeFragments() {
    table =
        TestTable.in(folder, "t").fragmentRows(2).create(COLUMNS, rows(6, i -> row(i, "n" + i)));
  }

  private ReadChanges from(long version) {
    return LanceIO.readChanges(table.table()).fromVersion(version);
  }

  private static String show(Row change) {
    return change.getValues().stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  private static List<String> read(ReadChanges changes) {
    try (Stream<Row> rows = changes.stream()) {
      return rows.map(ReadChangesTest::show).toList();
    }
  }

  private static void assertGives(ReadChanges changes, String... expected) {
    Pipeline p = Pipelines.create();
    PAssert.that(
            p.apply(changes)
                .apply(MapElements.into(TypeDescriptors.strings()).via(ReadChangesTest::show)))
        .containsInAnyOrder(expected);
    p.run().waitUntilFinish();
  }

  private void move(int id, String name) {
    table.change(
        dataset -> {
          try (ArrowArrayStream stream = TestTable.stream(COLUMNS, List.of(row(id, name)))) {
            dataset
                .mergeInsert(new MergeInsertParams(List.of("id")).withMatchedUpdateAll(), stream)
                .dataset()
                .close();
          }
        });
  }

  @Test
  void withAKeyAMovedRowIsAnUpdateAndACompactionIsNoChange() {
    move(1, "one");
    table.delete("id = 4").append(COLUMNS, List.of(row(null, "new")));
    assertThat(read(from(1)))
        .containsExactlyInAnyOrder("1 n1 delete", "1 one insert", "4 n4 delete", "null new insert");
    table.compact();
    assertGives(
        from(1).withKey("id"),
        "1 n1 update_before",
        "1 one update_after",
        "4 n4 delete",
        "null new insert");
    assertThat(read(from(1).toVersion(2).withKey("id").withColumns("name")))
        .containsExactly("1 n1 update_before", "1 one update_after");
    assertThat(read(from(1).toVersion(2).withKey("id").withColumns("id"))).isEmpty();
    assertThat(read(from(4).withKey("id"))).isEmpty();
    assertThat(read(from(0).toVersion(1))).hasSize(6).allMatch(change -> change.endsWith("insert"));
  }

  @Test
  void readsOnlyTheFragmentsThatChanged() throws IOException {
    table.delete("id = 3");
    List<String> untouched =
        table.get(
            dataset ->
                Stream.of(0, 2)
                    .map(id -> dataset.getFragment(id).metadata().getFiles().get(0).getPath())
                    .toList());
    for (String file : untouched) {
      Files.delete(Path.of(table.uri(), "data", file));
    }
    assertThat(read(from(1).withKey("id"))).containsExactly("3 n3 delete");
  }

  @Test
  void anOverwritesFragmentsAreNotTakenForTheOldOnesOfTheirIds() {
    table.write(WriteParams.WriteMode.OVERWRITE, COLUMNS, List.of(row(7, "a"), row(1, "n1")));
    assertThat(read(from(1))).hasSize(8).noneMatch(change -> change.contains("update"));
    assertThat(read(from(1).withKey("id")))
        .hasSize(6)
        .contains("7 a insert")
        .noneMatch(change -> change.startsWith("1"));
  }

  @Test
  void pollingGivesEachVersionAsItAppears() throws Exception {
    table.delete("id = 0");
    Pipeline p = Pipelines.create("--blockOnRun=false");
    PCollection<Row> changes =
        p.apply(from(1).toVersion(6).withKey("id").polling(Duration.millis(20)));
    PAssert.that(
            changes.apply(MapElements.into(TypeDescriptors.strings()).via(ReadChangesTest::show)))
        .containsInAnyOrder(
            "0 n0 delete 2", "2 n2 update_before 3", "2 two update_after 3", "9 n9 insert 6");
    PipelineResult running = p.run();
    move(2, "two");
    table.compact().append(COLUMNS, List.of(row(9, "n9")));
    assertThat(changes.isBounded()).isEqualTo(PCollection.IsBounded.UNBOUNDED);
    assertThat(running.waitUntilFinish()).isEqualTo(PipelineResult.State.DONE);
  }

  @Test
  void aVersionThatWasCleanedUpIsAnErrorAndNoGap() {
    table
        .change(dataset -> dataset.tags().create("kept", 1))
        .delete("id = 0")
        .delete("id = 1")
        .change(
            dataset ->
                dataset.cleanupWithPolicy(
                    CleanupPolicy.builder()
                        .withBeforeVersion(3)
                        .withErrorIfTaggedOldVersions(false)
                        .build()));
    assertThat(read(from(1))).containsExactly("0 n0 delete", "1 n1 delete");
    assertRefused(table, () -> read(from(2)), "no version 2", "cleanup");
    assertThatThrownBy(() -> assertGives(from(1).toVersion(3).polling(Duration.millis(20))))
        .hasMessageContaining("a cleanup has removed version 2");
  }

  @Test
  void refusesWhatItCannotCompare() {
    table.write(WriteParams.WriteMode.OVERWRITE, "id: int64, name: int32", List.of(row(1, 1)));
    assertRefused(table, () -> read(from(1)), "'name'", "string in version 1");
    assertRefused(table, () -> read(from(2).toVersion(1)), "earlier version");
    assertRefused(table, () -> read(from(1).withKey("sku")), "'sku'");
    assertRefused(table, () -> read(LanceIO.readChanges(table.table())), "fromVersion");
  }
}
