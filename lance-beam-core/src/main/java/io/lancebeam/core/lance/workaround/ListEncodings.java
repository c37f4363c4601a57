package io.lancebeam.core.lance.workaround;

import io.lancebeam.core.Maps;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Chooses how lists are encoded from format 2.1 on, around the faults of Lance's defaults. */
public final class ListEncodings {
  /** The most that is held in memory to make one page. */
  public static final int ONE_PAGE_BYTES = 256 << 20;

  private static final String STRUCTURAL = "lance-encoding:structural-encoding";

  private ListEncodings() {}

  /**
   * The default encoding fails on a list column with a long run of NULL or empty rows, so lists ask
   * for "fullzip". Where that is misread, "miniblock" has to do. New columns keep the choice in the
   * table's schema, for Lance's own compaction.
   */
  public static Column chosen(Column column, Format format) {
    if (!format.isStructural() || !column.type().contains(Type::isRepeated)) {
      return column;
    }
    return withEncoding(column, needsMiniblock(column) ? "miniblock" : "fullzip");
  }

  /**
   * Lance cannot read lists inside lists across the start of a page that holds no NULL and no empty
   * list. It makes one page of one batch, so such a file is written as a single batch. So is one in
   * "miniblock", whose page must be checked as a whole.
   */
  public static boolean needsOnePage(List<Column> columns, Format format) {
    Predicate<Type> nested =
        type ->
            type.isRepeated()
                && type.children().stream()
                    .anyMatch(child -> child.type().contains(Type::isRepeated));
    return format.isStructural()
        && columns.stream()
            .anyMatch(column -> column.type().contains(nested) || needsMiniblock(column));
  }

  /** The first column of a one-page batch whose lists would abort the JVM when they are read. */
  public static Optional<Column> unreadable(List<Column> columns, BatchBuilder batch) {
    return IntStream.range(0, columns.size())
        .filter(i -> needsMiniblock(columns.get(i)) && batch.isTooSparse(i))
        .mapToObj(columns::get)
        .findFirst();
  }

  /** Lance 7 misreads "fullzip" lists below a NULL struct, and older releases their booleans. */
  private static boolean needsMiniblock(Column column) {
    Type type = column.type();
    return hasListBelowNullableStruct(column)
        || (type.contains(Type::isRepeated)
            && type.contains(inner -> inner.kind() == Kind.BOOLEAN));
  }

  private static boolean hasListBelowNullableStruct(Column column) {
    Type type = column.type();
    return (type.kind() == Kind.STRUCT && column.nullable() && type.contains(Type::isRepeated))
        || type.children().stream().anyMatch(ListEncodings::hasListBelowNullableStruct);
  }

  private static Column withEncoding(Column column, String encoding) {
    Column encoded = column.withMetadata(Maps.with(column.metadata(), STRUCTURAL, encoding));
    return column.type().kind() == Kind.FIXED_LIST
        ? encoded
        : encoded.withChildren(child -> withEncoding(child, encoding));
  }
}
