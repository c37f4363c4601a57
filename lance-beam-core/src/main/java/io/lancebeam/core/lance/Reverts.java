package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.lancebeam.core.lance.workaround.DictionarySchema;
import io.lancebeam.core.table.ColumnChange;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import org.lance.FragmentMetadata;
import org.lance.fragment.DataFile;
import org.lance.operation.Restore;
import org.lance.operation.Update;

/**
 * Builds the operations that go back to an earlier version, for all or for some columns. They write
 * no data.
 */
public final class Reverts {
  private final TableState base;
  private final OpenTable earlier;
  private final List<ColumnChange> changes;

  /** New ids for the fields that come back, since later columns may have taken theirs. */
  private final Map<Integer, Integer> newIds = new HashMap<>();

  private Reverts(TableState base, Snapshot earlier, List<ColumnChange> changes) {
    this.base = base;
    this.earlier = OpenTable.shared(earlier);
    this.changes = changes;
    int first = ChangedSchema.nextFieldId(base);
    for (ColumnChange change : changes) {
      change.idsBefore().stream()
          .filter(id -> !change.idsAfter().contains(id))
          .forEach(id -> newIds.put(id, first + newIds.size()));
    }
  }

  public static LanceOperation restore(Snapshot version) {
    return new LanceOperation(Restore.builder().version(version.version()).build())
        .restoring(version);
  }

  /**
   * Gives columns the definitions and files that they had before the changes. The base has them as
   * those left them.
   */
  public static LanceOperation undo(TableState base, Snapshot earlier, List<ColumnChange> changes) {
    Reverts reverts = new Reverts(base, earlier, changes);
    return changes.stream().anyMatch(ColumnChange::changesDefinition)
        ? reverts.merge()
        : reverts.update();
  }

  private LanceOperation update() {
    List<Integer> ids = changes.stream().flatMap(change -> change.idsAfter().stream()).toList();
    return new LanceOperation(
        Update.builder()
            .removedFragmentIds(List.of())
            .updatedFragments(fragments().filter(this::isChanged).toList())
            .fieldsModified(Longs.toArray(ids))
            .updateMode(Optional.of(Update.UpdateMode.RewriteColumns))
            .build());
  }

  private boolean isChanged(FragmentMetadata fragment) {
    return changes.stream().anyMatch(change -> change.fragments().contains(fragment.getId()));
  }

  private LanceOperation merge() {
    DictionarySchema now = OpenTable.shared(base.snapshot()).schema();
    DictionarySchema then = earlier.schema();
    List<Field> old = then.schema().getFields();
    List<String> oldNames = old.stream().map(Field::getName).toList();
    MapDictionaryProvider dictionaries = new MapDictionaryProvider();
    for (long id : now.dictionaries().getDictionaryIds()) {
      dictionaries.put(now.dictionaries().lookup(id));
    }
    Function<String, Field> returning =
        name ->
            withDictionaries(
                Schemas.renumbered(old.get(oldNames.indexOf(name)), this::idOf),
                then.dictionaries(),
                dictionaries);
    Map<String, ColumnChange> byName = new HashMap<>();
    List<String> dropped = new ArrayList<>();
    boolean reusesNames = false;
    for (ColumnChange change : changes) {
      if (change.after() == null) {
        change.names().forEach(dropped::add);
      } else {
        byName.put(change.after().name(), change);
      }
      reusesNames |= change.before() != null && base.find(change.before().name()).isPresent();
    }
    List<Field> fields = new ArrayList<>();
    for (Field current : now.schema().getFields()) {
      ColumnChange change = byName.get(current.getName());
      if (change == null) {
        fields.add(current);
      } else if (change.before() != null) {
        fields.add(returning.apply(change.before().name()));
      }
    }
    for (String name : dropped) {
      fields.add(Math.min(fields.size(), oldNames.indexOf(name)), returning.apply(name));
    }
    Schema schema = new Schema(fields, base.schemaMetadata());
    return new LanceOperation(
            new DictionarySchema(schema, dictionaries).merge(fragments().toList()))
        .reusingNames(reusesNames);
  }

  /**
   * Each schema numbers its dictionaries anew, so a field takes its own along under a free number.
   */
  private static Field withDictionaries(
      Field field, DictionaryProvider from, MapDictionaryProvider to) {
    DictionaryEncoding encoding = field.getDictionary();
    if (encoding != null) {
      FieldVector values = from.lookup(encoding.getId()).getVector();
      long free = 1 + to.getDictionaryIds().stream().mapToLong(id -> id).max().orElse(0);
      encoding = new DictionaryEncoding(free, encoding.isOrdered(), encoding.getIndexType());
      to.put(new Dictionary(values, encoding));
    }
    return new Field(
        field.getName(),
        new FieldType(field.isNullable(), field.getType(), encoding, field.getMetadata()),
        field.getChildren().stream().map(child -> withDictionaries(child, from, to)).toList());
  }

  private int idOf(int old) {
    return newIds.getOrDefault(old, old);
  }

  private Stream<FragmentMetadata> fragments() {
    Map<Integer, FragmentMetadata> old =
        earlier.fragments().stream()
            .collect(Collectors.toMap(FragmentMetadata::getId, fragment -> fragment));
    return OpenTable.shared(base.snapshot()).fragments().stream()
        .map(fragment -> reverted(fragment, old.get(fragment.getId())));
  }

  private FragmentMetadata reverted(FragmentMetadata fragment, @Nullable FragmentMetadata old) {
    Set<Integer> retired = new HashSet<>();
    Set<Integer> returning = new HashSet<>();
    for (ColumnChange change : changes) {
      boolean changed = change.fragments().contains(fragment.getId());
      retired.addAll(changed || change.before() == null ? change.idsAfter() : List.of());
      returning.addAll(changed ? change.idsBefore() : List.of());
    }
    Map<String, DataFile> files = new LinkedHashMap<>();
    Map<String, int[]> ids = new HashMap<>();
    for (DataFile file : fragment.getFiles()) {
      files.put(file.getPath(), file);
      ids.put(
          file.getPath(),
          Arrays.stream(file.getFields())
              .map(id -> retired.contains(id) ? FieldIds.RETIRED : id)
              .toArray());
    }
    for (DataFile file : old == null ? List.<DataFile>of() : old.getFiles()) {
      files.putIfAbsent(file.getPath(), file);
      int[] served =
          ids.computeIfAbsent(
              file.getPath(),
              any -> Arrays.stream(file.getFields()).map(id -> FieldIds.RETIRED).toArray());
      Arrays.setAll(
          served,
          i -> returning.contains(file.getFields()[i]) ? idOf(file.getFields()[i]) : served[i]);
    }
    List<DataFile> serving =
        files.values().stream()
            .map(file -> Operations.withFields(file, requireNonNull(ids.get(file.getPath()))))
            .filter(file -> Arrays.stream(file.getFields()).anyMatch(id -> id != FieldIds.RETIRED))
            .toList();
    return Operations.edited(base, fragment, serving, isChanged(fragment), null);
  }
}
