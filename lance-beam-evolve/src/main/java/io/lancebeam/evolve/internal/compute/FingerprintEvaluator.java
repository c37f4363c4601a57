package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;

/** Appends fingerprints to each row's results. */
record FingerprintEvaluator(Evaluator evaluator, Outputs outputs) implements Evaluator {
  @Override
  public void setUp() throws Exception {
    evaluator.setUp();
  }

  @Override
  public void evaluate(ByteReader rows, int count, ByteWriter results) throws Exception {
    ByteReader input = new ByteReader().at(rows.array(), rows.position());
    ByteWriter values = new ByteWriter();
    evaluator.evaluate(rows, count, values);
    ByteReader result = new ByteReader(values.array());
    int[] starts = new int[outputs.columns().size() + 1];
    Fingerprint fingerprint = outputs.fingerprint();
    for (int row = 0; row < count; row++) {
      int start = input.position();
      outputs.inputs().forEach(column -> Cells.skip(column.type(), input));
      long hash =
          fingerprint == null
              ? 0
              : fingerprint.hash(input.array(), start, input.position() - start);
      Cells.index(outputs.columns(), result, starts, 0);
      results.write(values.array(), starts[0], result.position() - starts[0]);
      for (int place : outputs.fingerprinted()) {
        results.writeByte(fingerprint == null ? Cells.NULL : Cells.VALUE);
        if (fingerprint != null) {
          results.writeZigzag(
              Fingerprint.stored(hash, values.array()[starts[place]] == Cells.NULL));
        }
      }
    }
  }

  @Override
  public void tearDown() throws Exception {
    evaluator.tearDown();
  }

  @Override
  public boolean isRowByRow() {
    return evaluator.isRowByRow();
  }
}
