package io.lancebeam.evolve.internal.merge;

import io.lancebeam.core.Errors;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.compute.Recomputation;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import io.lancebeam.evolve.internal.sort.SortedRows;
import io.lancebeam.evolve.internal.sort.Sorter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Appends computed columns to the rows that another decider updates and inserts.
 *
 * @param updated the columns of the other's updates
 * @param inserted those of its new rows
 * @param changesInputs whether an update can change an input. Otherwise updates stay as they are
 */
record ComputeChanged(
    Decider others,
    Recomputation.Bound computed,
    List<Column> updated,
    List<Column> inserted,
    boolean changesInputs)
    implements ForwardingDecider {
  private static final int MAX_PENDING_BYTES = 8 << 20;
  private static final int MAX_PENDING_ROWS = 1 << 13;

  @Override
  public String addition() {
    return Errors.quote(Column.names(computed.outputs()))
        + " are computed where the inputs are new";
  }

  @Override
  public byte[] unmatchedSourceRows(byte[] rows, Consumer<TaskResult> found) {
    ByteWriter all = new ByteWriter();
    Pending pending = new Pending(inserted, (offset, row) -> all.write(row.array(), 0, row.size()));
    byte[] nulls = new byte[computed.inputs().size() + computed.outputs().size()];
    for (ByteReader in = new ByteReader(others.unmatchedSourceRows(rows, found)); in.hasMore(); ) {
      pending.add(0, in, nulls, true);
    }
    pending.flush();
    return all.toArray();
  }

  @Override
  public Decisions matches(int fragment, Supplier<SortedRows> matches) {
    if (!changesInputs) {
      return others.matches(fragment, matches);
    }
    TableState table = computed.job().state();
    List<Column> read =
        Stream.concat(computed.inputs().stream(), computed.outputs().stream()).toList();
    // The results are kept, since the writer makes several passes.
    Sorter updates = new Sorter(computed.job(), computed.job().memoryBudget() / 4);
    ByteWriter cells = new ByteWriter();
    Pending pending = new Pending(updated, updates::add);
    try (Decisions decided = others.matches(fragment, matches);
        LiveRows old = LiveRows.at(table, table.fragment(fragment), read, decided.updates());
        SortedRows rows = decided.updates().get()) {
      while (rows.next()) {
        old.seek(rows.offset);
        cells.clear();
        old.cursor().write(0, read.size(), cells);
        pending.add(rows.offset, new ByteReader().at(rows.bytes, rows.start), cells.array(), false);
      }
      pending.flush();
      return new Decisions(updates::finish, decided.deleted(), decided.found(), updates::close);
    } catch (RuntimeException e) {
      updates.close();
      throw e;
    }
  }

  /** Rows that wait for their results. */
  private final class Pending {
    /** A row's cells so far, which lack the outputs if those are computed. */
    private record Row(long offset, ByteWriter cells, boolean isComputed) {}

    private final List<Column> given;
    private final BiConsumer<Long, ByteWriter> out;
    private final int[] places;
    private final int[] starts;
    private final List<Row> rows = new ArrayList<>();
    private final List<Integer> inputStarts = new ArrayList<>();
    private final ByteWriter inputs = new ByteWriter();
    private long bytes;

    Pending(List<Column> given, BiConsumer<Long, ByteWriter> out) {
      this.given = given;
      this.out = out;
      this.places =
          computed.inputs().stream()
              .mapToInt(input -> Column.names(given).indexOf(input.name()))
              .toArray();
      this.starts = new int[given.size() + 1];
    }

    /** Reads a row's given cells. The stored ones are its inputs and then its outputs. */
    void add(long offset, ByteReader in, byte[] stored, boolean isNew) {
      Cells.index(given, in, starts, 0);
      ByteWriter cells = new ByteWriter(in.position() - starts[0] + 16);
      cells.write(in.array(), starts[0], in.position() - starts[0]);
      ByteReader old = new ByteReader(stored);
      int first = inputs.size();
      for (int i = 0; i < places.length; i++) {
        Type type = computed.inputs().get(i).type();
        if (places[i] < 0) {
          Cells.copy(type, old, inputs);
        } else {
          Cells.skip(type, old);
          inputs.write(in.array(), starts[places[i]], starts[places[i] + 1] - starts[places[i]]);
        }
      }
      boolean compute =
          computed.computes()
              && (isNew
                  || !Arrays.equals(
                      inputs.array(), first, inputs.size(), stored, 0, old.position()));
      if (compute) {
        inputStarts.add(first);
      } else {
        inputs.truncate(first);
        copyOutputs(old, cells);
      }
      rows.add(new Row(offset, cells, compute));
      bytes += cells.size();
      if (bytes + inputs.size() >= MAX_PENDING_BYTES || rows.size() == MAX_PENDING_ROWS) {
        flush();
      }
    }

    private void copyOutputs(ByteReader from, ByteWriter to) {
      computed.outputs().forEach(column -> Cells.copy(column.type(), from, to));
    }

    void flush() {
      ByteReader results = computed.evaluate(inputs.toArray(), inputStarts);
      for (Row row : rows) {
        if (row.isComputed()) {
          copyOutputs(results, row.cells());
        }
        out.accept(row.offset(), row.cells());
      }
      rows.clear();
      inputStarts.clear();
      inputs.clear();
      bytes = 0;
    }
  }
}
