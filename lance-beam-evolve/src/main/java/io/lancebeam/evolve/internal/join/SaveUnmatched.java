package io.lancebeam.evolve.internal.join;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.plan.Reducer;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.types.Column;
import io.lancebeam.files.parquet.ParquetWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;

/**
 * Writes unmatched source rows into a folder, as Parquet. Its output goes to the finalizer, so the
 * files are there before the job commits, or fails a validation.
 */
public final class SaveUnmatched {
  private static final long BYTES_PER_FILE = 512 << 20;
  private static final Pattern NAME = Pattern.compile("/unmatched-(\\d{5})\\.parquet");

  private final Shards shards;

  /**
   * Refuses a folder that holds anything but the files of an earlier run, which a real run
   * replaces.
   */
  public SaveUnmatched(JobContext job, Input source, String folder) {
    Storage.checkScheme(folder);
    Storage storage = job.table().storage();
    Errors.require(
        storage.stat(folder).isEmpty()
            && storage.list(folder).stream()
                .allMatch(file -> NAME.matcher(file.uri().substring(folder.length())).matches()),
        "Cannot write the unmatched rows to %s: it is a file, or holds other files. Name a new or empty folder.",
        folder);
    Errors.require(
        !(source instanceof Input.FromSource files
            && (files.location() + "/").startsWith(folder + "/")),
        "Cannot write the unmatched rows to %s: the job reads its source from there. Name another folder.",
        folder);
    Errors.require(
        !job.isDryRun() || storage.list(folder).isEmpty(),
        "Cannot write the unmatched rows to %s: it holds those of an earlier run, and a dry run replaces nothing. Name a new or empty folder.",
        folder);
    ParquetWriter.check(source.columns());
    this.shards =
        new Shards(
            job,
            source.columns(),
            folder,
            (int) Math.min(1 << 12, 1 + source.bytes().orElse(0) / BYTES_PER_FILE));
  }

  public Flow<TaskResult> write(Flow<byte[]> chunks) {
    int count = shards.count();
    // With an empty chunk each, all files are written, and so replace those of an earlier run.
    List<Keyed> seeds =
        LongStream.range(0, count).mapToObj(shard -> new Keyed(shard, new byte[0])).toList();
    Flow<Keyed> rows =
        chunks.map(
            "Shard", chunk -> new Keyed(Math.floorMod(Arrays.hashCode(chunk), count), chunk));
    return Flow.shuffle(
        "WriteParquet", Flow.union("WithSeed", List.of(rows, Flow.of("Seed", seeds))), shards);
  }

  private record Shards(JobContext job, List<Column> columns, String folder, int count)
      implements Reducer<TaskResult> {
    @Override
    public Group<TaskResult> open(long shard) {
      SpillBuffer chunks = new SpillBuffer(job.memoryBudget() / 4);
      return new Group<>() {
        @Override
        public void add(byte[] chunk) {
          chunks.add(chunk);
        }

        @Override
        public void finish(Consumer<TaskResult> out) {
          Storage storage = job.table().storage();
          storage.write(
              folder + "/unmatched-%05d.parquet".formatted(shard),
              file -> ParquetWriter.write(columns, chunks.iterator(), file));
          for (FileInfo file : shard == 0 ? storage.list(folder) : List.<FileInfo>of()) {
            Matcher name = NAME.matcher(file.uri().substring(folder.length()));
            if (name.matches() && Integer.parseInt(name.group(1)) >= count) {
              storage.deleteQuietly(file.uri());
            }
          }
          out.accept(TaskResult.EMPTY);
        }

        @Override
        public void close() {
          chunks.close();
        }
      };
    }
  }
}
