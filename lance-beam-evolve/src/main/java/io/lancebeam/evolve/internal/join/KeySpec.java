package io.lancebeam.evolve.internal.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The keys of a join, and the records that carry them.
 *
 * <p>A record is a sized key and a sized payload. The key is its cells in the table's types, so
 * equal values have equal bytes; it is empty if any part is NULL. A source's payload is a varint
 * weight (see {@link KeyTable}), the sized cells of the columns whose greatest values win, and the
 * values.
 *
 * @param type if it keeps unmatched source rows, their keys must fit the table's types
 * @param uniqueKeys whether any two source rows with one key fail the job, even equal ones
 */
public record KeySpec(
    List<Column> table,
    List<Column> source,
    List<Column> greatest,
    JoinType type,
    Left left,
    ValueEquality equality,
    boolean uniqueKeys)
    implements Serializable {
  /** What the left part of a match holds of the table's record. */
  enum Left {
    PAYLOAD,
    KEY_AND_PAYLOAD
  }

  /** Starts the text of a key part that the table's type cannot hold, and so matches nothing. */
  private static final byte OUT_OF_RANGE = 2;

  private static final Set<Family> UNORDERED =
      EnumSet.of(Family.BYTES, Family.LIST, Family.STRUCT, Family.MAP);

  /** Checks the keys that the matching names among each side's columns. */
  public static KeySpec of(
      Matching matching,
      List<Column> table,
      String tableName,
      List<Column> source,
      String sourceName,
      JoinType type) {
    List<Column> ours = Column.select(table, matching.tableKeys(), tableName);
    List<Column> theirs = Column.select(source, matching.keysInSource(), sourceName);
    for (int i = 0; i < ours.size(); i++) {
      Compatibility.checkKeys(ours.get(i), tableName, theirs.get(i), sourceName);
    }
    List<Column> ranked = Column.select(source, matching.greatest(), sourceName);
    for (Column greatest : ranked) {
      if (UNORDERED.contains(greatest.type().family())) {
        throw Errors.invalid(
            "Column %s of %s is %s, which has no greatest value. Use a number, a time or text.",
            Errors.quote(greatest.name()), sourceName, greatest.type());
      }
    }
    return new KeySpec(ours, theirs, ranked, type, Left.PAYLOAD, ValueEquality.BY_BYTES, false);
  }

  KeySpec keptInPairs() {
    return new KeySpec(table, source, greatest, type, Left.KEY_AND_PAYLOAD, equality, uniqueKeys);
  }

  /** For records whose values stand for others. */
  KeySpec comparing(ValueEquality other) {
    return new KeySpec(table, source, greatest, type, left, other, uniqueKeys);
  }

  public KeySpec withUniqueKeys(boolean unique) {
    return new KeySpec(table, source, greatest, type, left, equality, unique);
  }

  /** Reads the table's key cells, and appends a record's key. */
  void writeTableKey(ByteReader in, ByteWriter out) {
    int start = in.position();
    boolean anyNull = false;
    for (int i = 0; i < table.size(); i++) {
      anyNull |= Cells.isNull(in);
      Cells.skip(table.get(i).type(), in);
    }
    out.writeSized(in.array(), start, anyNull ? 0 : in.position() - start);
  }

  /**
   * Turns a source row, whose cells are of the given columns, into a record.
   *
   * @param values appends the row's values, given the row's cells by their place
   */
  Converter sourceRecords(
      List<Column> columns, BiConsumer<IntFunction<ByteReader>, ByteWriter> values) {
    List<String> names = Column.names(columns);
    Type[] types = columns.stream().map(Column::type).toArray(Type[]::new);
    int[] keyPlaces = source.stream().mapToInt(key -> names.indexOf(key.name())).toArray();
    // A read of the keys alone has none of them.
    int[] rankPlaces =
        greatest.stream()
            .mapToInt(column -> names.indexOf(column.name()))
            .filter(place -> place >= 0)
            .toArray();
    Converter[] keyParts =
        IntStream.range(0, keyPlaces.length)
            .mapToObj(i -> RowKeys.checked(source.get(i).type(), source.get(i).name(), keyPart(i)))
            .toArray(Converter[]::new);
    int[] starts = new int[types.length + 1];
    ByteReader cell = new ByteReader();
    IntFunction<ByteReader> cells = place -> cell.at(cell.array(), starts[place]);
    // The bytes that the last key's and payload's lengths took. The next most likely take as many.
    int[] widths = {1, 1};
    return (in, out) -> {
      cell.at(in.array(), 0);
      for (int i = 0; i < types.length; i++) {
        starts[i] = in.position();
        Cells.skip(types[i], in);
      }
      starts[types.length] = in.position();
      int key = out.reserve(widths[0]);
      for (int i = 0; i < keyPlaces.length; i++) {
        if (Cells.isNull(cells.apply(keyPlaces[i]))) {
          out.truncate(key);
          out.writeFixed(0, 2);
          return;
        }
        keyParts[i].convert(cell, out);
      }
      widths[0] = out.fillVarint(key, widths[0], out.size() - key - widths[0]);
      int payload = out.reserve(widths[1]);
      out.writeByte((int) KeyTable.ONE_ROW);
      int rankBytes = 0;
      for (int place : rankPlaces) {
        rankBytes += starts[place + 1] - starts[place];
      }
      out.writeVarint(rankBytes);
      for (int place : rankPlaces) {
        out.write(in.array(), starts[place], starts[place + 1] - starts[place]);
      }
      try {
        values.accept(cells, out);
      } catch (InvalidInput e) {
        throw RowKeys.addTo(
            e,
            Arrays.stream(keyPlaces)
                .mapToObj(place -> ValueDecoder.of(types[place]).read(cells.apply(place)))
                .toList());
      }
      widths[1] = out.fillVarint(payload, widths[1], out.size() - payload - widths[1]);
    };
  }

  /** Makes records with these values, of rows with the given columns. */
  public Shape sourceShape(List<Column> given, List<SourceValue> values) {
    return () -> sourceRecords(given, SourceValue.writer(given, values));
  }

  /** Makes records whose payload is the whole source row, even if its key is NULL. */
  Shape wholeRows(List<Column> given) {
    return () -> {
      Converter records = sourceRecords(given, (cells, out) -> {});
      ByteWriter record = new ByteWriter();
      ByteReader key = new ByteReader();
      return (in, out) -> {
        int start = in.position();
        record.clear();
        records.convert(in, record);
        int length = key.at(record.array(), 0).readLength();
        out.writeSized(record.array(), key.position(), length);
        out.writeSized(in.array(), start, in.position() - start);
      };
    };
  }

  private Converter keyPart(int part) {
    Type from = source.get(part).type();
    Converter exact = Converter.of(from, table.get(part));
    if (type.keepsUnmatchedSourceRows() || Converter.sameCells(from, table.get(part).type())) {
      return exact;
    }
    ValueDecoder decoder = ValueDecoder.of(from);
    return (in, out) -> {
      int start = in.position();
      int size = out.size();
      try {
        exact.convert(in, out);
      } catch (InvalidInput mismatch) {
        Object value = decoder.read(in.at(in.array(), start));
        byte[] text =
            (value instanceof byte[] bytes
                    ? "0x" + HexFormat.of().formatHex(bytes)
                    : Errors.show(value))
                .getBytes(UTF_8);
        out.truncate(size);
        out.writeByte(OUT_OF_RANGE);
        out.writeSized(text, 0, text.length);
      }
    };
  }

  /** A key for a message. */
  String show(ByteReader key) {
    List<String> parts = new ArrayList<>();
    for (Column column : table) {
      boolean mismatch = key.array()[key.position()] == OUT_OF_RANGE;
      Object value = ValueDecoder.of(mismatch ? Type.of(Kind.STRING) : column.type()).read(key);
      parts.add(mismatch ? String.valueOf(value) : Errors.show(value));
    }
    return parts.size() == 1 ? parts.get(0) : "(" + String.join(", ", parts) + ")";
  }

  /** A key for a report: a single text has no quotes. */
  String text(ByteReader key) {
    String shown = show(key);
    return shown.startsWith("'") ? shown.substring(1, shown.length() - 1) : shown;
  }

  /** Orders two rows by the columns whose greatest values win. */
  Comparator<ByteReader> ranking() {
    return Ranking.of(greatest);
  }
}
