package io.lancebeam.io.internal.lance;

import io.lancebeam.io.internal.types.Column;
import io.lancebeam.io.internal.table.Format;
import io.lancebeam.io.internal.types.Kind;
import java.util.List;
import io.lancebeam.io.internal.Maps;
import java.util.function.Predicate;
import io.lancebeam.io.internal.types.Type;

/** Chooses how lists are encoded from format 2.1 on, around the faults of Lance's defaults. */
final class Encodings {
  /** The most that is held in memory to make one page. */
  static final int ONE_PAGE_BYTES = 256 << 20;

  private static final String STRUCTURAL = "lance-encoding:structural-encoding";

  private Encodings() {}

  /**
   * The default encoding fails on a list column with a long run of NULL or empty rows, so lists ask
   * for "fullzip". New columns keep that in the table's schema, for Lance's own compaction.
   */
  static Column chosen(Column column, Format format) {
    return format.keepsNullStructs() ? withFullZip(column, false) : column;
  }

  /**
   * Lance cannot read lists inside lists across the start of a page that holds no NULL and no empty
   * list. It makes one page of one batch, so such a file is written as a single batch.
   */
  static boolean needsOnePage(List<Column> columns, Format format) {
    Predicate<Type> nested = type -> type.isRepeated() && type.children().stream().anyMatch(child -> child.type().contains(Type::isRepeated));
    return format.keepsNullStructs() && columns.stream().anyMatch(column -> column.type().contains(nested));
  }

  private static Column withFullZip(Column column, boolean inList) {
    Type type = column.type();
    if (!inList && !type.contains(Type::isRepeated)) {
      return column;
    }
    boolean repeated = inList || type.isRepeated();
    List<Column> children = type.kind() == Kind.FIXED_LIST ? type.children() : type.children().stream().map(child -> withFullZip(child, repeated)).toList();
    return new Column(
        column.name(), new Type(type.kind(), type.size(), type.scale(), type.unit(), type.zone(), children), column.nullable(),
        repeated ? Maps.with(column.metadata(), STRUCTURAL, "fullzip") : column.metadata());
  }
}
