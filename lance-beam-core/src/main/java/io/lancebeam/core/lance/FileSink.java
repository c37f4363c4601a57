package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.lancebeam.core.FaultInjection;
import io.lancebeam.core.lance.workaround.NullBlobs;
import io.lancebeam.core.sql.BatchStream;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;
import org.lance.FragmentMetadata;

/**
 * Writes batches into one data file under a fresh name, holding a few at a time. Lance encodes on
 * another thread, so the caller's code never runs inside a native call.
 */
final class FileSink {
  private static final Counter FILES = Metrics.counter("lance-beam", "filesWritten");
  private static final Counter BYTES = Metrics.counter("lance-beam", "bytesWritten");

  private final TableRef table;
  private final Format format;
  private final List<Column> columns;

  private final BlockingQueue<Optional<ArrowRecordBatch>> queue = new ArrayBlockingQueue<>(1);
  private final FutureTask<List<FragmentMetadata>> writing;

  private final Schema schema;

  /** The columns that had a batch of vectors with only NULL elements. */
  private final Set<String> nullElements = new HashSet<>();

  /** The blob columns that had a NULL, if the format is 2.2. */
  private final Set<String> nullBlobs = new HashSet<>();

  private volatile boolean abandoned;

  FileSink(TableRef table, Format format, List<Column> columns, Schema schema) {
    FaultInjection.BEFORE_FILE.reached();
    this.table = table;
    this.format = format;
    this.columns = columns;
    this.schema = schema;
    this.writing = new FutureTask<>(this::write);
    Thread thread = new Thread(writing, "lance-beam-file-writer");
    thread.setDaemon(true);
    thread.start();
  }

  private List<FragmentMetadata> write() {
    try (ArrowArrayStream stream = BatchStream.export(Native.allocator(), schema, this::take)) {
      return CredentialFeed.write(table)
          .allocator(Native.allocator())
          .data(stream)
          .dataStorageVersion(format.version())
          .maxRowsPerFile(Integer.MAX_VALUE)
          .maxBytesPerFile(Long.MAX_VALUE)
          .execute();
    }
  }

  private Optional<ArrowRecordBatch> take() throws IOException {
    try {
      Optional<ArrowRecordBatch> next = queue.take();
      if (abandoned) {
        next.ifPresent(ArrowRecordBatch::close);
        throw new IOException("The file was abandoned");
      }
      return next;
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  /** Takes the batch over, and closes it. */
  void add(ArrowRecordBatch batch) {
    PeekingIterator<ArrowFieldNode> nodes = Iterators.peekingIterator(batch.getNodes().iterator());
    for (int i = 0; i < columns.size(); i++) {
      Field field = schema.getFields().get(i);
      if (columns.get(i).type().kind() == Kind.BLOB
          && !field.getChildren().isEmpty()
          && nodes.peek().getNullCount() > 0) {
        nullBlobs.add(field.getName());
      }
      if (hasOnlyNullElements(field, nodes)) {
        nullElements.add(field.getName());
      }
    }
    send(Optional.of(batch));
  }

  /** Consumes the nodes of a field and of all below it. */
  private static boolean hasOnlyNullElements(Field field, PeekingIterator<ArrowFieldNode> nodes) {
    ArrowFieldNode own = nodes.next();
    boolean found =
        field.getType() instanceof ArrowType.FixedSizeList
            && own.getNullCount() < own.getLength()
            && nodes.peek().getNullCount() == nodes.peek().getLength();
    for (Field child : field.getChildren()) {
      found |= hasOnlyNullElements(child, nodes);
    }
    return found;
  }

  private void send(Optional<ArrowRecordBatch> next) {
    try {
      while (!queue.offer(next, 50, TimeUnit.MILLISECONDS)) {
        if (writing.isDone()) {
          next.ifPresent(ArrowRecordBatch::close);
          throw new IllegalStateException("Lance stopped early, after " + result());
        }
      }
    } catch (InterruptedException e) {
      next.ifPresent(ArrowRecordBatch::close);
      throw interrupted(e);
    }
  }

  private List<FragmentMetadata> result() {
    try {
      return writing.get();
    } catch (ExecutionException e) {
      throw table.storage().failure("write to", table.uri(), requireNonNull(e.getCause()));
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  private static RuntimeException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted while writing a data file", e);
  }

  NewFile finish(int fragment, long order, long rows) {
    send(Optional.empty());
    List<FragmentMetadata> written = result();
    if (written.size() != 1
        || written.get(0).getFiles().size() != 1
        || written.get(0).getPhysicalRows() != rows) {
      throw new IllegalStateException(
          "Expected one file of " + rows + " rows, but Lance wrote " + written);
    }
    NewFile file = DataFiles.describe(written.get(0).getFiles().get(0), fragment, order, rows);
    if (!nullBlobs.isEmpty()) {
      NullBlobs.reveal(table, file, nullBlobs);
    }
    DataFiles.readBackLists(table, file, columns, nullElements);
    FaultInjection.AFTER_FILE.reached();
    FILES.inc();
    BYTES.inc(file.bytes());
    return file;
  }

  /** Abandons the file, unless it has been finished. */
  void close() {
    abandoned = true;
    do {
      Optional<ArrowRecordBatch> unsent = queue.poll();
      if (unsent != null) {
        unsent.ifPresent(ArrowRecordBatch::close);
      }
    } while (!queue.offer(Optional.empty()));
  }
}
