package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.LoadingCache;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.lance.workaround.RowVersions;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.sql.Expression;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Scan.Slice;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.lance.ipc.ScanOptions;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows that pass a scan's filter. Lance reads the columns that the filter names, and may
 * leave out rows by the filter's {@link Pushdown}s. The whole filter is evaluated on the rest.
 */
public final class FilterScan {
  private static final List<String> VERSIONS = List.of(RowVersions.CREATED, RowVersions.UPDATED);

  /** What Lance knows of every row, beside its columns. */
  private static final List<Column> SYSTEM_COLUMNS =
      Stream.concat(
              Stream.of(Addresses.ROW_ADDRESS.name(), Addresses.ROW_ID.name()), VERSIONS.stream())
          .map(name -> Column.of(name, Type.of(Kind.UINT64)))
          .toList();

  private static final LoadingCache<Key, FilterScan> BOUND =
      OpenTable.recentlyUsed(FilterScan::new);

  private record Key(Snapshot snapshot, SqlText filter) {}

  /** What Lance is asked for some fragments. */
  private record Request(List<Pushdown> pushdowns, boolean usesIndex) {}

  private final TableState table;
  private final Expression filter;
  private final Scan inputs;
  private final List<Pushdown> pushdowns;

  /** For each indexed column of the pushdowns, the fragments in which its index can be trusted. */
  private final Map<String, Set<Integer>> indexed = new HashMap<>();

  private FilterScan(Key key) {
    table = OpenTable.shared(key.snapshot()).state();
    List<Column> columns =
        Stream.concat(table.columns().stream(), SYSTEM_COLUMNS.stream()).toList();
    try {
      filter = Expression.filter(key.filter().text(), columns, key.filter().time());
    } catch (InvalidInput e) {
      throw failure("", e);
    }
    for (Column column : filter.inputs()) {
      Errors.require(
          column.type().kind() != Kind.BLOB,
          "The filter %s names the blob column %s of %s, and one cannot filter on blobs. Filter the rows after reading them.",
          Errors.quote(filter.text()),
          Errors.quote(column.name()),
          table.table());
    }
    inputs = new Scan(key.snapshot(), filter.inputs(), null);
    pushdowns =
        filter.hints().stream()
            .flatMap(hint -> Pushdown.of(hint, table).stream())
            .limit(Pushdown.MAX_TESTS)
            .toList();
    pushdowns.stream()
        .flatMap(pushdown -> pushdown.columns().stream())
        .distinct()
        .map(table::column)
        .filter(column -> !CurrentIndexes.ofFilters(table, column).isEmpty())
        .forEach(column -> indexed.put(column.name(), CurrentIndexes.fragments(table, column)));
  }

  /** Binds the filter of a scan that has one, or refuses it. */
  public static FilterScan of(Scan scan) {
    return BOUND.get(new Key(scan.snapshot(), requireNonNull(scan.filter())));
  }

  /** The offsets of a slice's rows that pass, for each fragment that has any. */
  public SortedMap<Integer, RoaringBitmap> offsets(Slice slice) {
    SortedMap<Integer, RoaringBitmap> offsets = new TreeMap<>();
    find(
        slice,
        Addresses.ROW_ADDRESS,
        address ->
            offsets
                .computeIfAbsent(Addresses.fragment(address), any -> new RoaringBitmap())
                .add((int) Addresses.offset(address)));
    return offsets;
  }

  /**
   * Gives the address or the id of each row of a slice that passes, in any order, and perhaps
   * twice.
   *
   * @return how many rows Lance read for that
   */
  long find(Slice slice, Column identity, LongConsumer found) {
    Map<Request, List<Integer>> groups =
        slice.fragments().stream()
            .collect(Collectors.groupingBy(this::request, LinkedHashMap::new, Collectors.toList()));
    long read = 0;
    for (Map.Entry<Request, List<Integer>> group : groups.entrySet()) {
      try {
        read += scanOrFallBack(slice, group.getValue(), group.getKey(), identity, found);
      } catch (InvalidInput e) {
        throw e;
      } catch (Exception e) {
        throw ScanCursor.explain(table.snapshot(), e);
      }
    }
    return read;
  }

