package io.lancebeam.core.lance;

import io.lancebeam.core.lance.workaround.Bitmaps;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Deletion;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.lance.FragmentMetadata;
import org.lance.fragment.DeletionFile;
import org.lance.fragment.DeletionFileType;
import org.lance.fragment.RowIdMeta;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads and writes deletion files, in the form of Lance's format that is a Roaring bitmap of
 * offsets. Workers write them, so that the finalizer need not see the rows. It writes one anew only
 * where another writer has deleted rows of the same fragment meanwhile.
 */
public final class DeletionFiles {
  private DeletionFiles() {}

  /** Marks rows of a fragment, beside those that are deleted in this version. */
  public static Deletion write(TableState table, int id, RoaringBitmap offsets) {
    FragmentState fragment = table.fragment(id);
    RoaringBitmap all = RoaringBitmap.or(deleted(table, fragment), offsets);
    // Lance itself writes no runs, and older readers may not know them.
    all.removeRunCompression();
    boolean anyLeft = all.getLongCardinality() < fragment.physicalRows();
    Deletion deletion =
        new Deletion(
            id,
            fragment.deletions(),
            table.snapshot().version(),
            UUID.randomUUID().getLeastSignificantBits() & Long.MAX_VALUE,
            all.getLongCardinality(),
            anyLeft ? all.serializedSizeInBytes() : 0,
            "",
            "");
    if (anyLeft) {
      TableRef ref = table.table();
      ref.storage().write(deletion.uri(ref), out -> out.write(Bitmaps.toBytes(all)));
    }
    return deletion;
  }

  /** The same deletion, of which these rows move and keep these stable ids, if there are any. */
  public static Deletion moving(Deletion deletion, RoaringBitmap moved, long[] rowIds) {
    return new Deletion(
        deletion.fragment(),
        deletion.before(),
        deletion.version(),
        deletion.id(),
        deletion.rows(),
        deletion.bytes(),
        Base64.getEncoder().encodeToString(Bitmaps.toBytes(moved)),
        rowIds.length == 0 ? "" : RowIdMeta.fromRowIds(rowIds).getMetadata());
  }

  /**
   * Those whose files are not there at their full size. A fragment with no row left has no file.
   */
  public static List<Deletion> missing(TableRef table, List<Deletion> deletions) {
    List<Deletion> stored = deletions.stream().filter(deletion -> deletion.bytes() > 0).toList();
    Map<String, Long> sizes =
        table.storage().sizes(stored.stream().map(deletion -> deletion.uri(table)).toList());
    return stored.stream()
        .filter(deletion -> sizes.getOrDefault(deletion.uri(table), 0L) != deletion.bytes())
        .toList();
  }

  /**
   * A fragment of a version, if there is any, whose deletion file is gone from the table's own
   * folder.
   */
  public static Optional<Integer> missing(Snapshot snapshot) {
    return OpenTable.shared(snapshot).fragments().parallelStream()
        .filter(fragment -> lacksDeletionFile(snapshot.table(), fragment))
        .map(FragmentMetadata::getId)
        .findFirst();
  }

  private static boolean lacksDeletionFile(TableRef table, FragmentMetadata fragment) {
    DeletionFile file = fragment.getDeletionFile();
    if (file == null || file.getBaseId().isPresent()) {
      return false;
    }
    String name = file.getReadVersion() + "-" + Long.toUnsignedString(file.getId());
    String extension = file.getFileType() == DeletionFileType.BITMAP ? ".bin" : ".arrow";
    return table.storage().stat(table.deletionFile(fragment.getId(), name + extension)).isEmpty();
  }

  public static void delete(TableRef table, Deletion deletion) {
    table.storage().deleteQuietly(deletion.uri(table));
  }

  /** Whether a later version has deleted a row that the deletion moves. */
  public static boolean lostMovedRow(TableState later, Deletion deletion) {
    FragmentState fragment = later.fragments().get(deletion.fragment());
    return deletion.movesRows()
        && (fragment == null
            || (!fragment.deletions().equals(deletion.before())
                && RoaringBitmap.intersects(
                    deleted(later, fragment),
                    Bitmaps.fromBytes(Base64.getDecoder().decode(deletion.moved())))));
  }

  /** The deletion on top of a later version, which still has its fragment. */
  static Deletion rebase(TableState later, Deletion deletion) {
    if (deletion.bytes() == 0
        || later.fragment(deletion.fragment()).deletions().equals(deletion.before())) {
      return deletion;
    }
    TableRef table = later.table();
    byte[] ours =
        table.storage().readFully(deletion.uri(table), 0, Math.toIntExact(deletion.bytes()));
    return write(later, deletion.fragment(), Bitmaps.fromBytes(ours));
  }

  /** The offsets of a fragment's deleted rows. */
  private static RoaringBitmap deleted(TableState table, FragmentState fragment) {
    String uri = table.table().deletionFile(fragment.id(), fragment.deletions() + ".bin");
    Optional<byte[]> file =
        fragment.deletions().isEmpty()
            ? Optional.empty()
            : table.table().storage().readIfExists(uri);
    return file.map(Bitmaps::fromBytes).orElseGet(() -> scanDeleted(table, fragment));
  }

  /** A scan tells them in whichever form and place Lance keeps them. */
  private static RoaringBitmap scanDeleted(TableState table, FragmentState fragment) {
    RoaringBitmap offsets = new RoaringBitmap();
    if (fragment.liveRows() < fragment.physicalRows()) {
      Scan scan = new Scan(table.snapshot(), List.of(), null);
      long next = 0;
      try (ScanCursor live = new ScanCursor(scan, scan.slices(table, fragment, Long.MAX_VALUE))) {
        while (live.advance()) {
          long offset = Addresses.offset(live.address());
          if (offset > next) {
            offsets.add(next, offset);
          }
          next = offset + 1;
        }
      }
      offsets.add(next, fragment.physicalRows());
    }
    return offsets;
  }

  /** The offsets of a fragment's live rows; none if the version lacks the fragment. */
  public static RoaringBitmap live(TableState table, int id) {
    FragmentState fragment = table.fragments().get(id);
    return fragment == null
        ? new RoaringBitmap()
        : RoaringBitmap.flip(deleted(table, fragment), 0, fragment.physicalRows());
  }
}
