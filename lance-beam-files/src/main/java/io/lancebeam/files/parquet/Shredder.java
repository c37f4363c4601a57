package io.lancebeam.files.parquet;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.parquet.schema.Types;

/**
 * Maps columns to a Parquet schema, and takes their cells apart into its leaves' values and levels.
 */
final class Shredder {
  /** Reads one cell. The levels are those of the place that it fills. */
  @FunctionalInterface
  private interface FieldWriter {
    void write(ByteReader in, ColumnWriter[] leaves, int repetition, int definition);
  }

  private record Mapped(org.apache.parquet.schema.Type type, FieldWriter writer) {}

  private final List<Mapped> columns;
  private final MessageType schema;
  private int leafCount;

  Shredder(List<Column> columns) {

    this.columns = mapAll(columns, 0);
    this.schema = new MessageType(WriterTraits.OWN_SCHEMA, types(this.columns));
  }

  MessageType schema() {
    return schema;
  }

  /** Reads one row. */
  void write(ByteReader in, ColumnWriter[] leaves) {
    for (Mapped column : columns) {
      column.writer().write(in, leaves, 0, 0);
    }
  }

  private List<Mapped> mapAll(List<Column> fields, int lists) {
    List<Mapped> mapped = new ArrayList<>();
    fields.forEach(field -> mapped.add(map(field, lists)));
    return mapped;
  }

  private static List<org.apache.parquet.schema.Type> types(List<Mapped> fields) {
    return fields.stream().map(Mapped::type).toList();
  }

  private Mapped map(Column column, int lists) {
    Repetition repetition = column.nullable() ? Repetition.OPTIONAL : Repetition.REQUIRED;

    int first = leafCount;
    Mapped present =
        switch (column.type().family()) {
          case STRUCT -> struct(column, repetition, lists);
          case LIST, MAP -> repeated(column, repetition, lists + 1);
          default -> leaf(column, repetition);
        };
    int end = leafCount;
    int step = column.nullable() ? 1 : 0;
    return new Mapped(
        present.type(),
        (in, leaves, repeats, defined) -> {
          if (in.readByte() == Cells.NULL) {
            writeNulls(leaves, first, end, repeats, defined);
          } else {
            present.writer().write(in, leaves, repeats, defined + step);
          }
        });
  }

  private static void writeNulls(
      ColumnWriter[] leaves, int first, int end, int repeats, int defined) {
    for (int leaf = first; leaf < end; leaf++) {
      leaves[leaf].writeNull(repeats, defined);
    }
  }

  private Mapped struct(Column column, Repetition repetition, int lists) {

    List<Mapped> fields = mapAll(column.type().children(), lists);
    return new Mapped(
        new GroupType(repetition, column.name(), types(fields)),
        (in, leaves, repeats, defined) -> {
          for (Mapped field : fields) {
            field.writer().write(in, leaves, repeats, defined);
          }
        });
  }

  /** A list or a map, in the three levels that the format prescribes. */
  private Mapped repeated(Column column, Repetition repetition, int level) {
    Type type = column.type();
    boolean map = type.kind() == Kind.MAP;
    String name = map ? "key_value" : "list";
    List<Column> children = map ? type.children() : List.of(type.element().withName("element"));

    int first = leafCount;
    List<Mapped> fields = mapAll(children, level);
    int end = leafCount;
    LeafWriter.ValueWriter floats =
        !map && Cells.mayBeDense(type) ? LeafWriter.of(type.element()).values() : null;
    int denseLevels = type.element().nullable() ? 2 : 1;
    return new Mapped(
        Types.buildGroup(repetition)
            .as(map ? LogicalTypeAnnotation.mapType() : LogicalTypeAnnotation.listType())
            .addField(new GroupType(Repetition.REPEATED, name, types(fields)))
            .named(column.name()),
        (in, leaves, repeats, defined) -> {
          int count = in.readLength();
          boolean dense = !map && in.readByte() == Cells.DENSE;
          if (count == 0) {
            writeNulls(leaves, first, end, repeats, defined);
          }
          for (int i = 0; i < count; i++) {
            int own = i == 0 ? repeats : level;
            if (dense && floats != null) {
              floats.write(in, leaves[first], own, defined + denseLevels);
              continue;
            }
            for (Mapped field : fields) {
              field.writer().write(in, leaves, own, defined + 1);
            }
          }
        });
  }

  private Mapped leaf(Column column, Repetition repetition) {
    LeafWriter leaf = LeafWriter.of(column);

    int place = leafCount++;
    return new Mapped(
        Types.primitive(leaf.physical(), repetition)
            .length(leaf.length())
            .as(leaf.annotation())
            .named(column.name()),
        (in, leaves, repeats, defined) -> leaf.values().write(in, leaves[place], repeats, defined));
  }
}
