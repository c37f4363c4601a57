package io.lancebeam.evolve;

import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.io.DataSource;
import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.Pipelines;
import io.lancebeam.testing.TestTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An update copies the rows between its changes in ranges, from a fragment of several batches. */
class KeptRowsTest {
  private static final int ROWS = 70_000;
  private static final String COLUMNS =
      "id: int64, text: string, large: large_string, small: int16, real: float64";

  @TempDir Path folder;

  private static List<Object> row(int id, int edition) {
    return TestTable.row(
        (long) id,
        id % 7 == 0 ? null : "t".repeat(id % 5) + (id + edition),
        id % 11 == 0 ? null : id % 13 == 0 ? "" : "l" + (id + edition),
        id % 3 == 0 ? null : (Object) (short) (id + edition),
        id + edition + 0.5);
  }

  /** The first change lies in the first batch, which is still loaded, or in a later one. */
  @ParameterizedTest
  @CsvSource({"2.0, 100", "2.1, 100", "2.2, 40000"})
  void rowsAroundChangesAndDeletionsKeepTheirValues(String format, int first) {
    TestTable table =
        TestTable.in(folder, "t")
            .format(format)
            .create(COLUMNS, TestTable.rows(ROWS, id -> row(id, 0)))
            .delete("id = 3 OR id = 50000 OR id = 69999");
    Set<Integer> changed = Set.of(first, first + 1, first + 3, first + 9, 49_999, 65_536, 66_001);
    List<List<Object>> source =
        IntStream.concat(IntStream.of(17), changed.stream().mapToInt(id -> id))
            .mapToObj(id -> row(id, changed.contains(id) ? 1 : 0))
            .toList();

    Pipelines.run(
        LanceEvolve.updateColumns(table.table(), "text", "large", "small", "real")
            .matchingOn("id")
            .from(DataSource.parquet(Inputs.parquet(folder, COLUMNS, source).toString())));

    List<List<Object>> read = table.read();
    assertThat(read).hasSize(ROWS - 3);
    for (List<Object> row : read) {
      int id = ((Long) row.get(0)).intValue();
      assertThat(row).isEqualTo(row(id, changed.contains(id) ? 1 : 0));
    }
  }
}
