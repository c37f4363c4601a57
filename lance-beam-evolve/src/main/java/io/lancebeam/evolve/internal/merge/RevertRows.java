package io.lancebeam.evolve.internal.merge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.ForwardingOperation;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.job.Input;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.source.RequiredFields;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.join.JoinType;
import io.lancebeam.evolve.internal.join.Matching;
import io.lancebeam.evolve.internal.join.SourceValue;
import io.lancebeam.evolve.internal.sort.SortedRows;
import io.lancebeam.evolve.internal.sort.Sorter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Takes back changes to rows. Each source row has a key, and then the whole row before and after
 * the change, as structs.
 *
 * @param version the one that made the changes
 * @param undoneId its operation id, if it has one
 */
public record RevertRows(long version, @Nullable String undoneId) implements Statement {
  @Override
  public String operation() {
    return "undo";
  }

  @Override
  public String parameters() {
    return Long.toString(version);
  }

  @Override
  public Needs needs(TableState table, Matching matching) {
    return new Needs(List.of(), true, Map.of(), RequiredFields.NONE);
  }

  /** Two equal changes are to two rows, so a repeated key must not be taken as one. */
  @Override
  public boolean accumulates() {
    return true;
  }

  @Override
  public Bound bind(Job job, Input source, Matching matching) {
    TableState table = job.table();
    List<String> key = matching.tableKeys();
    List<Column> sides = source.columns().subList(key.size(), key.size() + 2);
    List<Column> columns = List.copyOf(sides.get(0).type().children());
    List<String> others =
        Column.names(columns).stream().filter(name -> !key.contains(name)).toList();
    TableRef ref = table.table();
    return new Decided(
            sides.stream()
                .map(side -> new SourceValue(new FieldPath(side, List.of()), side))
                .toList(),
            new Revert(job.context(), version, table.columns(key), columns),
            others.stream().map(table::field).toList(),
            table.columns(Stream.concat(key.stream(), others.stream()).toList()),
            ColumnTarget.Mode.UPDATE,
            RewriteMode.AUTO,
            Set.copyOf(others),
            total -> {
              Errors.require(
                  total.get(Count.DUPLICATE_KEYS) == 0
                      && total.get(Count.ROWS_MATCHED)
                          <= total.get(Count.ROWS_IN_SOURCE)
                              - total.get(Count.ROWS_UNMATCHED_IN_SOURCE),
                  "Cannot undo version %s of %s: several rows share a value of the key %s. Name a key that tells them apart, or restore version %s.",
                  version,
                  ref,
                  Errors.quote(key),
                  version - 1);
              return total;
            },
            UnaryOperator.identity(),
            (rows, written) -> new Undoing(rows, Optional.ofNullable(undoneId)))
        .bind(job, key);
  }

  private record Undoing(Operation delegate, Optional<String> undoneId)
      implements ForwardingOperation {}

  private record Revert(JobContext job, long version, List<Column> key, List<Column> columns)
      implements Decider {
    @Override
    public Plan.Step describe() {
      return new Plan.Step(
          Plan.Stage.DECIDE, "undo", "each row that version " + version + " changed goes back");
    }

    @Override
    public JoinType joinType() {
      return JoinType.RIGHT_OUTER;
    }

    /** Where the cells of a struct start; null if it is NULL. */
    private int @Nullable [] readSide(ByteReader in) {
      if (in.readByte() == Cells.NULL) {
        return null;
      }
      int[] starts = new int[columns.size() + 1];
      Cells.index(columns, in, starts, 0);
      return starts;
    }

    private boolean isKey(int place) {
      return Column.find(key, columns.get(place).name()).isPresent();
    }

    /** A row that the version deleted comes back. One that was deleted later stays so. */
    @Override
    public byte[] unmatchedSourceRows(byte[] rows, Consumer<TaskResult> found) {
      ByteWriter out = new ByteWriter();
      for (ByteReader in = new ByteReader(rows); in.hasMore(); ) {
        int size = out.size();
        key.forEach(part -> Cells.copy(part.type(), in, out));
        int[] before = readSide(in);
        if (readSide(in) != null || before == null) {
          out.truncate(size);
          continue;
        }
        for (int i = 0; i < columns.size(); i++) {
          if (!isKey(i)) {
            out.write(rows, before[i], before[i + 1] - before[i]);
          }
        }
      }
      return out.toArray();
    }

    @Override
    public Decisions matches(int fragment, Supplier<SortedRows> matches) {
      TableState table = job.state();
      Sorter updates = new Sorter(job, job.memoryBudget() / 4);
      RoaringBitmap deleted = new RoaringBitmap();
      ByteWriter now = new ByteWriter();
      ByteWriter cells = new ByteWriter();

      try (LiveRows stored = LiveRows.at(table, table.fragment(fragment), columns, matches);
          SortedRows rows = matches.get()) {
        for (; rows.next(); now.clear(), cells.clear()) {
          stored.seek(rows.offset);
          stored.cursor().write(0, columns.size(), now);
          if (revert(new ByteReader().at(rows.bytes, rows.start), now.array(), cells)) {
            updates.add(rows.offset, cells);
          } else {
            deleted.add((int) rows.offset);
          }
        }
        return new Decisions(
            updates::finish,
            deleted,
            TaskResult.of(Count.ROWS_MATCHED, deleted.getLongCardinality()),
            updates::close);
      } catch (RuntimeException e) {
        updates.close();
        throw e;
      }
    }

    /** Appends the row's cells after the undo, and tells whether the row stays. */
    private boolean revert(ByteReader change, byte[] now, ByteWriter out) {
      byte[] sides = change.array();
      int[] before = readSide(change);
      int[] after = readSide(change);
      int[] starts = new int[columns.size() + 1];
      Cells.index(columns, new ByteReader(now), starts, 0);
      for (int i = 0; i < columns.size(); i++) {
        ByteBuffer stored = cell(now, starts, i);
        ByteBuffer old = before == null ? null : cell(sides, before, i);
        ByteBuffer made = after == null ? null : cell(sides, after, i);
        boolean changed = !Objects.equals(old, made);
        if (changed && !stored.equals(made) && !stored.equals(old)) {
          throw conflict(columns.get(i), now, starts);
        }
        if (isKey(i)) {
          continue;
        }
        if (changed && old != null) {
          out.write(sides, old.position(), old.remaining());
        } else {
          out.write(now, stored.position(), stored.remaining());
        }
      }
      return before != null;
    }

    private static ByteBuffer cell(byte[] row, int[] starts, int place) {
      return ByteBuffer.wrap(row, starts[place], starts[place + 1] - starts[place]);
    }

    private RuntimeException conflict(Column column, byte[] row, int[] starts) {
      ByteWriter cells = new ByteWriter();
      RowKeys.places(columns, Column.names(key))
          .forEach(place -> cells.write(row, starts[place], starts[place + 1] - starts[place]));
      return Errors.conflict(
          job.pin().version(),
          Transactions.UNKNOWN,
          "Cannot undo version %d of %s; nothing was changed. A later version has changed %s in the row with %s. To take back all that followed too, restore version %d."
              .formatted(
                  version,
                  job.table(),
                  Errors.quote(column.name()),
                  RowKeys.show(key, new ByteReader(cells.array())),
                  version - 1));
    }
  }
}
