package io.lancebeam.io.internal.lance;

import io.lancebeam.io.internal.cells.BatchBuilder;
import io.lancebeam.io.internal.table.Format;
import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.types.Kind;
import io.lancebeam.io.internal.types.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Chooses how nested columns are encoded, around the faults of Lance's defaults. */
final class Encodings {
  private static final String STRUCTURAL = "lance-encoding:structural-encoding";

  private Encodings() {}

  /**
   * The column as a table declares it. The default encoding fails on a list column with a long run
   * of NULL or empty rows, so lists ask for "fullzip", which also serves Lance's own compaction.
   */
  static Column declared(Column column, Format format) {
    return format.keepsNullStructs() ? adapt(column, false, false) : column;
  }

  /**
   * The column as a file holds it: elements are nullable, for {@link BatchBuilder#forLance}.
   */
  static Column written(Column column, Format format) {
    return format.keepsNullStructs() ? adapt(column, false, true) : column;
  }

  private static Column adapt(Column column, boolean inList, boolean relax) {
    Type type = column.type();
    boolean repeated = inList || type.isRepeated();
    List<Column> children = new ArrayList<>();
    for (Column child : type.children()) {
      boolean mapKey = type.kind() == Kind.MAP && children.isEmpty();
      boolean relaxed =
          relax && type.isRepeated() && !mapKey && child.type().contains(Type::isRepeated);
      children.add(
          type.kind() == Kind.FIXED_LIST
              ? child
              : adapt(child, repeated, relax).withNullable(child.nullable() || relaxed));
    }
    Map<String, String> metadata = new HashMap<>(column.metadata());
    if (repeated) {
      metadata.put(STRUCTURAL, "fullzip");
    }
    return new Column(
        column.name(),
        new Type(type.kind(), type.size(), type.scale(), type.unit(), type.zone(), children),
        column.nullable(),
        metadata);
  }
}
