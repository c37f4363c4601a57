package io.lancebeam.io.internal.table;

import io.lancebeam.io.internal.types.Column;
import java.util.List;

/** A column of a table, with Lance's ids of it and of all fields below it, in pre-order. */
public record TableColumn(Column column, List<Integer> fieldIds) {
  public String name() {
    return column.name();
  }
}
