package io.lancebeam.core.lance;

import io.lancebeam.core.lance.workaround.IndexCoverage;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.lance.operation.Operation;

/** One of Lance's operations, good for one attempt: committing it twice aborts the JVM. */
public final class LanceOperation {
  final Operation operation;

  /** What only an operation that makes a table, or replaces it, sets. */
  record Layout(Format format, boolean stableRowIds) {}

  @Nullable Layout layout;

  /** Whether the name of one of the base's columns goes to another column, or to another type. */
  boolean reusesNames;

  IndexCoverage coverage = IndexCoverage.UNMOVED;

  /** The fields that the base gets before the operation applies, as a part of a manifest. */
  byte[] addedFields = {};

  /** Entries to set in the table metadata. */
  final Map<String, String> metadata = new HashMap<>();

  private @Nullable Snapshot restored;

  LanceOperation(Operation operation) {
    this.operation = operation;
  }

  LanceOperation with(Layout value) {
    layout = value;
    return this;
  }

  LanceOperation with(IndexCoverage value) {
    coverage = value;
    return this;
  }

  LanceOperation reusingNames(boolean reuses) {
    reusesNames = reuses;
    return this;
  }

  /** Has the commit add columns, with the ids of {@link Schemas#added}. */
  public LanceOperation addingColumns(TableState base, List<Column> columns) {
    addedFields = Schemas.addedFields(base, columns);
    return this;
  }

  /** Has the commit set an entry of the table metadata. */
  public LanceOperation setting(String key, String value) {
    metadata.put(key, value);
    return this;
  }

  LanceOperation restoring(Snapshot version) {
    restored = version;
    return this;
  }

  /** The version that the new one derives from: the one that is restored, or else the base. */
  public Snapshot origin(Snapshot base) {
    return restored == null ? base : restored;
  }
}
