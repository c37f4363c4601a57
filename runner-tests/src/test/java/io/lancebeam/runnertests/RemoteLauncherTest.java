package io.lancebeam.runnertests;

import static io.lancebeam.testing.TestTable.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.ConflictException;
import io.lancebeam.io.WriteResult;
import io.lancebeam.testing.TestTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A launcher that learns nothing from its runner, and finds the outcome in the report location. */
@ParameterizedClass
@EnumSource(names = {"DIRECT", "SPARK", "FLINK"})
@Tag("slow")
class RemoteLauncherTest {
  @Parameter Runner runner;
  @TempDir Path folder;
  private TestTable table;
  private WriteResult job;

  @BeforeEach
  void buildAJob() {
    table = TestTable.in(folder, "t").create("k: int32, v: int32", List.of(row(1, 2), row(2, 3)));
    job =
        runner
            .pipeline("--lanceReportLocation=" + folder.resolve("reports"))
            .apply(LanceEvolve.computeColumn(table.table(), "w", "v * 2"));
  }

  /** The table is moved away afterwards, so that it cannot tell the outcome. */
  private Throwable runAndForget() throws IOException {
    Throwable failure = catchThrowable(() -> job.getPipeline().run().waitUntilFinish());
    Files.move(Path.of(table.uri()), folder.resolve("moved.lance"));
    return failure;
  }

  @Test
  void findsTheReport() throws IOException {
    assertThatThrownBy(job::readReport).hasMessageContaining("left no outcome");
    assertThat(runAndForget()).isNull();
    assertThat(job.readReport().getVersionAfter()).isEqualTo(2);
    assertThat(job.readReport().getRowsMatched()).hasValue(2);
    assertThat(TestTable.in(folder, "moved").read("w")).containsExactly(row(4L), row(6L));
  }

  @Test
  void findsTheConflict() throws IOException {
    table.change(dataset -> dataset.dropColumns(List.of("v")));
    assertThat(runAndForget()).isNotNull();
    assertThatThrownBy(job::readReport)
        .isInstanceOfSatisfying(
            ConflictException.class,
            conflict ->
                assertThat(row(conflict.getVersion(), conflict.getOperation()))
                    .containsExactly(2L, "Project"));
  }
}
