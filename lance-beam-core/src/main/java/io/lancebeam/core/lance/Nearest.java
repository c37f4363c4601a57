package io.lancebeam.core.lance;

import com.google.common.primitives.Floats;
import io.lancebeam.core.Errors;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Type;
import java.util.List;
import org.lance.ipc.Query;
import org.lance.ipc.ScanOptions;

/** Ranks rows by the distance of their vectors from one. */
@SuppressWarnings("ArrayRecordComponent") // Queries are never compared.
public record Nearest(String column, float[] vector) implements Search.Query {

  /** As many as LanceDB searches by default. */
  private static final int MIN_PARTITIONS = 20;

  public Nearest {
    Errors.require(
        Floats.asList(vector).stream().allMatch(Float::isFinite),
        "The vector to search for holds NaN or an infinity. Give finite values.");
    vector = vector.clone();
  }

  @Override
  public void check(TableState table) {
    Type type = table.column(column).column().type();
    Errors.require(
        IndexKind.IVF_FLAT.refusal(type).isEmpty() && type.size() == vector.length,
        "Cannot search column %s of %s for a vector of %s values: it is %s. Name a column of such vectors.",
        Errors.quote(column),
        table.table(),
        vector.length,
        type);
  }

  @Override
  public String rank(ScanOptions.Builder options, TableState table, int rows) {
    options.nearest(
        new Query.Builder()
            .setColumn(Indexes.quoted(table.field(column)))
            .setKey(vector)
            .setK(rows)
            .setUseIndex(usesIndex(table))
            .setMinimumNprobes(MIN_PARTITIONS)
            .build());
    return "_distance";
  }

  /** With stable row ids, Lance gives rows twice from an index that has lost some fragments. */
  private boolean usesIndex(TableState table) {
    List<TableState.Index> segments = table.indexesOn(table.field(column));
    return !table.stableRowIds()
        || table.fragments().keySet().stream()
            .allMatch(id -> segments.stream().anyMatch(segment -> segment.covers(id)));
  }
}
