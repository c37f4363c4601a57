package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the answers that another SDK's workers have computed for a part, a row at a time and in
 * order.
 */
final class Replay implements Evaluator {
  private static final long serialVersionUID = 1L;
  private static final String CHANGED =
      "The checkpoints have changed since the function was called. Run the job again.";
  private final Outputs outputs;
  private final transient Iterator<Answer> answers;
  private transient @Nullable ResultBatch batch;
  private int row;
  private int rows;

  Replay(Outputs outputs, List<Answer> answers) {
    this.outputs = outputs;
    this.answers = answers.iterator();
  }

  @Override
  public boolean isRowByRow() {
    return true;
  }

  /** An answer with an error is that of one row. */
  @Override
  public void evaluate(ByteReader in, int count, ByteWriter results) throws Exception {
    outputs.inputs().forEach(input -> Cells.skip(input.type(), in));
    if (row == rows) {
      tearDown();
      if (!answers.hasNext()) {
        throw new WrongShape(CHANGED);
      }
      Answer answer = answers.next();
      batch = BatchEvaluator.checked(List.of(answer.results()), outputs.columns(), answer.rows());
      rows = answer.rows();
      row = 0;
    }
    requireNonNull(batch).write(row++, results);
  }

  /** Answers that are left over would mean that the rows got those of others. */
  void checkAllGiven() {
    Errors.require(row == rows && !answers.hasNext(), CHANGED);
  }

  @Override
  public void tearDown() {
    if (batch != null) {
      batch.close();
    }
    batch = null;
  }
}
