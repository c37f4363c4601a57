package io.lancebeam.io.internal.datasource;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.Expressions;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a split that meet a condition, with some cells passed on and others computed. They
 * are evaluated a batch at a time.
 */
record ComputedSplit(
    Split split, List<Column> columns, @Nullable Expression condition, List<Output> outputs)
    implements Split {
  private static final int BATCH_ROWS = 1 << 14;
  private static final int BATCH_BYTES = 4 << 20;

  /** A column of the result: the expression's values, or with none the cells at a place. */
  record Output(int place, @Nullable Expression expression) implements Serializable {}

  @Override
  public long rows() {
    return condition == null ? split.rows() : -1;
  }

  @Override
  public long bytes() {
    return split.bytes();
  }

  @Override
  public RowCursor open() {
    return new Cursor();
  }

  private final class Cursor implements RowCursor {
    private final RowCursor stored = split.open();
    private final ByteWriter batch = new ByteWriter();
    private final List<Integer> starts = new ArrayList<>();
    private final List<String> positions = new ArrayList<>();
    private final int[] cells = new int[columns.size() + 1];
    private final @Nullable ByteReader[] values = new ByteReader[outputs.size()];
    private Iterator<Integer> kept = Collections.emptyIterator();

    /** How many rows of the batch have been evaluated. */
    private int evaluated;

    /** The last row that was given or refused; -1 while the split is being read. */
    private int current = -1;

    private boolean more = true;

    @Override
    public boolean next(ByteWriter out) {
      while (!kept.hasNext()) {
        if (current >= 0 && evaluated == starts.size()) {
          batch.clear();
          starts.clear();
          positions.clear();
          evaluated = 0;
          current = -1;
        }
        if (current < 0 && !fill()) {
          return false;
        }
        evaluateSome();
      }
      current = kept.next();
      Cells.index(columns, new ByteReader().at(batch.array(), starts.get(current)), cells, 0);
      for (int i = 0; i < values.length; i++) {
        Output output = outputs.get(i);
        Expression expression = output.expression();
        if (expression == null) {
          copyCell(output.place(), out);
        } else {
          Cells.copy(expression.type(), requireNonNull(values[i]), out);
        }
      }
      return true;
    }

    /** Copies a cell of the row that was indexed last. */
    private void copyCell(int place, ByteWriter out) {
      out.write(batch.array(), cells[place], cells[place + 1] - cells[place]);
    }

    /** After a bad row of the split, it goes on with the same batch. */
    private boolean fill() {
      while (more && starts.size() < BATCH_ROWS && batch.size() < BATCH_BYTES) {
        int start = batch.size();
        try {
          more = stored.next(batch);
        } catch (InvalidInput e) {
          batch.truncate(start);
          throw e;
        }
        if (more) {
          starts.add(start);
          positions.add(stored.position());
        }
      }
      return !starts.isEmpty();
    }

    /** A range that fails is halved, down to its bad row. */
    private void evaluateSome() {
      current = evaluated;
      for (int count = starts.size() - evaluated; ; count /= 2) {
        try {
          evaluate(IntStream.range(evaluated, evaluated + count).boxed().toList());
          evaluated += count;
          return;
        } catch (InvalidInput e) {
          if (count == 1) {
            evaluated++;
            throw Errors.invalid("%s It is in %s.", e.getMessage(), position());
          }
        }
      }
    }

    private void evaluate(List<Integer> range) {
      List<Integer> rows = range;
      if (condition != null) {
        ByteReader truth = valuesOf(condition, range);
        rows =
            range.stream()
                .filter(row -> truth.readByte() != Cells.NULL && truth.readByte() != 0)
                .toList();
      }
      for (int i = 0; i < values.length; i++) {
        Expression expression = outputs.get(i).expression();
        values[i] = expression == null || rows.isEmpty() ? null : valuesOf(expression, rows);
      }
      kept = rows.iterator();
    }

    private ByteReader valuesOf(Expression expression, List<Integer> rows) {
      List<Integer> places = RowKeys.places(columns, Column.names(expression.inputs()));
      ByteWriter inputs = new ByteWriter();
      ByteReader in = new ByteReader();
      for (int row : rows) {
        Cells.index(columns, in.at(batch.array(), starts.get(row)), cells, 0);
        places.forEach(place -> copyCell(place, inputs));
      }
      ByteWriter results = new ByteWriter();
      Expressions.evaluate(
          expression, expression.inputs(), new ByteReader(inputs.array()), rows.size(), results);
      return new ByteReader(results.array());
    }

    @Override
    public boolean canGoOn() {
      return current >= 0 || stored.canGoOn();
    }

    @Override
    public String position() {
      return current < 0 ? stored.position() : positions.get(current);
    }

    @Override
    public void close() {
      stored.close();
    }
  }
}
