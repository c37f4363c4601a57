package io.lancebeam.core.lance;

import com.google.common.primitives.Ints;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.lance.workaround.DictionarySchema;
import io.lancebeam.core.lance.workaround.KnownFeatures;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;
import org.lance.Dataset;
import org.lance.Fragment;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.fragment.DeletionFile;
import org.lance.index.Index;
import org.lance.ipc.ScanOptions;

/** Copies what a manifest says into a {@link TableState}. */
final class States {
  private States() {}

  static TableState read(Dataset dataset, Snapshot snapshot) throws Exception {
    Map<Access, String> forbidden = KnownFeatures.forbidden(snapshot);
    Errors.require(
        !forbidden.containsKey(Access.READ),
        "Cannot read %s. %s",
        snapshot.table(),
        forbidden.get(Access.READ));
    DictionarySchema schema = DictionarySchema.of(dataset, Native.allocator());
    List<Field> fields = schema.schema().getFields();
    List<TableColumn.Ids> ids = Schemas.ids(dataset, schema, snapshot);
    Map<String, TableColumn> columns = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      columns.put(
          fields.get(i).getName(),
          new TableColumn(VectorReader.columnOf(fields.get(i), schema.dictionaries()), ids.get(i)));
    }
    Map<Integer, FragmentState> fragments = new LinkedHashMap<>();
    Format format = new Format(dataset.getLanceFileFormatVersion());
    if (format.isLegacy()) {
      for (int id : Manifests.fragmentIds(snapshot)) {
        fragments.put(id, legacyFragment(dataset, id, fields.get(0).getName()));
      }
    } else {
      for (Fragment fragment : dataset.getFragments()) {
        fragments.put(fragment.getId(), fragment(fragment.metadata()));
      }
    }
    return new TableState(
        snapshot,
        format,
        dataset.hasStableRowIds(),
        columns,
        fields.stream().filter(States::hasDictionary).map(Field::getName).toList(),
        fragments,
        indexes(dataset, snapshot),
        dataset.getConfig(),
        schema.schema().getCustomMetadata(),
        forbidden);
  }

  /**
   * Lance tells the type of a segment whose manifest does not, and the fragments that it covers
   * through the fragment reuse index.
   */
  private static List<TableState.Index> indexes(Dataset dataset, Snapshot snapshot) {
    List<TableState.Index> indexes = KnownFeatures.indexes(snapshot);
    if (indexes.stream()
        .noneMatch(
            index -> index.fields().isEmpty() || index.type().equals(TableState.Index.UNTYPED))) {
      return indexes;
    }
    Map<UUID, Index> resolved =
        dataset.getIndexes().stream().collect(Collectors.toMap(Index::uuid, index -> index));
    return indexes.stream().map(index -> resolve(index, resolved.get(index.id()))).toList();
  }

  private static TableState.Index resolve(TableState.Index index, @Nullable Index found) {
    if (found == null) {
      return index;
    }
    String type = index.type().isEmpty() ? String.valueOf(found.indexType()) : index.type();
    return index.with(type, found.fragments().map(Set::copyOf));
  }

  private static boolean hasDictionary(Field field) {
    return field.getDictionary() != null
        || field.getChildren().stream().anyMatch(States::hasDictionary);
  }

  /**
   * Early releases of Lance recorded wrong counts, or none, and listing such a fragment aborts the
   * JVM. These tables are only read, for which the live rows are enough.
   */
  private static FragmentState legacyFragment(Dataset dataset, int id, String anyColumn)
      throws Exception {
    ScanOptions.Builder options =
        new ScanOptions.Builder().fragmentIds(List.of(id)).columns(List.of(anyColumn));
    long live = BatchReader.countRows(dataset, options);
    return new FragmentState(id, live, live, "", List.of());
  }

  private static FragmentState fragment(FragmentMetadata fragment) {
    DeletionFile deletions = fragment.getDeletionFile();
    return new FragmentState(
        fragment.getId(),
        fragment.getPhysicalRows(),
        fragment.getNumRows(),
        deletions == null ? "" : deletions.getReadVersion() + "-" + deletions.getId(),
        fragment.getFiles().stream().map(States::file).toList());
  }

  private static FragmentState.File file(DataFile file) {
    long bytes = Objects.requireNonNullElse(file.getFileSizeBytes(), 0L);
    return new FragmentState.File(file.getPath(), Set.copyOf(Ints.asList(file.getFields())), bytes);
  }
}
