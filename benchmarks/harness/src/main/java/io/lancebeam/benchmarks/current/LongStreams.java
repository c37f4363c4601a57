package io.lancebeam.benchmarks.current;

import io.lancebeam.benchmarks.current.KeepingCurrent.Figure;
import io.lancebeam.benchmarks.data.Column;
import io.lancebeam.benchmarks.files.LanceFiles;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.testing.TestStream;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.Duration;

/**
 * A streaming upsert of 1,000 commits into an indexed table, with nothing to compact it. Each batch
 * updates 20 random rows and inserts 20.
 */
final class LongStreams {
  private static final int KEYS = 20;
  private static final int PERIODS = 10;
  private static final Duration EVERY = Duration.standardSeconds(1);
  private static final Schema ROW =
      Schema.builder()
          .addStringField("biz_key")
          .addInt64Field("id")
          .addDoubleField("score")
          .build();

  private static final List<Long> COMMITTED_AT = new CopyOnWriteArrayList<>();
  private static final List<Long> HEAP = new CopyOnWriteArrayList<>();

  private LongStreams() {}

  static List<Figure> run(Path scratch, int shrink) throws IOException {
    int commits = Math.max(2 * PERIODS, 1000 / shrink);
    List<Figure> figures = new ArrayList<>();
    run(scratch.resolve("stream.lance"), 4_000_000 / shrink, commits);
    int period = commits / PERIODS;
    for (int i = 0; i < PERIODS; i++) {
      String which = "commits %d to %d".formatted(i * period + 1, (i + 1) * period);
      figures.add(
          new Figure("stream", "median ms, " + which, medianMillis(i * period, (i + 1) * period)));
      figures.add(new Figure("stream", "heap MiB after " + which, HEAP.get(i) / 1048576.0));
    }
    run(scratch.resolve("larger.lance"), 16_000_000 / shrink, period);
    figures.add(
        new Figure(
            "stream",
            "median ms, commits 1 to %d, on four times the rows".formatted(period),
            medianMillis(0, period)));
    return figures;
  }

  private static double medianMillis(int from, int to) {
    return IntStream.range(from + 1, to)
            .mapToLong(i -> COMMITTED_AT.get(i) - COMMITTED_AT.get(i - 1))
            .sorted()
            .toArray()[(to - from - 1) / 2]
        / 1e6;
  }

  private static void run(Path folder, int rows, int commits) throws IOException {
    COMMITTED_AT.clear();
    HEAP.clear();
    LanceFiles.generate(folder, Column.NARROW_TABLE, rows, 8, "2.1");
    LanceFiles.index(folder, Column.BIZ_KEY);
    LanceTable table = LanceTable.at(folder.toString());
    SplittableRandom random = new SplittableRandom(1);
    Set<Long> written = new HashSet<>();
    TestStream.Builder<Row> stream = TestStream.create(ROW);
    for (long batch = 0; batch < commits; batch++) {
      double score = 2 + batch;
      Row[] batchRows =
          LongStream.concat(
                  random.longs(KEYS, 0, rows),
                  LongStream.range(rows + batch * KEYS, rows + (batch + 1) * KEYS))
              .peek(written::add)
              .mapToObj(
                  id ->
                      Row.withSchema(ROW).addValues(Column.BIZ_KEY.valueAt(id), id, score).build())
              .toArray(Row[]::new);
      stream =
          stream
              .addElements(batchRows[0], Arrays.copyOfRange(batchRows, 1, batchRows.length))
              .advanceProcessingTime(EVERY.plus(Duration.millis(1)));
    }
    WriteResult result =
        KeepingCurrent.pipeline()
            .apply(stream.advanceWatermarkToInfinity())
            .apply(
                LanceEvolve.upsert(table)
                    .matchingOn("biz_key")
                    .keepingGreatest("score")
                    .withTriggeringFrequency(EVERY));
    result
        .getReport()
        .apply(MapElements.into(TypeDescriptors.booleans()).via(report -> note(commits / PERIODS)));
    KeepingCurrent.check(
        result.runAndWait().getVersionAfter() == 2 + commits, "a batch made no version");
    try (Stream<Row> changed = LanceIO.read(table).withFilter("score >= 2").stream()) {
      KeepingCurrent.check(changed.count() == written.size(), "a key is lost or repeated");
    }
  }

  private static boolean note(int period) {
    COMMITTED_AT.add(System.nanoTime());
    if (COMMITTED_AT.size() % period == 0) {
      System.gc();
      HEAP.add(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
    }
    return true;
  }
}
