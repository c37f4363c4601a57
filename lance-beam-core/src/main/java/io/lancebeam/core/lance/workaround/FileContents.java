package io.lancebeam.core.lance.workaround;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Parallel;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Tells what data files hold, from their own metadata. */
public final class FileContents {
  private FileContents() {}

  /**
   * The manifest of a table that has just some columns of one new file. Lance's reader of single
   * files miscounts the columns that follow a blob, but a handle on this manifest does not.
   */
  public static byte[] manifestOf(TableRef table, NewFile file, List<String> columns) {
    List<ProtoMessage> fields = new ArrayList<>();
    boolean wanted = false;
    for (ProtoMessage field : FileFooter.read(table, file).fields()) {
      // Fields are in pre-order.
      if (FileFooter.isColumn(field)) {
        wanted = columns.contains(field.text(SchemaField.NAME));
      }
      if (wanted && ManifestFields.idOf(field) >= 0) {
        fields.add(field);
      }
    }
    return manifestOf(file, fields);
  }

  /**
   * The same for all columns, given their fields as a manifest has them. A file describes a blob
   * otherwise.
   */
  public static byte[] manifestOf(NewFile file, byte[] fields) {
    return manifestOf(file, ProtoMessage.of(fields).all(Table.FIELDS));
  }

  private static byte[] manifestOf(NewFile file, List<ProtoMessage> fields) {
    ProtoMessage entry =
        ProtoMessage.EMPTY
            .with(FileEntry.PATH, ProtoMessage.of(file.name()))
            .with(FileEntry.FIELDS, packed(file.fields()))
            .with(FileEntry.COLUMN_INDICES, packed(file.columnIndices()))
            .with(FileEntry.MAJOR_VERSION, file.majorVersion())
            .with(FileEntry.MINOR_VERSION, file.minorVersion())
            .with(FileEntry.BYTES, file.bytes());
    ProtoMessage lance = ProtoMessage.EMPTY.with(1, ProtoMessage.of("lance"));
    return ProtoMessage.EMPTY
        .with(Table.FIELDS, fields)
        .with(
            Table.FRAGMENTS,
            ProtoMessage.EMPTY.with(DataFragment.FILES, entry).with(DataFragment.ROWS, file.rows()))
        .with(Table.VERSION, 1)
        .with(
            Table.DATA_FORMAT,
            lance.with(2, ProtoMessage.of(file.majorVersion() + "." + file.minorVersion())))
        .toBytes();
  }

  /**
   * A sentence on a data file in the table's own folder that is missing or has another size than
   * the version says, if there is one. It costs a listing, so it is for explaining a failed read.
   */
  public static Optional<String> damage(Snapshot snapshot) {
    TableRef table = snapshot.table();
    Map<String, Long> sizes =
        table.storage().list(table.folder() + "/data").stream()
            .collect(Collectors.toMap(FileInfo::uri, FileInfo::size));
    for (ProtoMessage fragment : Manifests.read(snapshot).all(Table.FRAGMENTS)) {
      for (ProtoMessage file : fragment.all(DataFragment.FILES)) {
        String uri = table.dataFile(file.text(FileEntry.PATH));
        Long size = sizes.get(uri);
        long expected = file.number(FileEntry.BYTES);
        if (!file.has(FileEntry.BASE_ID) && (size == null || (expected > 0 && size != expected))) {
          String fault =
              size == null ? "is missing" : "has " + size + " bytes in place of " + expected;
          long id = fragment.number(DataFragment.ID);
          return Optional.of("the data file %s of fragment %d %s".formatted(uri, id, fault));
        }
      }
    }
    return Optional.empty();
  }

  private static ProtoMessage packed(List<Integer> values) {
    ByteWriter out = new ByteWriter();
    values.forEach(out::writeVarint);
    return ProtoMessage.of(out.toArray());
  }

  /**
   * For some fragments, the bytes of their files that hold dropped columns and replaced values. It
   * reads the footer of each file that has any.
   */
  public static Map<Integer, Long> unusedBytes(TableState table, List<Integer> fragments) {
    Map<Integer, ProtoMessage> all = Manifests.fragments(Manifests.read(table.snapshot()));
    Set<Integer> used = table.fieldIds();
    List<Column> blobColumns =
        table.columns().stream().filter(column -> column.type().kind() == Kind.BLOB).toList();
    Set<Integer> blobs = Set.copyOf(table.fieldIds(blobColumns));
    List<Long> bytes =
        Parallel.map(
            fragments,
            id ->
                requireNonNull(all.get(id)).all(DataFragment.FILES).stream()
                    .filter(file -> !used.containsAll(file.integers(FileEntry.FIELDS)))
                    .mapToLong(
                        file ->
                            unusedBytes(FileFooter.read(table.snapshot(), file), file, used, blobs))
                    .sum());
    return IntStream.range(0, fragments.size())
        .boxed()
        .collect(Collectors.toMap(fragments::get, bytes::get));
  }

  private static long unusedBytes(
      FileFooter footer, ProtoMessage file, Set<Integer> used, Set<Integer> blobs) {
    List<Integer> fields = file.integers(FileEntry.FIELDS);
    List<Integer> columns = file.integers(FileEntry.COLUMN_INDICES);
    long usedBytes =
        IntStream.range(0, fields.size())
            .filter(i -> used.contains(fields.get(i)) && columns.get(i) >= 0)
            .mapToLong(i -> footer.pageBytes(columns.get(i)))
            .sum();
    // What lies outside the pages is blobs. It is unused, unless the file still serves a blob
    // column.
    return (Collections.disjoint(fields, blobs)
            ? footer.start()
            : IntStream.range(0, footer.columns()).mapToLong(footer::pageBytes).sum())
        - usedBytes;
  }

  /** Those of a job's columns that one of its new files holds, and of structs just those fields. */
  public static List<Column> columnsOf(TableRef table, NewFile file, List<Column> all) {
    return held(FileFooter.read(table, file).fields(), SchemaField.NO_PARENT, all);
  }

  private static List<Column> held(List<ProtoMessage> fields, int parent, List<Column> all) {
    Map<String, Integer> ids = new HashMap<>();
    for (ProtoMessage field : fields) {
      if (ManifestFields.parentOf(field) == parent && ManifestFields.idOf(field) >= 0) {
        ids.put(field.text(SchemaField.NAME), ManifestFields.idOf(field));
      }
    }
    List<Column> held = new ArrayList<>();
    for (Column column : all) {
      Integer id = ids.get(column.name());
      if (id != null) {
        boolean struct = column.type().kind() == Kind.STRUCT;
        held.add(struct ? column.withFields(held(fields, id, column.type().children())) : column);
      }
    }
    return held;
  }
}
