package io.lancebeam.io.internal.changes;

import com.google.common.base.Suppliers;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Versions;
import io.lancebeam.core.job.Chunks;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.OneTask;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one version's rows differ from an earlier one's.
 *
 * @param columns all nullable
 * @param key none if rows are told by their addresses, and after a compaction by their values
 */
public record Diff(Snapshot from, Snapshot to, List<Column> columns, List<String> key)
    implements Serializable {
  /** Validates the user's choice of columns, which are all if null, against the later version. */
  public static Diff of(
      Snapshot from, TableState to, @Nullable List<String> names, List<String> key) {
    to.columns(key)
        .forEach(
            part ->
                Compatibility.checkKeys(part, to.table().toString(), part, to.table().toString()));
    List<Column> columns =
        names == null
            ? to.columns()
            : to.columns(
                Stream.concat(key.stream().filter(part -> !names.contains(part)), names.stream())
                    .toList());
    return new Diff(
            from,
            to.snapshot(),
            columns.stream().map(column -> column.withNullable(true)).toList(),
            key)
        .validated();
  }

  /** The same columns between other versions. */
  Diff between(Snapshot earlier, Snapshot later) {
    return new Diff(earlier, later, columns, key).validated();
  }

  private Diff validated() {
    Errors.require(
        Column.find(columns, ChangeType.COLUMN.name()).isEmpty(),
        "Changes get a column _change_type, and %s has one. Name the other columns (`withColumns`).",
        to.table());
    for (Side side : List.of(new Side(from, columns), new Side(to, columns))) {
      if (side.snapshot().exists()) {
        Errors.require(
            !side.state().format().isLegacy(),
            "Cannot read the changes of %s: it is in format 0.1, whose manifests do not tell them reliably. Copy it into a new table first.",
            to.table());
        Scanners.check(side.scan());
        side.newConverter();
      }
    }
    return this;
  }

  /** The columns of a row of changes. */
  public List<Column> changeColumns() {
    return Stream.concat(columns.stream(), Stream.of(ChangeType.COLUMN)).toList();
  }

  /**
   * Whether every version between them is known to leave the rows as they are, as a compaction
   * does.
   */
  private boolean leavesDataAlone() {
    return Versions.operations(to.table(), from.version(), to.version())
        .allMatch(Versions::leavesDataAlone);
  }

  /**
   * The changes by address: a row that moved is a delete and an insert.
   *
   * @param paired those that are to be paired, by their key or else by all their values
   */
  private record Splits(List<Split> plain, List<Split> paired) {}

  private Splits splits() {
    if (leavesDataAlone()) {
      return new Splits(List.of(), List.of());
    }
    Side before = new Side(from, columns);
    Side after = new Side(to, columns);
    TableState old = before.state();
    TableState now = after.state();
    Set<Integer> removed = new HashSet<>(old.fragments().keySet());
    Set<Integer> added = new HashSet<>(now.fragments().keySet());
    // An overwrite numbers its fragments anew, and a restore may bring back those of another
    // numbering.
    Supplier<Boolean> idsHold =
        Suppliers.memoize(
            () ->
                Versions.operations(to.table(), from.version(), to.version())
                    .noneMatch(Set.of("Overwrite", "Restore", Transactions.UNKNOWN)::contains));
    Scan scan = after.scan();
    List<Split> splits = new ArrayList<>();
    for (FragmentState later : now.fragments().values()) {
      FragmentState earlier = old.fragments().get(later.id());
      if (earlier == null
          || earlier.physicalRows() != later.physicalRows()
          || !(sharesFile(earlier, later) || idsHold.get())) {
        continue;
      }
      removed.remove(later.id());
      added.remove(later.id());
      List<Column> differing =
          columns.stream()
              .filter(column -> !filesOf(old, earlier, column).equals(filesOf(now, later, column)))
              .toList();
      if (!differing.isEmpty() || !earlier.deletions().equals(later.deletions())) {
        splits.add(
            new FragmentChanges(
                before,
                after,
                later.id(),
                differing,
                2 * later.physicalRows() * scan.rowBytes(now, later, true)));
      }
    }
    List<Split> whole =
        Stream.concat(
                before.whole(removed, ChangeType.DELETE).stream(),
                after.whole(added, ChangeType.INSERT).stream())
            .toList();
    if (key.isEmpty()
        && !removed.isEmpty()
        && !added.isEmpty()
        && Versions.operations(to.table(), from.version(), to.version())
            .anyMatch(Set.of("Rewrite", Transactions.UNKNOWN)::contains)) {
      // A row that a compaction only copied is no change.
      return new Splits(splits, whole);
    }
    splits.addAll(whole);
    return key.isEmpty() ? new Splits(splits, List.of()) : new Splits(List.of(), splits);
  }

  private static boolean sharesFile(FragmentState first, FragmentState second) {
    return first.files().stream()
        .anyMatch(
            file -> second.files().stream().anyMatch(other -> other.path().equals(file.path())));
  }

  /** What decides a column's values in a fragment; nothing if they are all NULL. */
  private static List<?> filesOf(TableState table, FragmentState fragment, Column column) {
    return table
        .find(column.name())
        .filter(stored -> !fragment.filesOf(stored).isEmpty())
        .<List<?>>map(
            stored -> List.of(fragment.fieldsOf(stored), stored.column().type().toString()))
        .orElse(List.of());
  }

  /** The changes, as chunks. */
  public Flow<byte[]> flow() {
    Splits splits = splits();
    List<Flow<byte[]>> parts = new ArrayList<>();
    if (!splits.paired().isEmpty()) {
      parts.add(
          Pairing.of(this, splits.paired())
              .pair(Chunks.read("Compare", splits.paired(), to.table().uri())));
    }
    if (parts.isEmpty() || !splits.plain().isEmpty()) {
      parts.add(Chunks.read("CompareInPlace", splits.plain(), to.table().uri()));
    }
    return Flow.union("AllChanges", parts);
  }

  /**
   * The changes, in the same order each time. They are read on this thread as they are asked for.
   */
  public RowCursor open() {
    Splits splits = splits();
    List<Supplier<RowCursor>> parts = new ArrayList<>();
    splits.plain().forEach(split -> parts.add(split::open));
    if (!splits.paired().isEmpty()) {
      parts.add(() -> Pairing.of(this, splits.paired()).open(splits.paired()));
    }
    return RowCursor.concat(parts.iterator(), () -> {});
  }

  /**
   * The changes by key, a row for each: the key, and then the whole row before and after, as two
   * structs of which one may be NULL.
   */
  public Input asPairs(String name) {
    Type row = Type.struct(columns);
    List<Column> all = columns;
    List<Integer> places = RowKeys.places(columns, key);
    Flow<byte[]> changes = flow();
    return new Input.Derived(
        name,
        Stream.concat(
                places.stream().map(columns::get),
                Stream.of(Column.of("_before", row), Column.of("_after", row)))
            .toList(),
        changes.map("PairRows", chunk -> asPairs(all, places, chunk)),
        OptionalLong.of(2 * OneTask.bytesPassed(changes)));
  }

  private static byte[] asPairs(List<Column> columns, List<Integer> key, byte[] chunk) {
    ByteWriter out = new ByteWriter();
    int[] starts = new int[columns.size() + 1];
    for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
      Cells.index(columns, in, starts, 0);
      ChangeType type = ChangeType.read(in);
      if (type != ChangeType.UPDATE_AFTER) {
        key.forEach(place -> out.write(chunk, starts[place], starts[place + 1] - starts[place]));
      }
      if (type == ChangeType.INSERT) {
        out.writeByte(Cells.NULL);
      }
      out.writeByte(Cells.VALUE);
      out.write(chunk, starts[0], starts[columns.size()] - starts[0]);
      if (type == ChangeType.DELETE) {
        out.writeByte(Cells.NULL);
      }
    }
    return out.toArray();
  }
}
