package io.lancebeam.core.write;

import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.DataFileWriter;
import io.lancebeam.core.lance.RowChecks;
import io.lancebeam.core.plan.Mapper;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes rows into new fragments of at most a given size. */
public final class NewFragments implements Mapper.Bundle<byte[], TaskResult> {
  /** Lance's own default. */
  public static final int DEFAULT_ROWS = 1 << 20;

  /** Where new rows go, and what they hold. */
  public record Target(
      JobContext job, Format format, List<Column> columns, int maxRows, RowChecks checks)
      implements Serializable {}

  private final Target target;
  private final long firstOrder;
  private final List<NewFile> files = new ArrayList<>();
  private @Nullable DataFileWriter file;
  private long rows;
  private final RowChecks.Batch checks;

  /** For each input of the checks, its place among the columns, or -1 if it is NULL in all rows. */
  private final int[] checked;

  private final int[] starts;
  private final ByteWriter inputs = new ByteWriter();

  /** The fragments are placed by their order, which counts on from {@code firstOrder}. */
  public NewFragments(Target target, long firstOrder) {
    this.target = target;
    this.firstOrder = firstOrder;
    this.checks = target.checks().enforce();
    List<String> names = Column.names(target.columns());
    this.checked =
        target.checks().inputs().stream().mapToInt(input -> names.indexOf(input.name())).toArray();
    this.starts = new int[names.size() + 1];
  }

  /** Reads one row. */
  public void add(ByteReader in) {
    rows++;
    if (!target.checks().checks().isEmpty()) {
      check(new ByteReader().at(in.array(), in.position()));
    }

    if (file == null) {
      file = target.job().newFile(target.format(), target.columns());
    }
    file.add(in);
    if (file.rows() == target.maxRows()) {
      endFile();
    }
  }

  private void check(ByteReader in) {
    Cells.index(target.columns(), in, starts, 0);
    inputs.clear();
    for (int place : checked) {
      if (place < 0) {
        inputs.writeByte(Cells.NULL);
      } else {
        inputs.write(in.array(), starts[place], starts[place + 1] - starts[place]);
      }
    }
    checks.add(-1, inputs);
  }

  @Override
  public void add(byte[] chunk, Consumer<TaskResult> out) {
    addAll(chunk);
  }

  /** Reads a chunk of rows. */
  public void addAll(byte[] chunk) {
    for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
      add(in);
    }
  }

  private void endFile() {
    checks.flush();
    if (file != null) {
      files.add(file.finish(NewFile.NEW_FRAGMENT, firstOrder + files.size()));
    }
    close();
  }

  @Override
  public void finish(Consumer<TaskResult> out) {
    out.accept(finish());
  }

  public TaskResult finish() {
    endFile();
    return TaskResult.of(files).plus(Count.ROWS_INSERTED, rows);
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
      file = null;
    }
  }
}
