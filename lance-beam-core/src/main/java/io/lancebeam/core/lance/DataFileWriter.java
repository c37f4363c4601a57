package io.lancebeam.core.lance;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.ListEncodings;
import io.lancebeam.core.lance.workaround.NullStructs;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Packs the rows of one data file into batches. Closing it before {@link #finish} abandons the
 * file.
 */
public final class DataFileWriter implements AutoCloseable {
  private static final int BATCH_BYTES = 2 << 20;
  private static final int BATCH_ROWS = 1 << 16;
  private static final int MIN_ROWS_COPIED = 4;

  private final TableRef table;
  private final Format format;
  private final List<Column> columns;
  private final BatchBuilder batch;
  private final boolean losesNullStructs;
  private final boolean onePage;

  /** Null if the rows are only validated. */
  private final @Nullable FileSink sink;

  private final ByteWriter cells = new ByteWriter();
  private final ByteReader cellsIn = new ByteReader();

  private boolean copying = true;
  private long rows;

  private DataFileWriter(TableRef table, Format format, List<Column> columns, boolean stores) {
    this.table = table;
    this.format = format;
    this.columns = columns;
    this.losesNullStructs =
        !format.keepsNullStructs()
            && columns.stream()
                .anyMatch(column -> column.type().contains(type -> type.kind() == Kind.STRUCT));
    Schema schema = Schemas.toSchema(columns, format);
    this.batch = new BatchBuilder(columns, schema);
    this.onePage = ListEncodings.needsOnePage(columns, format);
    this.sink = stores ? new FileSink(table, format, columns, schema) : null;
  }

  /** Begins a file in the table's folder. The columns must have passed the format's checks. */
  public static DataFileWriter create(TableRef table, Format format, List<Column> columns) {
    return new DataFileWriter(table, format, columns, true);
  }

  /**
   * A writer that validates its rows as any other does, and stores nothing. Its file has no name.
   */
  public static DataFileWriter discarding(TableRef table, Format format, List<Column> columns) {
    return new DataFileWriter(table, format, columns, false);
  }

  /** Reads one row's cells. */
  public void add(ByteReader in) {
    if (losesNullStructs) {
      NullStructs.refuse(columns, new ByteReader().at(in.array(), in.position()), table);
    }
    batch.append(in);
    added(1);
  }

  /**
   * Adds the cursor's row, which is of this file's columns. Where that is faster, it also adds
   * those that follow with no gap and lie before an offset, and moves the cursor to the last of
   * them.
   */
  public void copy(ScanCursor cursor, long endOffset) {
    int count = cursor.adjacentRows(endOffset);
    if (count >= MIN_ROWS_COPIED && copying && (copying = canCopy(cursor.batch()))) {
      copy(cursor.batch(), cursor.skip(count - 1), count);
    } else {
      cells.clear();
      cursor.write(0, columns.size(), cells);
      add(cellsIn.at(cells.array(), 0));
    }
  }

  /** Whether the types of a batch of this file's columns let it be copied buffer by buffer. */
  public boolean canCopy(LoadedBatch from) {
    return batch.canCopy(from);
  }

  /** Adds a range of a batch that {@link #canCopy} accepts. */
  public void copy(LoadedBatch from, int first, int count) {
    batch.copy(from, first, count);
    added(count);
  }

  /** Adds rows that hold no value. */
  public void pad(long count) {
    for (long i = 0; i < count; i++) {
      batch.appendPadding();
      added(1);
    }
  }

  public long rows() {
    return rows;
  }

  private void added(int count) {
    rows += count;
    if (onePage
        ? batch.bytes() >= ListEncodings.ONE_PAGE_BYTES
        : batch.bytes() >= BATCH_BYTES || batch.rows() >= BATCH_ROWS) {
      flush();
    }
  }

  private void flush() {
    Optional<Column> unreadable =
        onePage ? ListEncodings.unreadable(columns, batch) : Optional.empty();
    if (unreadable.isPresent()) {
      throw Errors.invalid(
          "Column %s cannot be written to %s: in format %s, Lance cannot read lists below NULL structs, or lists of booleans, with so many NULL or empty ones. Make the list a column of its own, use smaller fragments, or store booleans as int8.",
          Errors.quote(unreadable.get().name()), table, format);
    }
    ArrowRecordBatch full = batch.drain(Native.allocator());
    if (sink == null) {
      full.close();
    } else {
      sink.add(full);
    }
  }

  /** Ends a file of at least one row. See {@link NewFile} for the arguments. */
  public NewFile finish(int fragment, long order) {
    if (batch.rows() > 0) {
      flush();
    }
    return sink == null
        ? new NewFile(fragment, order, "", rows, 0, List.of(), List.of(), 0, 0)
        : sink.finish(fragment, order, rows);
  }

  @Override
  public void close() {
    if (sink != null) {
      sink.close();
    }
  }
}
