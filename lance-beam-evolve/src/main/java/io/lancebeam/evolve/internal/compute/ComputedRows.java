package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.lance.DataFileWriter;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.beam.sdk.metrics.Counter;
import org.apache.beam.sdk.metrics.Metrics;
import org.jspecify.annotations.Nullable;

/**
 * Scans rows a batch at a time and evaluates them. A batch that fails is halved to its bad rows.
 */
final class ComputedRows extends SortedRows {
  static final int BATCH_BYTES = 8 << 20;
  private static final int RESULT_BYTES = 256 << 10;

  static final Counter ROWS_READ = Metrics.counter("lance-beam", "rowsRead");

  private final ComputeSpec spec;
  private final Evaluator evaluator;
  private final ScanCursor cursor;
  private final ChosenRows chosen;
  private final int inputCount;
  private final Type[] outputs;
  private final BadRows badRows;
  private final ByteWriter inputs = new ByteWriter();
  private final ByteWriter results = new ByteWriter();
  private final ByteReader in = new ByteReader();
  private final ByteReader result = new ByteReader();
  private final BitSet bad = new BitSet();

  /** The results of the whole batch, if they are not in {@link #results}. */
  private @Nullable ResultBatch resultBatch;

  private long[] addresses = new long[16];
  private int[] inputAt = new int[16];

  /** Of the batch's rows: how many there are, how many were evaluated, how many were returned. */
  private int count;

  private int evaluated;
  private int returned;

  ComputedRows(ComputeSpec spec, Evaluator evaluator, ChosenRows chosen, BadRows badRows) {
    this.chosen = chosen;
    this.badRows = badRows;
    this.inputCount = spec.inputs().size();
    this.spec = spec;
    this.evaluator = evaluator;
    this.cursor = chosen.cursor();
    this.outputs = spec.target().columns().stream().map(Column::type).toArray(Type[]::new);
  }

  @Override
  public boolean next() {
    do {
      if (returned == count && !readBatch()) {
        return false;
      }
      if (returned == evaluated) {
        evaluateMore();
      }
    } while (bad.get(returned++));
    offset = Addresses.offset(addresses[returned - 1]);
    if (resultBatch != null) {
      results.clear();
      resultBatch.write(returned - 1, results);
      bytes = results.toArray();
      result.at(bytes, 0);
    }
    start = result.position();
    for (Type output : outputs) {
      Cells.skip(output, result);
    }
    length = result.position() - start;
    return true;
  }

  @Override
  public int copyAdjacent(DataFileWriter file) {
    if (resultBatch == null || !file.canCopy(resultBatch.vectors())) {
      return 0;
    }
    LoadedBatch batch = resultBatch.vectors();
    int end = returned;
    while (end < count && addresses[end] == addresses[end - 1] + 1 && batch.hasValue(end)) {
      end++;
    }
    int rows = end - returned;
    if (rows > 0) {
      file.copy(batch, returned, rows);
    }
    returned = end;
    return rows;
  }

  private boolean readBatch() {
    close();
    inputs.clear();
    bad.clear();
    count = 0;
    evaluated = 0;
    returned = 0;
    if (!chosen.advance()) {
      return false;
    }
    if (!chosen.takesAll() || !evaluateScanned(Math.min(spec.batchRows(), cursor.rowsLeft()))) {
      do {
        readRow();
      } while (count < spec.batchRows() && inputs.size() < BATCH_BYTES && chosen.advance());
    }
    ROWS_READ.inc(count);
    return true;
  }

  private void readRow() {
    reserve(count + 1);
    addresses[count] = cursor.address();
    inputAt[count++] = inputs.size();
    cursor.write(0, inputCount, inputs);
  }

  private void reserve(int rows) {
    if (rows > addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * rows);
      inputAt = Arrays.copyOf(inputAt, 2 * rows);
    }
  }

  /**
   * Evaluates rows straight from Lance's batch, from the current one on, if the evaluator can. They
   * are turned into cells only if it fails.
   */
  private boolean evaluateScanned(int rows) {
    LoadedBatch scanned = cursor.batch();
    results.clear();
    try {
      ResultBatch batch = evaluator.evaluateScanned(scanned, cursor.skip(0), rows);
      if (batch == null) {
        return false;
      } else if (batch.converts()) {
        try (batch) {
          batch.writeAll(rows, results);
        }
      } else {
        resultBatch = batch;
      }
      reserve(rows);
      cursor.copyAddresses(addresses, rows);
      cursor.skip(rows - 1);
      count = rows;
    } catch (Exception e) {
      results.clear();
      do {
        readRow();
      } while (count < rows && cursor.advance());
      failed(0, rows, e);
    }
    evaluated = rows;
    bytes = results.toArray();
    result.at(bytes, 0);
    return true;
  }

  /** Single rows are evaluated only as far as needed, since their results may be large. */
  private void evaluateMore() {
    results.clear();
    int step = evaluator.isRowByRow() ? 1 : count;
    for (; evaluated < count && results.size() < RESULT_BYTES; evaluated += step) {
      evaluate(evaluated, step);
    }
    bytes = results.toArray();
    result.at(bytes, 0);
  }

  private void evaluate(int first, int rows) {
    int size = results.size();
    try {
      evaluator.evaluate(in.at(inputs.array(), inputAt[first]), rows, results);
    } catch (Exception e) {
      results.truncate(size);
      failed(first, rows, e);
    }
  }

  private void failed(int first, int rows, Exception e) {
    if (badRows.settle(addresses[first], in.at(inputs.array(), inputAt[first]), rows, e)) {
      bad.set(first);
    } else {
      evaluate(first, rows / 2);
      evaluate(first + rows / 2, rows - rows / 2);
    }
  }

  @Override
  public void close() {
    if (resultBatch != null) {
      resultBatch.close();
      resultBatch = null;
    }
  }
}
