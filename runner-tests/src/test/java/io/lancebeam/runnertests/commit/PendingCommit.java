package io.lancebeam.runnertests.commit;

import io.lancebeam.core.Cancellation;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.commit.CommitLoop;
import io.lancebeam.core.commit.Committed;
import io.lancebeam.core.commit.JobId;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.ReplaceTable;
import io.lancebeam.core.commit.SetProperties;
import io.lancebeam.core.commit.UpdateFragments;
import io.lancebeam.core.lance.DataFileWriter;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.types.Column;
import io.lancebeam.io.WriteReport;
import io.lancebeam.testing.TestTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a {@link Work} hands to the commit loop, with real files but without the cost of a pipeline.
 */
record PendingCommit(Snapshot pin, String id, Operation operation, Set<String> reads) {
  private static final List<List<Long>> FRAGMENTS =
      List.of(List.of(0L, 1L, 2L, 3L), List.of(4L, 5L, 6L, 7L), List.of(8L, 9L), List.of(10L));
  private static final List<Column> A = TestTable.columns("a: int32");
  private static final List<Column> X = TestTable.columns("x: int64");
  private static final List<Column> WIDE = TestTable.columns("a: int64");
  private static final List<Column> INSERTED = TestTable.columns("id: int64, a: int32");
  private static final Format FORMAT = new Format("2.1");

  static PendingCommit of(Work work, TestTable table) {
    return of(work, table.table().name().locate());
  }

  /** Pins the {@link Stage} table, and writes the files. */
  static PendingCommit of(Work work, TableRef table) {
    Snapshot pin = OpenTable.newest(table);
    Function<Long, Long> updated =
        id -> work.changed(Stage.named(List.of("id", "b", "c", "a"), Stage.rowOf(id))).get("a");
    Operation operation =
        switch (work) {
          case ADD ->
              AlterSchema.adding(X)
                  .of(
                      columnFiles(
                          table,
                          X,
                          2,
                          id -> work.changed(new TreeMap<>(Map.of("id", id))).get("x")));
          case UPDATE -> UpdateFragments.updating(A).of(columnFiles(table, A, 2, updated));
          case UPSERT ->
              UpdateFragments.upserting(A, INSERTED, List.of("id"))
                  .of(
                      Stream.concat(
                              columnFiles(table, A, 2, updated).stream(),
                              newRow(table, 100).stream())
                          .toList());
          case MERGE -> {
            Map<Long, Long> values = new HashMap<>();
            Stream.of(1L, 2L, 5L).forEach(id -> values.put(addressOf(id), updated.apply(id)));
            yield UpdateFragments.upserting(A, INSERTED, List.of("id"))
                .of(
                    new RowChanges(pin, A, true)
                        .write(values, Set.of(addressOf(9)), newRow(table, 100)));
          }
          case DELETE ->
              UpdateFragments.updating(List.of())
                  .of(
                      new RowChanges(pin, List.of(), false)
                          .write(
                              Map.of(),
                              Set.of(addressOf(2), addressOf(9), addressOf(10)),
                              List.of()));
          case APPEND -> UpdateFragments.appending(INSERTED).of(newRow(table, 100));
          case OVERWRITE ->
              ReplaceTable.with(INSERTED, Map.of(), FORMAT, false).of(newRow(table, 100));
          case ALTER -> AlterSchema.of(X, Map.of("a", "d"), List.of(), List.of()).of(List.of());
          case WIDEN ->
              AlterSchema.of(List.of(), Map.of(), List.of(), WIDE)
                  .of(columnFiles(table, WIDE, 4, id -> id + 3000));
          case COMPUTE -> AlterSchema.adding(X).of(columnFiles(table, X, 4, id -> id + 3001));
          case CONFIGURE -> SetProperties.of(Map.of("owner", "us")).of(List.of());
        };
    Set<String> reads =
        switch (work) {
          case ADD, UPDATE, UPSERT, MERGE, DELETE -> Set.of("id");
          case COMPUTE -> Set.of("a");
          default -> Set.of();
        };
    return new PendingCommit(pin, Work.ID, operation, reads);
  }

  private static long addressOf(long id) {
    int fragment =
        IntStream.range(0, FRAGMENTS.size())
            .filter(i -> FRAGMENTS.get(i).contains(id))
            .findFirst()
            .orElseThrow();
    return Addresses.of(fragment, FRAGMENTS.get(fragment).indexOf(id));
  }

  /** Adds a column that holds a function of the id. */
  static PendingCommit adding(TableRef table, String name, Function<Long, Long> value) {
    List<Column> column = TestTable.columns(name + ": int64");
    return new PendingCommit(
        OpenTable.newest(table),
        name,
        AlterSchema.adding(column).of(columnFiles(table, column, 4, value)),
        Set.of("id"));
  }

  /** Appends a row with this id, and its negative as {@code a}. */
  static PendingCommit appending(TableRef table, long id) {
    return new PendingCommit(
        OpenTable.newest(table),
        "row " + id,
        UpdateFragments.appending(INSERTED).of(newRow(table, id)),
        Set.of());
  }

  PendingCommit withId(String other) {
    return new PendingCommit(pin, other, operation, reads);
  }

  /** Runs the loop as a finalizer does. It may be called again, as a retry would. */
  WriteReport commit() {
    Committed commit =
        new CommitLoop(
                pin,
                new JobId(id, "", "", false),
                operation,
                operation.footprint().alsoReading(reads),
                (base, appended) ->
                    "{\"versionRead\":%d,\"rowsAppendedMeanwhile\":%d,\"rowsMoved\":%d"
                            .formatted(
                                pin.version(), appended, operation.footprint().movesRows() ? 1 : 0)
                        + "}")
            .run(new Cancellation());
    return WriteReport.fromJson(
        commit
            .properties()
            .report()
            .replace(
                "}",
                ",\"versionBefore\":%d,\"versionAfter\":%d}"
                    .formatted(commit.properties().checkedVersion(), commit.version())));
  }

  private static List<NewFile> columnFiles(
      TableRef table, List<Column> column, int fragments, Function<Long, Long> value) {
    return IntStream.range(0, fragments)
        .mapToObj(
            fragment ->
                file(
                    table,
                    column,
                    fragment,
                    FRAGMENTS.get(fragment).stream()
                        .map(id -> TestTable.row(value.apply(id)))
                        .toList()))
        .toList();
  }

  private static List<NewFile> newRow(TableRef table, long id) {
    return List.of(file(table, INSERTED, NewFile.NEW_FRAGMENT, List.of(TestTable.row(id, -id))));
  }

  static NewFile file(TableRef table, List<Column> columns, int fragment, List<List<Object>> rows) {
    try (DataFileWriter writer = DataFileWriter.create(table, FORMAT, columns)) {
      for (List<Object> row : rows) {
        ByteWriter cells = new ByteWriter();
        for (int i = 0; i < columns.size(); i++) {
          ValueEncoder.of(columns.get(i)).write(row.get(i), cells);
        }
        writer.add(new ByteReader().at(cells.toArray(), 0));
      }
      return writer.finish(fragment, 0);
    }
  }
}
