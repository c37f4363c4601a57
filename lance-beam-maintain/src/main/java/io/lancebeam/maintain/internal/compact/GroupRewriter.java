package io.lancebeam.maintain.internal.compact;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.Compactions;
import io.lancebeam.core.lance.DataFileWriter;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.beam.sdk.values.Row;

/**
 * Copies the live rows of some fragments into one. Lance's own compaction does that where it can,
 * since it keeps dictionaries. But it empties the blobs after an empty one, and can write lists
 * that it cannot read. So tables with blobs or nested columns get the writer of every other job.
 */
final class GroupRewriter {
  private static final short EXTERNAL_BLOB = 3;

  private GroupRewriter() {}

  private static boolean isSafeForLance(TableState table) {
    Predicate<Type> unsafe =
        type -> type.isRepeated() || type.kind() == Kind.STRUCT || type.kind() == Kind.BLOB;
    return table.columns().stream().noneMatch(column -> column.type().contains(unsafe));
  }

  /** Why the table cannot be rewritten at all, if it cannot. */
  static Optional<String> obstacle(TableState table) {
    try {
      if (!isSafeForLance(table)) {
        table.columns().forEach(table::checkWritable);
      }
      return Optional.empty();
    } catch (InvalidInput e) {
      return Optional.of(
          "Lance does not safely compact blobs or nested columns, and lance-beam cannot take its place: "
              + e.getMessage());
    }
  }

  /** Whether the fragments point to blobs outside the table, which a copy would take in. */
  static boolean hasExternalBlobs(TableState table, List<Integer> fragments) {
    List<Column> blobs =
        table.columns().stream()
            .filter(column -> column.type().kind() == Kind.BLOB)
            .map(column -> column.withType(BeamTypes.BLOB_DESCRIPTOR))
            .toList();
    if (blobs.isEmpty() || table.format().layout() != ArrowTypes.Layout.BLOB_V2) {
      return false;
    }
    ValueDecoder decoder = ValueDecoder.of(BeamTypes.BLOB_DESCRIPTOR);
    ByteWriter row = new ByteWriter();
    try (ScanCursor rows = scan(table, blobs, fragments)) {
      for (; rows.next(row); row.clear()) {
        for (ByteReader in = new ByteReader(row.toArray()); in.hasMore(); ) {
          if (decoder.read(in) instanceof Row blob
              && requireNonNull(blob.getInt16("kind")) == EXTERNAL_BLOB) {
            return true;
          }
        }
      }
    }
    return false;
  }

  static Compactions.Rewritten rewrite(JobContext job, List<Integer> fragments) {
    TableState table = job.state();
    if (isSafeForLance(table)) {
      return Compactions.byLance(job.pin(), fragments);
    }
    List<Column> columns =
        table.tableColumns().stream()
            .filter(
                column ->
                    fragments.stream()
                        .anyMatch(id -> !table.fragment(id).filesOf(column).isEmpty()))
            .map(TableColumn::column)
            .toList();
    try (ScanCursor rows = scan(table, columns, fragments);
        DataFileWriter file = job.newFile(table.format(), columns)) {
      while (rows.advance()) {
        file.copy(rows, Long.MAX_VALUE);
      }
      return Compactions.ofFile(job.pin(), fragments, file.finish(NewFile.MOVED_ROWS, 0), columns);
    }
  }

  private static ScanCursor scan(TableState table, List<Column> columns, List<Integer> fragments) {
    Scan scan = new Scan(table.snapshot(), columns, null);
    return new ScanCursor(
        scan,
        fragments.stream()
            .flatMap(id -> scan.slices(table, table.fragment(id), Long.MAX_VALUE).stream())
            .toList());
  }
}
