package io.lancebeam.core.table;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A fragment's new deletion file, which a worker wrote and no version names yet. Checkpoints store
 * it as JSON.
 *
 * @param before the fragment's {@link FragmentState#deletions} in the version that was read
 * @param version that version, which is part of the file's name
 * @param rows all that the file marks, earlier deletions included
 * @param bytes 0 if there is no file, as when no row is left
 * @param moved the offsets of the rows that live on in a new fragment, as a Roaring bitmap in
 *     Base64; empty if there are none
 * @param rowIds their stable row ids, as Lance encodes them; empty if the table has none
 */
public record Deletion(
    int fragment,
    String before,
    long version,
    long id,
    long rows,
    long bytes,
    String moved,
    String rowIds)
    implements Serializable {
  public String uri(TableRef table) {
    return table.deletionFile(fragment, version + "-" + id + ".bin");
  }

  public boolean movesRows() {
    return !moved.isEmpty();
  }

  public static Set<Integer> fragments(List<Deletion> deletions) {
    return deletions.stream().map(Deletion::fragment).collect(Collectors.toSet());
  }
}
