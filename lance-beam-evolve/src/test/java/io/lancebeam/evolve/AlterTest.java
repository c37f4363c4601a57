package io.lancebeam.evolve;

import static io.lancebeam.testing.Pipelines.assertRefused;
import static io.lancebeam.testing.Pipelines.run;
import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.io.ColumnType;
import io.lancebeam.io.InvalidInputException;
import io.lancebeam.io.WriteReport;
import io.lancebeam.testing.TestTable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.lance.Dataset;

class AlterTest {
  @TempDir Path folder;
  private TestTable table;
  private LanceEvolve.Alter alter;

  @BeforeEach
  void threeRows() {
    table =
        TestTable.in(folder, "t")
            .fragmentRows(2)
            .create(
                "id: int32 not null, f: float32, s: string", rows(4, i -> row(i, i / 2f, "s" + i)))
            .delete("id = 1");
    alter = LanceEvolve.alter(table.table());
  }

  @Test
  void addsRenamesAndDropsInOneVersionWithNoDataFile() {
    table.index("s");
    WriteReport report =
        run(alter.addColumn("f", ColumnType.DATE).drop("f").rename("s", "id").rename("id", "s"));
    assertThat(table.schema())
        .containsExactly("s: Int(32, true) not null", "id: Utf8", "f: Date(DAY)");
    assertThat(table.readWhere("id = 's2'")).containsExactly(row(2, "s2", null));
    assertThat(table.<List<String>>get(Dataset::listIndexes)).containsExactly("s_idx");
    assertThat(List.of(report.getVersionAfter(), report.getBytesWritten())).containsExactly(4L, 0L);
    assertThat(table.readVersion(1)).hasSize(4).startsWith(row(0, 0f, "s0"));
  }

  @Test
  void widensAColumnInItsPlace() {
    run(
        alter
            .widen("id", ColumnType.INT64)
            .widen("f", ColumnType.FLOAT64)
            .rename("f", "d")
            .addColumn("x", ColumnType.STRING));
    assertThat(table.schema())
        .containsExactly(
            "id: Int(64, true) not null", "d: FloatingPoint(DOUBLE)", "s: Utf8", "x: Utf8");
    assertThat(table.read())
        .containsExactly(
            row(0L, 0.0, "s0", null), row(2L, 1.0, "s2", null), row(3L, 1.5, "s3", null));
  }

  @Test
  void setsPropertiesAndKeepsTheOthers() {
    run(alter.setProperty("a", "1"));
    run(alter.setProperty("b", "2"));
    assertThat(table.<Map<String, String>>get(Dataset::getConfig))
        .containsEntry("a", "1")
        .containsEntry("b", "2");
  }

  @Test
  void refusesWhatWouldLoseValuesOrBreakTheTable() {
    table.index("id");
    assertRefused(table, () -> run(alter.widen("id", ColumnType.INT64)), "index 'id_idx'");
    assertRefused(table, () -> run(alter.widen("f", ColumnType.parse("float16"))), "no widening");
    assertRefused(
        table, () -> run(alter.addColumn("x", ColumnType.parse("string not null"))), "NOT NULL");
    assertRefused(table, () -> run(alter.addColumn("s", ColumnType.STRING)), "'s' exists already");
    assertRefused(table, () -> run(alter.rename("s", "f")), "'f' exists already");
    assertRefused(table, () -> run(alter.rename("s", "a.b")), "no dot");
    assertRefused(table, () -> run(alter.drop("nope")), "no column 'nope'");
    assertRefused(table, () -> run(alter.drop("id", "f", "s")), "every column");
    assertRefused(
        table,
        () -> run(alter.drop("id", "f", "s").addColumn("x", ColumnType.STRING)),
        "could not read it");
    assertRefused(table, () -> run(alter.drop("s").setProperty("a", "1")), "two jobs");
    assertRefused(table, () -> run(alter), "changes nothing");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void noSequenceLeavesTheTableUnreadableOrBringsOldValuesBack(int seed) {
    Random random = new Random(seed);
    table =
        TestTable.in(folder, "random")
            .format("2." + (seed - 1))
            .fragmentRows(1)
            .create("a: int16, b: int16", rows(2, i -> row(1, 2)));
    alter = LanceEvolve.alter(table.table());
    Map<String, Long> model = new HashMap<>(Map.of("a", 1L, "b", 2L));
    int done = 0;
    for (long step = 10; step < 50; step++) {
      String name = "abcd".substring(random.nextInt(4)).substring(0, 1);
      String other = "abcd".substring(random.nextInt(4)).substring(0, 1);
      long before = table.version();
      try {
        switch (random.nextInt(5)) {
          case 0 -> {
            run(alter.addColumn(name, ColumnType.parse("int16")));
            model.put(name, null);
          }
          case 1 -> {
            run(alter.drop(name));
            model.remove(name);
          }
          case 2 -> {
            run(alter.rename(name, other));
            model.put(other, model.remove(name));
          }
          case 3 ->
              run(alter.widen(name, random.nextBoolean() ? ColumnType.INT32 : ColumnType.INT64));
          default -> {
            run(
                LanceEvolve.computeColumn(table.table(), name, Long.toString(step))
                    .withOutput(name, ColumnType.parse("int16")));
            model.put(name, step);
          }
        }
        done++;
      } catch (InvalidInputException refused) {
        assertThat(table.version()).isEqualTo(before);
      }
      assertThat(table.schema()).hasSize(model.size());
      model.forEach(
          (column, value) ->
              assertThat(table.read(column))
                  .extracting(row -> Objects.toString(row.get(0)))
                  .containsExactly(String.valueOf(value), String.valueOf(value)));
    }
    assertThat(done).isGreaterThan(12);
  }
}
