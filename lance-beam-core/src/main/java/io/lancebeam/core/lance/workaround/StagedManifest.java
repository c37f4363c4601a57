package io.lancebeam.core.lance.workaround;

import com.google.common.collect.Streams;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.MapEntry;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Completes the manifest that Lance 7 has staged for a commit, before it is published. Lance 7
 * leaves out all that a newer Lance wrote and it does not know, so that is put back here.
 *
 * @param base the version that the commit follows
 * @param origin the version that the new one derives from: the base, or one that is restored
 * @param metadata entries to set in the table metadata
 * @param addsColumns whether the schema has grown, though the operation is one on rows
 */
public record StagedManifest(
    Snapshot base,
    Snapshot origin,
    IndexCoverage coverage,
    Map<String, String> metadata,
    boolean addsColumns) {
  /** The whole file to publish, given the one that Lance wrote. */
  public byte[] complete(byte[] file) {
    return complete(file, coverage.segments(Manifests.read(origin), Manifests.parse(file)));
  }

  /** Completes the first manifest of a branch that Lance has just started from a version. */
  public static void completeBranch(Snapshot start, TableRef branch) {
    FileInfo found =
        Manifests.locate(branch, start.version())
            .orElseThrow(() -> Errors.storage("The new " + branch + " has no manifest."));
    byte[] file = branch.storage().readFully(found.uri(), 0, Math.toIntExact(found.size()));
    List<IndexSegment> cloned = IndexSegment.of(Manifests.parse(file));
    List<IndexSegment> segments =
        Streams.zip(
                IndexSegment.of(Manifests.read(start)).stream(),
                cloned.stream(),
                IndexSegment::inheritedAs)
            .toList();
    byte[] completed =
        new StagedManifest(start, start, IndexCoverage.UNMOVED, Map.of(), false)
            .complete(file, segments);
    branch.storage().write(found.uri(), out -> out.write(completed));
  }

  private byte[] complete(byte[] file, List<IndexSegment> segments) {
    ProtoMessage staged = Manifests.parse(file);
    ProtoMessage old = Manifests.read(origin);
    long carried =
        KnownFeatures.NO_TRANSACTION_FILE
            | (KnownFeatures.mayHoldAddresses(segments) ? KnownFeatures.ADDRESS_INDEXES : 0);
    long flags = staged.number(Table.WRITER_FLAGS) | (old.number(Table.WRITER_FLAGS) & carried);
    // Lance 7 would hand out again the row ids of the rows that a restore takes away.
    long nextRowId =
        Math.max(staged.number(Table.NEXT_ROW_ID), Manifests.read(base).number(Table.NEXT_ROW_ID));
    ProtoMessage manifest =
        withMetadata(withUnknownFields(staged, old))
            .without(Table.INDEX_SECTION)
            .with(Table.WRITER_FLAGS, flags)
            .with(Table.NEXT_ROW_ID, nextRowId);

    ByteWriter out = new ByteWriter(file.length);
    if (!segments.isEmpty()) {
      manifest =
          manifest.with(Table.INDEX_SECTION, writeSection(IndexSegment.section(segments), out));
    }
    ProtoMessage transaction =
        staged.section(staged.field(Table.TRANSACTION_SECTION).orElseThrow().varint());
    manifest =
        manifest.with(
            Table.TRANSACTION_SECTION,
            writeSection(addsColumns ? asMerge(transaction, manifest) : transaction, out));
    out.writeLong(writeSection(manifest, out));
    out.write(file, file.length - Long.BYTES, Long.BYTES);
    return out.toArray();
  }

  /**
   * The transaction as the one with which Lance changes a schema. Otherwise a writer that drops or
   * renames a column on an older version would see no conflict, and its schema would lose the new
   * columns.
   */
  private ProtoMessage asMerge(ProtoMessage transaction, ProtoMessage manifest) {
    ProtoMessage merge =
        transaction
            .without(Protos.Transaction.UPDATE)
            .with(
                Protos.Transaction.MERGE,
                ProtoMessage.EMPTY
                    .with(Protos.Transaction.MERGE_FRAGMENTS, manifest.all(Table.FRAGMENTS))
                    .with(Protos.Transaction.MERGE_SCHEMA, manifest.all(Table.FIELDS)));
    String file = manifest.text(Table.TRANSACTION_FILE);
    if (!file.isEmpty()) {
      TableRef table = base.table();
      table
          .storage()
          .write(table.folder() + "/_transactions/" + file, out -> out.write(merge.toBytes()));
    }
    return merge;
  }

  /** Returns the section's offset. */
  private static long writeSection(ProtoMessage message, ByteWriter out) {
    int offset = out.size();
    out.writeFixed(message.length(), Integer.BYTES);
    message.copyTo(out);
    return offset;
  }

  private ProtoMessage withMetadata(ProtoMessage manifest) {
    List<ProtoMessage> entries = new ArrayList<>(manifest.all(Table.METADATA));
    entries.removeIf(entry -> metadata.containsKey(entry.text(MapEntry.KEY)));
    metadata.forEach(
        (key, value) ->
            entries.add(
                ProtoMessage.EMPTY
                    .with(MapEntry.KEY, ProtoMessage.of(key))
                    .with(MapEntry.VALUE, ProtoMessage.of(value))));
    return manifest.with(Table.METADATA, entries);
  }

  /**
   * Copies what is unknown of the manifest, of the schema's fields that stay, and of data files.
   */
  private static ProtoMessage withUnknownFields(ProtoMessage staged, ProtoMessage old) {
    Function<ProtoMessage, String> idAndType =
        field -> ManifestFields.idOf(field) + field.text(SchemaField.TYPE);
    Function<ProtoMessage, String> path = file -> file.text(FileEntry.PATH);
    Map<String, ProtoMessage> ofFields =
        unknown(old.all(Table.FIELDS).stream(), KnownFeatures.SCHEMA_FIELD, idAndType);
    Map<String, ProtoMessage> ofFiles =
        unknown(
            old.all(Table.FRAGMENTS).stream()
                .flatMap(fragment -> fragment.all(DataFragment.FILES).stream()),
            KnownFeatures.DATA_FILE_FIELD,
            path);
    ProtoMessage manifest =
        staged
            .plus(old.filter(field -> !KnownFeatures.MANIFEST_FIELD.test(field.number())))
            .map(
                Table.FIELDS,
                field ->
                    field.plus(ofFields.getOrDefault(idAndType.apply(field), ProtoMessage.EMPTY)));
    return ofFiles.isEmpty()
        ? manifest
        : manifest.map(
            Table.FRAGMENTS,
            fragment ->
                fragment.map(
                    DataFragment.FILES,
                    file -> file.plus(ofFiles.getOrDefault(path.apply(file), ProtoMessage.EMPTY))));
  }

  /** The unknown fields of the messages that have any, by a key. */
  private static Map<String, ProtoMessage> unknown(
      Stream<ProtoMessage> messages, IntPredicate known, Function<ProtoMessage, String> key) {
    Map<String, ProtoMessage> found = new HashMap<>();
    messages.forEach(
        message -> {
          ProtoMessage rest = message.filter(field -> !known.test(field.number()));
          if (rest.length() > 0) {
            found.put(key.apply(message), rest);
          }
        });
    return found;
  }
}
