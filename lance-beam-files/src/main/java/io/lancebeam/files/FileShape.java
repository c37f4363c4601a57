package io.lancebeam.files;

import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.Conversions;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Column;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Turns the rows of one file into rows of the source.
 *
 * @param own the file's columns, in the order of the source's
 * @param constants the cell of each column that the file lacks: its folder's value, or NULL
 */
record FileShape(
    List<Column> own,
    List<Column> columns,
    Map<String, byte[]> constants,
    List<String> keys,
    Conversions conversions)
    implements Shape {
  static FileShape of(
      List<Column> stored,
      List<Column> columns,
      Function<String, Optional<String>> folderValue,
      SourceRequest request) {
    List<Column> own = new ArrayList<>();
    Map<String, byte[]> constants = new HashMap<>();
    for (Column column : columns) {
      Column next = own.size() < stored.size() ? stored.get(own.size()) : null;
      if (next != null && next.name().equals(column.name())) {
        own.add(CaseInsensitiveNames.respell(next, column.type()));
      } else {
        constants.put(column.name(), Partitions.cell(folderValue.apply(column.name()), column));
      }
    }
    return new FileShape(own, columns, constants, request.keys(), request.conversions());
  }

  boolean changesRows() {
    return !constants.isEmpty()
        || IntStream.range(0, own.size())
            .anyMatch(i -> !Converter.sameCells(own.get(i).type(), columns.get(i).type()));
  }

  /** About how many bytes the split's rows take once they have this shape. */
  long bytes(Split split) {
    double before =
        Math.max(1, own.stream().mapToDouble(column -> column.type().estimatedBytes()).sum());
    double after =
        columns.stream()
            .filter(column -> !constants.containsKey(column.name()))
            .mapToDouble(column -> column.type().estimatedBytes())
            .sum();
    double rows = split.rows() >= 0 ? split.rows() : split.bytes() / before;
    double bytes =
        split.bytes() * Math.max(1, after / before)
            + rows * constants.values().stream().mapToInt(cell -> cell.length).sum();
    return (long) Math.min(bytes, Math.max((double) split.bytes(), 0x1p52));
  }

  @Override
  public Converter newConverter() {
    Iterator<Column> from = own.iterator();
    List<Converter> cells = new ArrayList<>();
    for (Column column : columns) {
      byte[] constant = constants.get(column.name());
      cells.add(
          constant == null
              ? conversions.converter(from.next().type(), column)
              : (in, out) -> out.write(constant, 0, constant.length));
    }
    return RowKeys.naming(own, keys, Converter.inTurn(cells));
  }
}
