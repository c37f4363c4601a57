package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.Expressions;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Evaluates a SQL expression for one output column. */
record SqlEvaluator(Expression expression, List<Column> inputs, Column output)
    implements Evaluator {
  @Override
  public void evaluate(ByteReader rows, int count, ByteWriter results) {
    Type type = expression.type();
    if (Converter.keeps(type, output)) {
      Expressions.evaluate(expression, inputs, rows, count, results);
      return;
    }
    ByteWriter values = new ByteWriter();
    Expressions.evaluate(expression, inputs, rows, count, values);
    Converter converter = Converter.of(type, output);
    ByteReader in = new ByteReader(values.array());
    try {
      for (int i = 0; i < count; i++) {
        converter.convert(in, results);
      }
    } catch (InvalidInput mismatch) {
      throw mayNeedRounding(type) ? suggestRounding(mismatch) : mismatch;
    }
  }

  @Override
  public @Nullable ResultBatch evaluateScanned(LoadedBatch batch, int first, int count) {
    BatchBuilder rows = Expressions.newBuilder(inputs);
    if (!Converter.keeps(expression.type(), output) || !rows.canCopy(batch)) {
      return null;
    }
    rows.copy(batch, first, count);
    FieldVector values = Expressions.evaluate(expression, inputs, rows);
    return new ResultBatch(
        new LoadedBatch(List.of(values)),
        List.of(Expressions.reader(expression, values)),
        false,
        List.of(VectorSchemaRoot.of(values)));
  }

  private boolean mayNeedRounding(Type type) {
    return Set.of(Family.FLOAT, Family.DECIMAL).contains(type.family())
        && Set.of(Family.INTEGER, Family.DECIMAL).contains(output.type().family());
  }

  private InvalidInput suggestRounding(InvalidInput mismatch) {
    int digits = output.type().family() == Family.DECIMAL ? output.type().scale() : 0;
    return Errors.invalid(
        "%s If it has too many digits after the point, compute %s.",
        mismatch.getMessage(), Errors.quote("round(" + expression.text() + ", " + digits + ")"));
  }
}
