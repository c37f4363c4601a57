package io.lancebeam.evolve.internal.compute;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import java.util.ArrayList;
import java.util.List;

/** Collects the rows of one part on which the evaluator fails, up to their limit. */
final class BadRows {
  private final ComputeSpec spec;
  private final List<BadRow> rows = new ArrayList<>();

  BadRows(ComputeSpec spec) {
    this.spec = spec;
  }

  List<BadRow> list() {
    return rows;
  }

  static RuntimeException interrupted(Exception e) {
    Thread.currentThread().interrupt();
    return new IllegalStateException("Interrupted while computing columns", e);
  }

  /**
   * Handles a failed call, given its count of rows and the first of them. It may end the job.
   *
   * @return whether that row is bad; otherwise the rows are to be halved and tried again
   */
  boolean settle(long address, ByteReader inputs, int count, Exception e) {
    if (e instanceof InterruptedException) {
      throw interrupted(e);
    } else if (e instanceof WrongShape) {
      throw failure(count == 1 ? ", at " : ", in the batch that starts at ", address, inputs, e);
    } else if (count > 1) {
      return false;
    }
    String input = asJson(address, new ByteReader().at(inputs.array(), inputs.position()));
    rows.add(new BadRow(address, reason(e), input));
    if (rows.size() > spec.maxBadRows()) {
      String where = spec.maxBadRows() < 0 ? ", at " : ": the bad rows are over their limit, at ";
      throw failure(where, address, inputs, e);
    }
    return true;
  }

  /** Whether the connector refused a result, as opposed to the function throwing. */
  static boolean isOurs(Exception e) {
    return e instanceof InvalidInput || e instanceof WrongShape;
  }

  private static String reason(Exception e) {
    return isOurs(e) ? String.valueOf(e.getMessage()) : e.toString();
  }

  private String asJson(long address, ByteReader inputs) {
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put(Addresses.ROW_ADDRESS.name(), address);
    for (Column column : spec.inputs()) {
      Object value = ValueDecoder.of(column.type()).read(inputs);
      boolean isShort = value instanceof String text && text.length() < 1000;
      json.put(column.name(), value == null || isShort ? (String) value : Errors.show(value));
    }
    return json.toString();
  }

  private InvalidInput failure(String where, long address, ByteReader inputs, Exception cause) {
    String row = where + "the row with address " + Addresses.show(address);
    String values = spec.inputs().isEmpty() ? "" : ", where " + RowKeys.show(spec.inputs(), inputs);
    return failure(spec.cannotCompute() + row + values, spec.callsFunction(), cause);
  }

  /** The error that ends a job, given the start of its message. */
  static InvalidInput failure(String start, boolean callsFunction, Exception cause) {
    String message = start + ": " + reason(cause);
    InvalidInput failure =
        callsFunction && !isOurs(cause) ? Errors.function(message) : Errors.invalid("%s", message);
    failure.initCause(cause);
    return failure;
  }
}
