package io.lancebeam.core.lance;

import com.google.common.primitives.Longs;
import io.lancebeam.core.lance.workaround.DictionarySchema;
import io.lancebeam.core.lance.workaround.IndexCoverage;
import io.lancebeam.core.lance.workaround.RowVersions;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.table.Written;
import io.lancebeam.core.types.Column;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.lance.fragment.RowIdMeta;
import org.lance.operation.Overwrite;
import org.lance.operation.Update;
import org.lance.operation.UpdateConfig;
import org.lance.operation.UpdateMap;

/** Builds Lance's operations, on the fragments of the version that they will follow. */
public final class Operations {

  private Operations() {}

  /** Replaces all rows and columns, or makes the table. */
  public static LanceOperation overwrite(
      TableState base,
      List<Column> columns,
      Map<String, String> metadata,
      Format format,
      boolean stableRowIds,
      List<NewFile> files) {
    List<Field> fields = Schemas.number(columns, format, 0);
    List<FragmentMetadata> fragments =
        newFragments(files, NewFile.NEW_FRAGMENT, ids(fields), Map.of());
    Set<UUID> segments =
        base.indexes().stream().map(TableState.Index::id).collect(Collectors.toSet());
    return new LanceOperation(
            Overwrite.builder().schema(new Schema(fields, metadata)).fragments(fragments).build())
        .with(new LanceOperation.Layout(format, stableRowIds))
        .with(IndexCoverage.removing(segments))
        .reusingNames(true);
  }

  /** Sets table properties, and keeps the others. */
  public static LanceOperation updateConfig(Map<String, String> properties) {
    return new LanceOperation(
        UpdateConfig.builder()
            .configUpdates(UpdateMap.builder().updates(properties).replace(false).build())
            .build());
  }

  /** Gives fragments new files for some columns, takes rows out of them, and appends fragments. */
  public static LanceOperation update(
      TableState base, List<Column> columns, List<Column> inserted, Written written) {
    List<Integer> ids = base.fieldIds(columns);
    FieldIds fields = fieldIds(base, columns);
    Map<Integer, NewFile> files = byFragment(written.files());
    Map<Integer, Deletion> deletions =
        written.deletions().stream()
            .collect(Collectors.toMap(Deletion::fragment, deletion -> deletion));
    List<FragmentMetadata> updated = new ArrayList<>();
    List<Long> removed = new ArrayList<>();
    List<Integer> changed =
        base.fragments().keySet().stream().filter(written.fragments()::contains).toList();
    OpenTable table = OpenTable.shared(base.snapshot());
    // Asking for many by id would take quadratic time.
    for (FragmentMetadata fragment :
        changed.size() > 256 ? table.fragments() : table.fragments(changed)) {
      NewFile file = files.get(fragment.getId());
      Deletion ours = deletions.get(fragment.getId());
      Deletion deletion = ours == null ? null : DeletionFiles.rebase(base, ours);
      if (deletion != null && deletion.rows() == fragment.getPhysicalRows()) {
        removed.add((long) fragment.getId());
      } else if (file != null || deletion != null) {
        List<DataFile> after = filesAfter(fragment, file, ids, fields, Set.of());
        updated.add(edited(base, fragment, after, file != null, deletion));
      }
    }
    List<FragmentMetadata> added = new ArrayList<>();
    added.addAll(
        newFragments(
            written.files(), NewFile.MOVED_ROWS, base.fieldIds(base.columns()), deletions));
    added.addAll(
        newFragments(written.files(), NewFile.NEW_FRAGMENT, base.fieldIds(inserted), Map.of()));
    Update.UpdateMode mode =
        written.movesRows() ? Update.UpdateMode.RewriteRows : Update.UpdateMode.RewriteColumns;
    Map<String, Set<Integer>> moved =
        written.files().stream()
            .filter(file -> file.fragment() == NewFile.MOVED_ROWS)
            .collect(Collectors.toMap(NewFile::name, file -> Set.of((int) file.order())));
    return new LanceOperation(
            Update.builder()
                .removedFragmentIds(removed)
                .updatedFragments(updated)
                .newFragments(added)
                // Another writer that builds an index meanwhile learns from these what has changed.
                .fieldsModified(Longs.toArray(fieldsWritten(base, columns, written.files())))
                .fieldsForPreservingFragBitmap(Longs.toArray(ids))
                .updateMode(Optional.of(mode))
                .build())
        .with(new IndexCoverage(Set.of(), moved, Set.copyOf(ids)));
  }

  /**
   * The ids of the fields that get new files in existing fragments, which hold some of the columns.
   */
  public static Set<Integer> fieldsWritten(
      TableState base, List<Column> columns, List<NewFile> files) {
    List<Integer> ids = base.fieldIds(columns);
    FieldIds fields = fieldIds(base, columns);
    return fields.withStructs(
        fields.heldBy(
            byFragment(files).values().stream()
                .flatMap(file -> file.fields().stream())
                .distinct()
                .map(ids::get)));
  }

  private static FieldIds fieldIds(TableState base, List<Column> columns) {
    Set<String> names = Set.copyOf(Column.names(columns));
    return new FieldIds(
        names.isEmpty()
            ? List.of()
            : OpenTable.shared(base.snapshot()).schema().schema().getFields().stream()
                .filter(field -> names.contains(field.getName()))
                .toList());
  }

