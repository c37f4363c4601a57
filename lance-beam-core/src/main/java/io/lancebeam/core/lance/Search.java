package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Scan.Slice;
import io.lancebeam.core.table.TableState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.jspecify.annotations.Nullable;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/** A search for the rows that rank best for a query. */
public record Search(Query query, int count) implements Serializable {
  /** Each row is fetched by itself, to keep the order. */
  private static final int MAX_COUNT = 1000;

  /** Up to so many rows that pass a filter are named to Lance. */
  private static final int MAX_NAMED_ROWS = 50_000;

  /** How rows are ranked. */
  public interface Query extends Serializable {
    String column();

    /** Refuses a table that it cannot rank. */
    void check(TableState table);

    /** Has a scan give the best rows, and returns the name of Lance's column with their scores. */
    String rank(ScanOptions.Builder options, TableState table, int rows);
  }

  /** A row that was found, with its distance or relevance. */
  public record Hit(Slice row, float score) {}

  public Search {
    Errors.require(
        count >= 1 && count <= MAX_COUNT, "A search gives 1 to %s rows, not %s.", MAX_COUNT, count);
  }

  /** Searches among the rows that pass a checked scan's filter, and returns the best first. */
  public List<Hit> find(Scan scan) {
    OpenTable table = OpenTable.shared(scan.snapshot());
    query.check(table.state());
    List<Map.Entry<Long, Float>> found =
        scan.filter() == null
            ? search(table, count, null)
            : table.call(() -> searchPassing(table, scan));
    List<Long> ids = found.stream().map(Map.Entry::getKey).toList();
    List<Long> addresses =
        table.state().stableRowIds() && !ids.isEmpty() ? addressesOf(table, ids) : ids;
    List<Hit> hits = new ArrayList<>();
    for (int i = 0; i < found.size(); i++) {
      List<Integer> offset = List.of((int) Addresses.offset(addresses.get(i)));
      hits.add(
          new Hit(Slice.at(Addresses.fragment(addresses.get(i)), offset), found.get(i).getValue()));
    }
    return hits;
  }

  /** Where many rows pass, the search widens until it has found enough of them. */
  private List<Map.Entry<Long, Float>> searchPassing(OpenTable table, Scan scan) {
    Roaring64NavigableMap passing = new Roaring64NavigableMap();
    for (Slice slice : scan.slices(table.state(), fragment -> true)) {
      FilterScan.of(scan).find(slice, Addresses.ROW_ID, passing::addLong);
    }
    if (passing.getLongCardinality() <= MAX_NAMED_ROWS) {
      return passing.isEmpty()
          ? List.of()
          : search(table, count, "(_rowid + 0) IN (" + Longs.join(",", passing.toArray()) + ")");
    }
    long rows = table.state().rows();
    for (long wanted = 2L * count * rows / passing.getLongCardinality(); ; wanted *= 4) {
      List<Map.Entry<Long, Float>> best =
          search(table, Ints.saturatedCast(Math.min(wanted, rows)), null);
      List<Map.Entry<Long, Float>> found =
          best.stream().filter(hit -> passing.contains(hit.getKey())).limit(count).toList();
      if (found.size() == count || best.size() < wanted) {
        return found;
      }
    }
  }

  private List<Map.Entry<Long, Float>> search(OpenTable table, int rows, @Nullable String among) {
    ScanOptions.Builder options =
        new ScanOptions.Builder().columns(List.of()).withRowId(true).prefilter(true);
    Optional.ofNullable(among).ifPresent(options::filter);
    return read(table, options, query.rank(options, table.state(), rows), Float.class);
  }

  /** A search gives only row ids. */
  private static List<Long> addressesOf(OpenTable table, List<Long> ids) {
    ScanOptions.Builder options =
        new ScanOptions.Builder()
            .columns(List.of())
            .withRowId(true)
            .withRowAddress(true)
            .filter("_rowid IN (" + Joiner.on(',').join(ids) + ")");
    Map<Long, Long> addresses =
        read(table, options, Addresses.ROW_ADDRESS.name(), Long.class).stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return ids.stream().map(id -> requireNonNull(addresses.get(id))).toList();
  }

  /** Each row's id, with its value in a column. */
  private static <T> List<Map.Entry<Long, T>> read(
      OpenTable table, ScanOptions.Builder options, String column, Class<T> type) {
    return table.call(
        () -> {
          List<Map.Entry<Long, T>> values = new ArrayList<>();
          try (BatchReader batches = new BatchReader(table.dataset, options)) {
            while (batches.next()) {
              UInt8Vector ids = batches.numbers(Addresses.ROW_ID.name());
              FieldVector vector = batches.root().getVector(column);
              for (int i = 0; i < ids.getValueCount(); i++) {
                values.add(Map.entry(ids.get(i), type.cast(vector.getObject(i))));
              }
            }
          }
          return values;
        });
  }
}
