package io.lancebeam.core.lance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.util.AutoCloseables;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.ScanOptions;

/**
 * Has Lance find the rows of some fragments whose key is one of a few, or NULL. Each row is given
 * as its key's cell and then its address, in eight bytes.
 *
 * @param filters conditions from {@link #filters}, of which no row meets two
 * @param usesIndex whether the fragments are among the {@link #indexedFragments}
 */
public record KeyScan(
    Snapshot snapshot, Column key, List<Integer> fragments, List<String> filters, boolean usesIndex)
    implements Serializable {
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z][\\w -]*");

  /** Whether a column's values can be named in a filter. */
  public static boolean suits(TableState table, Column key) {
    Family family = key.type().family();
    return (family == Family.TEXT || (family == Family.INTEGER && key.type().kind() != Kind.UINT64))
        && PLAIN_NAME.matcher(key.name()).matches()
        && !table.dictionaryColumns().contains(key.name())
        && Projections.suitsNaming(List.of(key.name()), table);
  }

  /**
   * Conditions that together hold for the rows with one of these keys, or with none.
   *
   * @param cells the keys, which are distinct and not NULL
   */
  public static List<String> filters(Column key, List<byte[]> cells, int keysPerFilter) {
    String name = "`" + key.name() + "`";
    List<String> filters = new ArrayList<>();
    for (List<byte[]> some : Lists.partition(cells, keysPerFilter)) {
      filters.add(
          some.stream()
              .map(cell -> literal(key.type(), new ByteReader().at(cell, 1)))
              .collect(Collectors.joining(",", name + " IN (", ")")));
    }
    if (key.nullable()) {
      String last = filters.isEmpty() ? "" : filters.remove(filters.size() - 1) + " OR ";
      filters.add(last + name + " IS NULL");
    }
    return List.copyOf(filters);
  }

  private static String literal(Type type, ByteReader value) {
    if (type.family() == Family.INTEGER) {
      long number = value.readZigzag();
      // Lance reads the digits before their sign, and these would be a float.
      return number == Long.MIN_VALUE ? "CAST('" + number + "' AS BIGINT)" : Long.toString(number);
    }
    int start = value.skip(value.readLength());
    return Pushdown.text(new String(value.array(), start, value.position() - start, UTF_8));
  }

  /**
   * The fragments for which an index surely knows every key. With stable row ids, an index may
   * outlive the values of a row that moved, and none is used.
   */
  public static Set<Integer> indexedFragments(TableState table, Column key) {
    return table.stableRowIds()
        ? Set.of()
        : CurrentIndexes.fragments(table, table.column(key.name()));
  }

  public RowCursor open() {
    return new Cursor();
  }

  private final class Cursor implements RowCursor {
    private final OpenTable table = OpenTable.shared(snapshot);
    private final Iterator<String> unread = filters.iterator();
    private @Nullable BatchReader batches;
    private @Nullable VectorReader keys;
    private @Nullable UInt8Vector addresses;
    private int rows;
    private int row;

    @Override
    public boolean next(ByteWriter out) {
      while (row == rows) {
        if (!table.call(this::nextBatch)) {
          return false;
        }
      }
      requireNonNull(keys).write(row, out);
      out.writeLong(requireNonNull(addresses).get(row++));
      return true;
    }

    private boolean nextBatch() throws Exception {
      while (batches == null || !batches.next()) {
        close();
        if (!unread.hasNext()) {
          return false;
        }
        ScanOptions.Builder options =
            new ScanOptions.Builder()
                .fragmentIds(fragments)
                .columns(List.of(key.name()))
                .withRowAddress(true)
                .filter(unread.next())
                .useScalarIndex(usesIndex)
                .batchSize(32_768)
                .batchReadahead(2);
        batches = new BatchReader(table.dataset, options);
      }
      keys = batches.cells(key);
      addresses = batches.numbers(Addresses.ROW_ADDRESS.name());
      rows = batches.root().getRowCount();
      row = 0;
      return true;
    }

    @Override
    public String position() {
      return "the keys of " + snapshot.table();
    }

    @Override
    public void close() {
      table.call(
          () -> {
            AutoCloseables.close(batches);
            return this;
          });
      batches = null;
    }
  }
}
