package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.beam.sdk.values.Row;

/** What computes a job's columns: a SQL expression, or a user's function. */
public interface Computation extends Serializable {
  /** The expression, or the function's class. */
  String name();

  /** Its evaluator for a job in which {@code now()} is the given time. */
  Evaluator evaluator(List<Column> inputs, List<Column> outputs, Instant now);

  /** Computes one column with SQL. Unlike a function, it tells its inputs and its type. */
  record Sql(SqlText sql) implements Computation {
    @Override
    public String name() {
      return sql.text();
    }

    @Override
    public Evaluator evaluator(List<Column> inputs, List<Column> outputs, Instant now) {
      Column output = outputs.get(0);
      Expression expression =
          Expression.value(sql.text(), inputs, sql.at(now).time(), output.type());
      Compatibility.checkConvertible(expression.type(), output, "the table");
      return new SqlEvaluator(expression, inputs, output);
    }
  }

  /** Calls a function for each row. */
  record ByRow(UserFunction<Row, Object> function) implements Computation {
    @Override
    public String name() {
      return function.name();
    }

    @Override
    public Evaluator evaluator(List<Column> inputs, List<Column> outputs, Instant now) {
      return new RowEvaluator(function, inputs, outputs);
    }
  }

  /** Calls a function for each Arrow batch. */
  record ByBatch(UserFunction<VectorSchemaRoot, VectorSchemaRoot> function) implements Computation {
    @Override
    public String name() {
      return function.name();
    }

    @Override
    public Evaluator evaluator(List<Column> inputs, List<Column> outputs, Instant now) {
      return new BatchEvaluator(function, inputs, outputs);
    }
  }
}
