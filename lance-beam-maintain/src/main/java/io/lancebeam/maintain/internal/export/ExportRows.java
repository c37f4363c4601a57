package io.lancebeam.maintain.internal.export;

import com.google.common.io.CountingOutputStream;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.UpdateFragments;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.LanceSource;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.files.parquet.ParquetWriter;
import io.lancebeam.files.text.JsonLinesWriter;
import io.lancebeam.files.text.SchemaFile;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * Writes a snapshot's rows into a folder, in files whose names keep the table's order.
 *
 * @param columns none for all
 */
public record ExportRows(
    String folder, Format format, List<String> columns, @Nullable SqlText filter)
    implements Maintenance {
  private static final long MIN_FILE_BYTES = 32 << 20;
  private static final long MAX_FILE_BYTES = 512 << 20;
  private static final int USUAL_FILES = 16;
  private static final int CHUNK_BYTES = 256 << 10;

  /** The values of the public {@code ExportFormat}. */
  public enum Format {
    PARQUET,
    JSON_LINES
  }

  private record Exported(long rows, long bytes) implements Serializable {}

  /** Any table that can be read can be exported. */
  @Override
  public void check(JobContext job) {}

  @Override
  public Work<?> plan(JobContext job) {
    TableState table = job.state();
    Storage storage = job.table().storage();
    Storage.checkScheme(folder);
    Errors.require(
        !(folder + "/").startsWith(job.table().uri() + "/"),
        "Cannot export %s to %s, which is inside the table. Name another folder.",
        job.table(),
        folder);
    Errors.require(
        storage.stat(folder).isEmpty() && storage.list(folder).isEmpty(),
        "Cannot export %s to %s: it is a file, or holds files. Name a new or empty folder.",
        job.table(),
        folder);
    Scan scan =
        new Scan(
            table.snapshot(), columns.isEmpty() ? table.columns() : table.columns(columns), filter);
    if (format == Format.PARQUET) {
      ParquetWriter.check(scan.columns());
    }
    List<LanceSource.TableSplit> splits = LanceSource.splits(scan);
    long target =
        Math.max(
            MIN_FILE_BYTES,
            Math.min(MAX_FILE_BYTES, splits.stream().mapToLong(Split::bytes).sum() / USUAL_FILES));
    List<List<Scan.Slice>> files = new ArrayList<>(List.of(new ArrayList<>()));
    long bytes = 0;
    for (LanceSource.TableSplit split : splits) {
      if (bytes >= target) {
        files.add(new ArrayList<>());
        bytes = 0;
      }
      files.get(files.size() - 1).add(split.slice());
      bytes += split.bytes();
    }
    return new Exporting(this, scan, files);
  }

  /** A retry replaces the file. A dry run writes it to nowhere, and so counts alike. */
  private Exported write(JobContext job, Scan scan, List<Scan.Slice> slices, String name) {
    long[] rows = {0};
    try (ScanCursor cursor = new ScanCursor(scan, slices)) {
      Iterator<byte[]> chunks =
          Stream.generate(
                  () -> {
                    ByteWriter chunk = new ByteWriter();
                    long before = rows[0];
                    while (chunk.size() < CHUNK_BYTES && cursor.next(chunk)) {
                      rows[0]++;
                    }
                    Metrics.counter("lance-beam", "rowsRead").inc(rows[0] - before);
                    return chunk.toArray();
                  })
              .takeWhile(chunk -> chunk.length > 0)
              .iterator();
      Storage.Content content = out -> encode(scan.columns(), chunks, out);
      long bytes =
          job.isDryRun()
              ? sizeOf(content)
              : job.table().storage().write(folder + "/" + name, content);
      Metrics.counter("lance-beam", "filesWritten").inc();
      return new Exported(rows[0], bytes);
    }
  }

  private void encode(List<Column> schema, Iterator<byte[]> chunks, OutputStream out)
      throws IOException {
    if (format == Format.PARQUET) {
      ParquetWriter.write(schema, chunks, out);
    } else {
      JsonLinesWriter writer = new JsonLinesWriter(schema, out);
      while (chunks.hasNext()) {
        writer.addAll(chunks.next());
      }
      writer.finish();
    }
  }

  private String extension() {
    return format == Format.PARQUET ? "parquet" : "jsonl";
  }

  private static long sizeOf(Storage.Content content) {
    try (CountingOutputStream out = new CountingOutputStream(OutputStream.nullOutputStream())) {
      content.writeTo(out);
      return out.getCount();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private record Exporting(ExportRows export, Scan scan, List<List<Scan.Slice>> files)
      implements Work<Exported> {
    @Override
    public Plan.Step describe() {
      return new Plan.Step(
          Plan.Stage.WRITE,
          export.extension(),
          "%s in %d files of %s"
              .formatted(Errors.quote(Column.names(scan.columns())), files.size(), export.folder));
    }

    @Override
    public List<Task<Exported>> tasks(JobContext job) {
      String names =
          "part-%0"
              + Math.max(5, Integer.toString(files.size()).length())
              + "d."
              + export.extension();
      return IntStream.range(0, files.size())
          .mapToObj(i -> task(export, scan, files.get(i), String.format(Locale.ROOT, names, i)))
          .toList();
    }

    private static Task<Exported> task(
        ExportRows export, Scan scan, List<Scan.Slice> slices, String name) {
      return job -> export.write(job, scan, slices, name);
    }

    @Override
    public TaskResult count(List<Exported> results) {
      return TaskResult.of(Count.ROWS_EXPORTED, results.stream().mapToLong(Exported::rows).sum())
          .plus(Count.FILES_WRITTEN, results.size())
          .plus(Count.BYTES_WRITTEN, results.stream().mapToLong(Exported::bytes).sum());
    }

    /** It marks the folder as complete, and has nothing to commit. */
    @Override
    public Operation operation(JobContext job, List<Exported> results) {
      Storage storage = job.table().storage();
      if (export.format == Format.JSON_LINES) {
        storage.write(
            export.folder + "/" + SchemaFile.NAME,
            out -> out.write(SchemaFile.toBytes(scan.columns())));
      }
      storage.write(export.folder + "/_SUCCESS", out -> {});
      return UpdateFragments.appending(List.of()).of(List.of());
    }
  }
}
