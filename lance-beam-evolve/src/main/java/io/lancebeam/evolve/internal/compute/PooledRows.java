package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Future;

/**
 * The results of calls that run on a {@link CallPool}, in the order of their rows. It keeps many
 * calls waiting, so that the pool stays busy while the first of them is retried.
 */
final class PooledRows extends SortedRows {
  private static final int MAX_WAITING_PER_SLOT = 64;

  /** A call on some rows, whose cells begin at these places. */
  @SuppressWarnings("ArrayRecordComponent") // Calls are never compared.
  private record Call(
      byte[] cells, List<Long> addresses, List<Integer> starts, Future<CallPool.Outcome> outcome) {}

  private final ComputeSpec spec;
  private final CallPool pool;
  private final ChosenRows rows;
  private final BadRows bad;
  private final Deque<Call> calls = new ArrayDeque<>();
  private final ByteReader result = new ByteReader();
  private Iterator<Long> addresses = Collections.emptyIterator();
  private boolean more = true;

  /** The largest input of a call so far. */
  private long inputBytes;

  /** The largest result of a call so far, or 0 until one has ended. */
  private long resultBytes;

  PooledRows(ComputeSpec spec, CallPool pool, ChosenRows rows, BadRows bad) {
    this.spec = spec;
    this.pool = pool;
    this.rows = rows;
    this.bad = bad;
  }

  @Override
  public boolean next() {
    while (!addresses.hasNext()) {
      while (more && hasRoom()) {
        startCall();
      }
      if (calls.isEmpty()) {
        return false;
      }
      finish(calls.remove());
    }
    offset = Addresses.offset(addresses.next());
    start = result.position();
    spec.target().columns().forEach(column -> Cells.skip(column.type(), result));
    length = result.position() - start;
    return true;
  }

  private boolean hasRoom() {
    return calls.size() < pool.size()
        || (resultBytes > 0
            && calls.size() < MAX_WAITING_PER_SLOT * pool.size()
            && calls.size() * (inputBytes + resultBytes) < spec.job().memoryBudget() / 4);
  }

  private void startCall() {
    int most = spec.evaluator().isRowByRow() ? 1 : spec.batchRows();
    ByteWriter cells = new ByteWriter();
    List<Long> found = new ArrayList<>();
    List<Integer> starts = new ArrayList<>();
    while (found.size() < most
        && cells.size() < ComputedRows.BATCH_BYTES
        && (more = rows.advance())) {
      found.add(rows.cursor().address());
      starts.add(cells.size());
      rows.cursor().write(0, spec.inputs().size(), cells);
    }
    if (!found.isEmpty()) {
      ComputedRows.ROWS_READ.inc(found.size());
      inputBytes = Math.max(inputBytes, cells.size());
      calls.add(call(cells.toArray(), found, starts));
    }
  }

  private Call call(byte[] cells, List<Long> found, List<Integer> starts) {
    return new Call(cells, found, starts, pool.submit(cells, starts.get(0), found.size()));
  }

  private void finish(Call call) {
    CallPool.Outcome outcome = CallPool.await(call.outcome());
    Exception failure = outcome.failure();
    int count = call.addresses().size();
    if (failure == null) {
      bytes = outcome.results().array();
      result.at(bytes, 0);
      addresses = call.addresses().iterator();
      resultBytes = Math.max(resultBytes, bytes.length);
    } else if (!bad.settle(
        call.addresses().get(0),
        new ByteReader().at(call.cells(), call.starts().get(0)),
        count,
        failure)) {
      calls.addFirst(rangeOf(call, count / 2, count));
      calls.addFirst(rangeOf(call, 0, count / 2));
    }
  }

  private Call rangeOf(Call call, int from, int to) {
    return call(call.cells(), call.addresses().subList(from, to), call.starts().subList(from, to));
  }

  @Override
  public void close() {
    calls.descendingIterator().forEachRemaining(call -> call.outcome().cancel(true));
  }
}