  /**
   * Lance uses every index that it can or none, so it must not hear of a column with a stale one.
   */
  private Request request(int fragment) {
    Predicate<String> isCurrent =
        name -> indexed.getOrDefault(name, Set.of(fragment)).contains(fragment);
    List<Pushdown> trusted =
        pushdowns.stream()
            .filter(pushdown -> pushdown.columns().stream().allMatch(isCurrent))
            .toList();
    boolean usesIndex =
        trusted.stream()
            .flatMap(pushdown -> pushdown.columns().stream())
            .anyMatch(indexed::containsKey);
    return new Request(usesIndex ? trusted : pushdowns, usesIndex);
  }

  /** A hint must not fail a job. Lance throws, for one, on an index that has a moved row twice. */
  private long scanOrFallBack(
      Slice slice, List<Integer> fragments, Request request, Column identity, LongConsumer found)
      throws Exception {
    try {
      return scan(slice, fragments, request, identity, found);
    } catch (Exception e) {
      if (e instanceof InvalidInput || request.pushdowns().isEmpty()) {
        throw e;
      }
      return scan(slice, fragments, new Request(List.of(), false), identity, found);
    }
  }

  private long scan(
      Slice slice, List<Integer> fragments, Request request, Column identity, LongConsumer found)
      throws Exception {
    OpenTable open = OpenTable.shared(table.snapshot());
    List<String> names = Column.names(filter.inputs());
    Projections.Projection projection =
        names.stream().anyMatch(VERSIONS::contains)
            ? Projections.naming(open, names)
            : Projections.of(open, inputs, request.usesIndex());
    ScanOptions.Builder options =
        Scanners.options(table, projection, inputs, fragments)
            .useScalarIndex(request.usesIndex())
            .withRowId(
                identity.equals(Addresses.ROW_ID) || names.contains(Addresses.ROW_ID.name()));
    List<String> tests = new ArrayList<>(Scanners.range(table, slice).stream().toList());
    request.pushdowns().forEach(pushdown -> tests.add(pushdown.sql()));
    if (!tests.isEmpty()) {
      options.filter(String.join(" AND ", tests));
    }
    long read = 0;
    try (BatchReader batches = new BatchReader(projection.dataset(), options)) {
      while (batches.next()) {
        VectorSchemaRoot root = batches.root();
        UInt8Vector identities = batches.numbers(identity.name());
        try (BitVector passed = evaluate(batches)) {
          for (int row = 0; row < root.getRowCount(); row++) {
            if (!passed.isNull(row) && passed.get(row) == 1) {
              found.accept(identities.get(row));
            }
          }
        }
        read += root.getRowCount();
      }
    } finally {
      Reference.reachabilityFence(open);
      Reference.reachabilityFence(projection);
    }
    return read;
  }

  private BitVector evaluate(BatchReader batch) throws IOException {
    VectorSchemaRoot root = batch.root();
    List<FieldVector> vectors =
        filter.inputs().stream().map(input -> root.getVector(input.name())).toList();
    try {
      return (BitVector)
          filter.evaluate(vectors, root.getRowCount(), batch.dictionaries(), Native.allocator());
    } catch (InvalidInput e) {
      failAtRow(batch);
      throw failure("", e);
    }
  }

  /** Finds the row of a batch on which the filter fails, to name it. */
  private void failAtRow(BatchReader batch) throws IOException {
    VectorReader reader = batch.cells(filter.inputs());
    ByteWriter cells = new ByteWriter();
    int[] starts = new int[batch.root().getRowCount()];
    for (int row = 0; row < starts.length; row++) {
      starts[row] = cells.size();
      reader.write(row, cells);
    }
    UInt8Vector addresses = batch.numbers(Addresses.ROW_ADDRESS.name());
    Expressions.evaluateAll(
        filter,
        filter.inputs(),
        cells.array(),
        starts,
        starts.length,
        (row, error) -> {
          String address = Addresses.show(addresses.get(row));
          String values =
              RowKeys.show(filter.inputs(), new ByteReader().at(cells.array(), starts[row]));
          return failure(" at row " + address + ", which has " + values, error);
        });
  }

  private InvalidInput failure(String where, InvalidInput reason) {
    InvalidInput failure =
        Errors.invalid("Cannot filter %s%s. %s", table.table(), where, reason.getMessage());
    failure.initCause(reason.getCause());
    return failure;
  }
}
