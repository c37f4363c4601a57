package io.lancebeam.core.lance.workaround;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.io.ByteStreams;
import io.lancebeam.core.lance.workaround.Protos.DataFragment;
import io.lancebeam.core.lance.workaround.Protos.FileEntry;
import io.lancebeam.core.lance.workaround.Protos.SchemaField;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps NULL blobs apart from empty ones in format 2.2.
 *
 * <p>Lance 7 describes such a column by two layers of validity, of which only the outer can be
 * NULL. Readers look at the inner one, and so see an empty blob. The pages themselves are right, so
 * it is enough to swap the two layers in the file's metadata.
 */
public final class NullBlobs {
  // Values of RepDefLayer in Lance's encodings_v2_1.proto.
  private static final byte ALL_VALID = 1;
  private static final byte NULLABLE = 3;

  /**
   * The field that holds the layers, by the field of the page's layout: mini-block, constant, full
   * zip.
   */
  private static final Map<Integer, Integer> LAYERS = Map.of(1, 6, 2, 5, 3, 8);

  private static final LoadingCache<Key, Boolean> HIDDEN =
      Caffeine.newBuilder().maximumSize(1024).build(NullBlobs::read);

  private record Key(Snapshot snapshot, int fragment, int field) {}

  private NullBlobs() {}

  /** Rewrites a new file so that readers see the NULLs of these blob columns. */
  public static void reveal(TableRef table, NewFile file, Set<String> columns) {
    Storage storage = table.storage();
    String uri = table.dataFile(file.name());
    FileFooter footer = FileFooter.read(table, file);
    List<Integer> offsets = new ArrayList<>();
    for (ProtoMessage field : footer.fields()) {
      if (FileFooter.isColumn(field) && columns.contains(field.text(SchemaField.NAME))) {
        int place = file.fields().indexOf(ManifestFields.idOf(field));
        offsets.addAll(hidingLayers(footer, file.columnIndices().get(place)));
      }
    }
    for (int offset : offsets) {
      footer.bytes()[offset] = NULLABLE;
      footer.bytes()[offset + 1] = ALL_VALID;
    }
    storage.write(
        uri,
        out -> {
          try (InputStream in = storage.read(uri, 0, footer.start())) {
            ByteStreams.limit(in, footer.start()).transferTo(out);
          }
          out.write(footer.bytes());
        });
  }

  /**
   * Whether a fragment's file for a blob column has NULLs that readers do not see, as the files of
   * Lance 7 and of earlier releases of lance-beam do. Each reads as an empty blob at position 0.
   */
  public static boolean areHidden(Snapshot snapshot, int fragment, int field) {
    return HIDDEN.get(new Key(snapshot, fragment, field));
  }

  private static boolean read(Key key) {
    for (ProtoMessage file :
        requireNonNull(Manifests.fragments(Manifests.read(key.snapshot())).get(key.fragment()))
            .all(DataFragment.FILES)) {
      int place = file.integers(FileEntry.FIELDS).indexOf(key.field());
      if (place >= 0) {
        int column = file.integers(FileEntry.COLUMN_INDICES).get(place);
        return !hidingLayers(FileFooter.read(key.snapshot(), file), column).isEmpty();
      }
    }
    return false;
  }

  /** The offsets in the footer of the pairs of layers that hide NULLs. */
  private static List<Integer> hidingLayers(FileFooter footer, int column) {
    return footer.pages(column).stream()
        // The page's encoding is stored directly, as a protobuf Any.
        .flatMap(page -> page.message(4).message(2).message(1).message(2).fields().stream())
        .map(layout -> layout.content().message(LAYERS.getOrDefault(layout.number(), 0)))
        .filter(layers -> Arrays.equals(layers.toBytes(), new byte[] {ALL_VALID, NULLABLE}))
        .map(ProtoMessage::start)
        .toList();
  }
}
