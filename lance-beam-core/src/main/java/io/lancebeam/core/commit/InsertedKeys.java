package io.lancebeam.core.commit;

import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/** Compares the keys that an upsert inserts with those of rows that another writer added. */
final class InsertedKeys {
  /** The other writer's keys are held in memory, up to about this size. */
  private static final long MAX_BYTES = 64 << 20;

  private static final int BYTES_PER_ENTRY = 112;

  private InsertedKeys() {}

  /** Marks the changes whose new rows share no key with those in an operation's files. */
  static BiFunction<Change, TableState, Change> comparing(
      String operationId, Footprint footprint, List<NewFile> files) {
    return (change, after) ->
        !footprint.uniqueKey().isEmpty()
                && change.addsRows()
                && change.asCommitOf(operationId).isEmpty()
                && areAbsentFrom(
                    footprint.uniqueKey(), files, after, change.difference().added().keySet())
            ? change.withKeysDisjoint()
            : change;
  }

  /** False if a key is in both, or if that cannot be ruled out. */
  private static boolean areAbsentFrom(
      List<Column> key, List<NewFile> files, TableState table, Set<Integer> fragments) {
    Map<String, Type> types = table.types();
    if (!key.stream().allMatch(column -> column.type().equals(types.get(column.name())))) {
      return false;
    }
    Scan scan = new Scan(table.snapshot(), key, null);
    Scanners.check(scan);
    List<Scan.Slice> slices =
        fragments.stream()
            .flatMap(id -> scan.slices(table, table.fragment(id), Long.MAX_VALUE).stream())
            .toList();
    Set<ByteBuffer> theirs = new HashSet<>();
    ByteWriter row = new ByteWriter();
    long bytes = 0;
    try (ScanCursor cursor = new ScanCursor(scan, slices)) {
      for (; cursor.next(row); row.clear()) {
        bytes += BYTES_PER_ENTRY + row.size();
        if (bytes > MAX_BYTES) {
          return false;
        }
        theirs.add(ByteBuffer.wrap(row.toArray()));
      }
    }
    Predicate<ByteWriter> isTheirs =
        ours -> theirs.contains(ByteBuffer.wrap(ours.array(), 0, ours.size()));
    return files.stream()
        .filter(file -> file.fragment() == NewFile.NEW_FRAGMENT)
        .noneMatch(file -> DataFiles.anyRow(table.table(), file, key, isTheirs));
  }
}
