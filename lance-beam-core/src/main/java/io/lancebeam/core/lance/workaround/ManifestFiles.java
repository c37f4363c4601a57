package io.lancebeam.core.lance.workaround;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.Table;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.table.Access;
import io.lancebeam.core.table.TableRef;
import java.nio.BufferUnderflowException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a manifest tells of its age and of the files that it needs. Lance's Java library can only
 * delete files, and cannot say which it would.
 *
 * @param files the {@link TableFiles#key} of each
 * @param forbidden why it may need other files too, if it may
 */
public record ManifestFiles(
    long version, Instant timestamp, Set<String> files, Optional<String> forbidden) {

  public static ManifestFiles read(TableRef table, FileInfo file) {
    try {
      return of(Manifests.read(table.storage(), file));
    } catch (IndexOutOfBoundsException
        | NoSuchElementException
        | BufferUnderflowException damaged) {
      throw Errors.invalid(
          "Cannot tell which files the manifest %s needs: it is damaged. Restore it from a backup, or delete it.",
          file.uri());
    }
  }

  private static ManifestFiles of(ProtoMessage manifest) {
    List<String> paths =
        new ArrayList<>(List.of("_transactions/" + manifest.text(Table.TRANSACTION_FILE)));
    for (ProtoMessage fragment : manifest.all(Table.FRAGMENTS)) {
      fragment
          .all(DataFragment.FILES)
          .forEach(file -> paths.add("data/" + file.text(FileEntry.PATH)));
      for (ProtoMessage deletions : fragment.all(DataFragment.DELETION_FILE)) {
        String name =
            Long.toUnsignedString(deletions.number(2))
                + "-"
                + Long.toUnsignedString(deletions.number(3));
        paths.add("_deletions/" + fragment.number(DataFragment.ID) + "-" + name + ".bin");
      }
    }
    IndexSegment.of(manifest).forEach(segment -> paths.add("_indices/" + segment.id() + "/index"));
    Stream.of(TableFiles.OPERATION_IDS, TableFiles.DELETED_KEYS)
        .flatMap(key -> Manifests.metadata(manifest, key).stream())
        .flatMap(json -> TableFiles.METADATA_FILE.matcher(json).results())
        .forEach(file -> paths.add(file.group()));
    if (manifest.field(Table.TIMESTAMP).isEmpty()) {
      throw new NoSuchElementException("It has no timestamp.");
    }
    return new ManifestFiles(
        manifest.number(Table.VERSION),
        Manifests.timestamp(manifest),
        paths.stream().flatMap(path -> TableFiles.key(path).stream()).collect(Collectors.toSet()),
        Optional.ofNullable(KnownFeatures.forbidden(manifest).get(Access.DELETE_FILES)));
  }
}
