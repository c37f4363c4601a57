package io.lancebeam.core.lance.workaround;

import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn.Ids;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** Reads the schema in a manifest, and makes the edited manifests on which we open handles. */
public final class ManifestFields {
  private ManifestFields() {}

  /**
   * The ids of each column. Lance's Java library cannot give them if any column is a dictionary.
   */
  public static List<Ids> ids(Snapshot snapshot) {
    return ids(Manifests.read(snapshot));
  }

  /** The same for the result of {@link #numberedFrom}. */
  public static List<Ids> ids(byte[] fields) {
    return ids(ProtoMessage.of(fields));
  }

  /**
   * A manifest that has only the fields of a manifest file, with their ids counted from a number.
   */
  public static byte[] numberedFrom(byte[] file, int firstId) {
    return Manifests.parse(file)
        .filter(field -> field.number() == Table.FIELDS)
        .map(
            Table.FIELDS,
            field -> {
              int parent = parentOf(field);
              return field
                  .with(SchemaField.ID, idOf(field) + firstId)
                  .with(
                      SchemaField.PARENT_ID,
                      parent == SchemaField.NO_PARENT ? parent : parent + firstId);
            })
        .toBytes();
  }

  private static List<Ids> ids(ProtoMessage manifest) {
    Map<Integer, List<Ids>> below = new HashMap<>();
    for (ProtoMessage field : manifest.all(Table.FIELDS)) {
      below
          .computeIfAbsent(parentOf(field), any -> new ArrayList<>())
          .add(new Ids(idOf(field), below.computeIfAbsent(idOf(field), any -> new ArrayList<>())));
    }
    return below.getOrDefault(SchemaField.NO_PARENT, List.of());
  }

  /** The manifest as if all other fields had been dropped, and with them all indexes. */
  public static byte[] withOnly(Snapshot snapshot, Set<Integer> ids) {
    return Manifests.read(snapshot)
        .without(Table.INDEX_SECTION)
        .filter(field -> field.number() != Table.FIELDS || ids.contains(idOf(field.content())))
        .toBytes();
  }

  /**
   * The manifest that Lance builds a commit on. It has no indexes, which {@link IndexCoverage}
   * looks after.
   *
   * @param hideNames whether each field gets a name that no column has
   */
  public static byte[] forCommit(Snapshot snapshot, boolean hideNames) {
    UnaryOperator<ProtoMessage> hidden =
        field -> field.with(SchemaField.NAME, ProtoMessage.of(UUID.randomUUID().toString()));
    ProtoMessage manifest = Manifests.read(snapshot).without(Table.INDEX_SECTION);
    return (hideNames ? manifest.map(Table.FIELDS, hidden) : manifest).toBytes();
  }

  /** The manifest as if it had no stable row ids, so that an index of it holds addresses. */
  public static byte[] withoutRowIds(Snapshot snapshot) {
    return Manifests.read(snapshot)
        .without(Table.INDEX_SECTION, Table.READER_FLAGS, Table.WRITER_FLAGS)
        .map(
            Table.FRAGMENTS,
            fragment ->
                fragment.without(
                    DataFragment.ROW_IDS, DataFragment.UPDATED_AT, DataFragment.CREATED_AT))
        .toBytes();
  }

  static int parentOf(ProtoMessage field) {
    return (int) field.number(SchemaField.PARENT_ID);
  }

  static int idOf(ProtoMessage field) {
    return (int) field.number(SchemaField.ID);
  }
}