  /** Changes the schema, and gives fragments the files of the columns that the change writes. */
  public static LanceOperation merge(TableState base, SchemaChange change, List<NewFile> files) {
    OpenTable table = OpenTable.shared(base.snapshot());
    DictionarySchema current = table.schema();
    ChangedSchema after = ChangedSchema.of(base, current.schema().getFields(), change);
    Map<Integer, NewFile> byFragment = byFragment(files);
    List<Integer> ids = ids(after.written());
    FieldIds fields = new FieldIds(after.fields());
    List<FragmentMetadata> fragments = new ArrayList<>();
    for (FragmentMetadata fragment : table.fragments()) {
      NewFile file = byFragment.get(fragment.getId());
      List<DataFile> kept = filesAfter(fragment, file, ids, fields, after.retired());
      fragments.add(edited(base, fragment, kept, file != null, null));
    }
    Schema schema = new Schema(after.fields(), change.constraints().applyTo(base.schemaMetadata()));
    return new LanceOperation(new DictionarySchema(schema, current.dictionaries()).merge(fragments))
        .reusingNames(
            after.fields().stream()
                .map(Field::getName)
                .filter(change.columns()::contains)
                .anyMatch(base.columnsByName()::containsKey));
  }

  /**
   * A fragment's files, with a new one in place of those that held its fields.
   *
   * @param dropped ids that no file serves any more
   */
  private static List<DataFile> filesAfter(
      FragmentMetadata fragment,
      @Nullable NewFile file,
      List<Integer> ids,
      FieldIds fields,
      Set<Integer> dropped) {
    Set<Integer> retired = new HashSet<>(dropped);
    if (file != null) {
      retired.addAll(fields.heldBy(file.fields().stream().map(ids::get)));
    }
    List<DataFile> files = new ArrayList<>();
    fragment.getFiles().forEach(old -> without(old, fields, retired).ifPresent(files::add));

    if (file != null) {
      if (file.rows() != fragment.getPhysicalRows()) {
        throw new IllegalStateException(file + " does not cover " + fragment);
      }
      without(dataFile(file, ids), fields, dropped).ifPresent(files::add);
    }
    return files;
  }

  /**
   * The fragment as the version after the base has it.
   *
   * @param rewritten whether its rows get new values
   */
  static FragmentMetadata edited(
      TableState base,
      FragmentMetadata fragment,
      List<DataFile> files,
      boolean rewritten,
      @Nullable Deletion deletion) {
    return new FragmentMetadata(
        fragment.getId(),
        files,
        fragment.getPhysicalRows(),
        deletion == null
            ? fragment.getDeletionFile()
            : new DeletionFile(
                deletion.id(), deletion.version(), deletion.rows(), DeletionFileType.BITMAP, null),
        fragment.getRowIdMeta(),
        fragment.getCreatedAtVersionMeta(),
        rewritten && base.stableRowIds()
            ? RowVersions.allAt(base.snapshot().version() + 1, fragment.getPhysicalRows())
            : fragment.getLastUpdatedAtVersionMeta());
  }

  private static Optional<DataFile> without(DataFile file, FieldIds fields, Set<Integer> retired) {
    return fields.retire(file.getFields(), retired).map(kept -> withFields(file, kept));
  }

  static DataFile withFields(DataFile file, int[] ids) {
    return new DataFile(
        file.getPath(),
        ids,
        file.getColumnIndices(),
        file.getFileMajorVersion(),
        file.getFileMinorVersion(),
        file.getFileSizeBytes(),
        file.getBaseId().orElse(null));
  }

  /**
   * The files of one kind as fragments. Moved rows take their ids from their old fragment's
   * deletion.
   */
  private static List<FragmentMetadata> newFragments(
      List<NewFile> files, int kind, List<Integer> ids, Map<Integer, Deletion> origins) {
    return files.stream()
        .filter(file -> file.fragment() == kind)
        .sorted(Comparator.comparingLong(NewFile::order))
        .map(
            file -> {
              Deletion origin = origins.get((int) file.order());
              RowIdMeta rowIds =
                  origin == null || origin.rowIds().isEmpty()
                      ? null
                      : new RowIdMeta(origin.rowIds());
              return new FragmentMetadata(
                  0, List.of(dataFile(file, ids)), file.rows(), null, rowIds);
            })
        .toList();
  }

  static DataFile dataFile(NewFile file, List<Integer> ids) {
    return new DataFile(
        file.name(),
        file.fields().stream().mapToInt(ids::get).toArray(),
        file.columnIndices().stream().mapToInt(i -> i).toArray(),
        file.majorVersion(),
        file.minorVersion(),
        file.bytes(),
        null);
  }

  private static Map<Integer, NewFile> byFragment(List<NewFile> files) {
    return files.stream()
        .filter(file -> !file.isNewFragment())
        .collect(Collectors.toMap(NewFile::fragment, file -> file));
  }

  private static List<Integer> ids(List<Field> fields) {
    return fields.stream().flatMap(Schemas::idsOf).toList();
  }
}
