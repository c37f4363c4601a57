package io.lancebeam.core.lance;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.jspecify.annotations.Nullable;

/** Evaluates an {@link Expression} on rows of cells. */
public final class Expressions {
  private static final DictionaryProvider NO_DICTIONARIES =
      new DictionaryProvider.MapDictionaryProvider();

  private Expressions() {}

  /** The type of the expression's values for a column of this type, or else for a new column. */
  public static Type typeOf(SqlText expression, List<Column> columns, @Nullable Type target) {
    return Expression.value(expression.text(), columns, expression.time(), target).type();
  }

  /** Appends a cell for each row. The rows have these columns, among which are its inputs. */
  public static void evaluate(
      Expression expression, List<Column> columns, ByteReader rows, int count, ByteWriter results) {
    BatchBuilder builder = newBuilder(columns);
    for (int row = 0; row < count; row++) {
      builder.append(rows);
    }
    try (FieldVector values = evaluate(expression, columns, builder)) {
      VectorReader reader = reader(expression, values);
      for (int row = 0; row < count; row++) {
        reader.write(row, results);
      }
    }
  }

  /** Evaluates the rows of a builder from {@link #newBuilder}. The caller closes the result. */
  public static FieldVector evaluate(
      Expression expression, List<Column> columns, BatchBuilder rows) {
    int count = rows.rows();
    try (VectorSchemaRoot root = ArrowStreams.drain(nullable(columns), rows)) {
      List<FieldVector> inputs =
          expression.inputs().stream().map(input -> root.getVector(input.name())).toList();
      return expression.evaluate(inputs, count, NO_DICTIONARIES, Native.allocator());
    }
  }

  /** Collects rows with these columns. */
  public static BatchBuilder newBuilder(List<Column> columns) {
    return ArrowStreams.newBuilder(nullable(columns));
  }

  /** Reads an expression's result as cells. */
  public static VectorReader reader(Expression expression, FieldVector values) {
    return VectorReader.of(expression.type(), values, NO_DICTIONARIES);
  }

  private static List<Column> nullable(List<Column> columns) {
    return columns.stream().map(column -> column.withNullable(true)).toList();
  }

  /**
   * The cells for rows that start at these places. A batch that fails is halved to its bad row.
   *
   * @param explain makes the error for that row
   */
  public static ByteReader evaluateAll(
      Expression expression,
      List<Column> columns,
      byte[] rows,
      int[] starts,
      int count,
      BiFunction<Integer, InvalidInput, InvalidInput> explain) {
    ByteWriter results = new ByteWriter();
    for (int done = 0, size = count; done < count; ) {
      int some = Math.min(size, count - done);
      try {
        evaluate(expression, columns, new ByteReader().at(rows, starts[done]), some, results);
        done += some;
      } catch (InvalidInput e) {
        if (some == 1) {
          throw explain.apply(done, e);
        }
        size = (some + 1) / 2;
      }
    }
    return new ByteReader(results.array());
  }
}
