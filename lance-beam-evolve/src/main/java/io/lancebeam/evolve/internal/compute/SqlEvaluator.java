package io.lancebeam.evolve.internal.compute;

import io.lancebeam.io.internal.cells.Converter;
import io.lancebeam.io.internal.cells.In;
import io.lancebeam.io.internal.cells.Out;
import io.lancebeam.io.internal.lance.Expressions;
import io.lancebeam.io.internal.table.SqlText;
import io.lancebeam.io.internal.types.Column;
import java.util.List;

/** Evaluates a SQL expression for one output column. */
public record SqlEvaluator(SqlText expression, List<Column> inputs, Column output)
    implements Evaluator {
  @Override
  public void evaluate(In rows, int count, Out results) {
    Out values = new Out();
    Converter converter =
        Converter.of(Expressions.evaluate(expression, inputs, rows, count, values), output);
    In in = new In(values.array());
    for (int i = 0; i < count; i++) {
      converter.convert(in, results);
    }
  }
}
