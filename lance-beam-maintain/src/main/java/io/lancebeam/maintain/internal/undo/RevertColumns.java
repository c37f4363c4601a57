package io.lancebeam.maintain.internal.undo;

import com.google.common.collect.Sets;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.Footprint;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.Reverts;
import io.lancebeam.core.lance.ScanCursor;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Check;
import io.lancebeam.core.table.ColumnChange;
import io.lancebeam.core.table.ColumnReferences;
import io.lancebeam.core.table.Constraints;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives the columns that one version changed their earlier definitions and files. */
record RevertColumns(OldVersion before, Snapshot made, List<ColumnChange> changes)
    implements Operation {
  RevertColumns(OldVersion before, Snapshot made) {
    this(before, made, ColumnChange.between(before.state(), OpenTable.shared(made).state()));
  }

  private Set<String> names(Predicate<ColumnChange> which) {
    return changes.stream().filter(which).flatMap(ColumnChange::names).collect(Collectors.toSet());
  }

  private Set<Integer> fragments() {
    return changes.stream()
        .flatMap(change -> change.fragments().stream())
        .collect(Collectors.toSet());
  }

  @Override
  public Footprint footprint() {
    return Footprint.builder()
        .columnsWritten(names(change -> true))
        .fragmentsWritten(fragments())
        // A column that goes would take along values that were written later, in any fragment.
        .columnsRead(Sets.union(names(change -> change.before() == null), checkedWithChanges()))
        .columnsRetyped(names(RevertColumns::needsOldFilesForAllRows))
        .build();
  }

  /**
   * The columns that share a check with a changed one. The old values are known to pass that check
   * only together with the values that these columns had then.
   */
  private Set<String> checkedWithChanges() {
    TableState table = OpenTable.shared(made).state();
    Set<String> changed = names(change -> true);
    return Check.in(table.schemaMetadata(), table.table()).stream()
        .map(check -> Column.names(check.condition().columnsAmong(table.columns())))
        .filter(columns -> !Collections.disjoint(columns, changed))
        .flatMap(List::stream)
        .filter(Predicate.not(changed::contains))
        .collect(Collectors.toSet());
  }

  private static boolean needsOldFilesForAllRows(ColumnChange change) {
    TableColumn old = change.before();
    return old != null
        && (change.after() == null
            ? !old.column().nullable()
            : !change.idsBefore().equals(change.idsAfter()));
  }

  @Override
  public LanceOperation build(TableState base) {
    return Reverts.undo(base, before.snapshot(), changes);
  }

  @Override
  public List<NewFile> files() {
    TableState old = before.state();
    Set<String> paths = new HashSet<>();
    for (ColumnChange change : changes) {
      TableColumn column = change.before();
      if (column != null) {
        change.fragments().forEach(id -> paths.addAll(old.fragment(id).pathsOf(column)));
      }
    }
    return DataFiles.own(before.snapshot(), paths::contains);
  }

  @Override
  public Optional<String> validate(TableState base) {
    List<String> going = List.copyOf(names(change -> change.before() == null));
    ColumnReferences.check(
        base,
        new SchemaChange(
            List.of(),
            Map.of(),
            changes.stream()
                .filter(change -> change.names().count() > 1 || change.before() == null)
                .flatMap(change -> Stream.ofNullable(change.after()))
                .map(TableColumn::name)
                .toList(),
            List.of(),
            Constraints.NONE));
    SchemaChange drop = new SchemaChange(List.of(), Map.of(), going, List.of(), Constraints.NONE);
    Optional<String> removed = before.validate();
    if (removed.isPresent()) {
      return removed;
    }
    for (String name : going) {
      if (hasLaterValues(base, base.column(name))) {
        return Optional.of(
            "Rows that were added since have values in the column %s; to lose those too, drop it with alter."
                .formatted(Errors.quote(name)));
      }
    }
    return new AlterSchema(drop, List.of())
        .emptiedFragment(base)
        .map(fragment -> "Fragment " + fragment.id() + " now holds only columns that would go.");
  }

  private boolean hasLaterValues(TableState base, TableColumn column) {
    Set<Integer> earlier = before.state().fragments().keySet();
    Column read =
        column.column().type().kind() == Kind.BLOB
            ? column.column().withType(BeamTypes.BLOB_DESCRIPTOR)
            : column.column();
    Scan scan = new Scan(base.snapshot(), List.of(read), null);
    try (ScanCursor rows =
        new ScanCursor(
            scan,
            scan.slices(
                base,
                id -> !earlier.contains(id) && !base.fragment(id).filesOf(column).isEmpty()))) {
      while (rows.advance()) {
        if (!rows.isNull(0)) {
          return true;
        }
      }
    }
    return false;
  }

  private Set<Integer> fieldsRewritten() {
    return changes.stream()
        .filter(change -> !change.changesDefinition() || change.before() == null)
        .flatMap(change -> change.idsAfter().stream())
        .collect(Collectors.toSet());
  }

  @Override
  public List<String> indexesLosingCoverage(TableState base) {
    Set<Integer> fragments = fragments();
    return TableState.Index.names(
        base.indexesOn(fieldsRewritten()).stream()
            .filter(segment -> fragments.stream().anyMatch(segment::covers)));
  }

  @Override
  public Optional<String> undoneId() {
    return CommitProperties.of(Transactions.read(made.table(), made.version()))
        .map(CommitProperties::operationId);
  }
}
