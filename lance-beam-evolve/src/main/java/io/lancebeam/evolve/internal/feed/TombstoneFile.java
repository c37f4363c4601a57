package io.lancebeam.evolve.internal.feed;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.BufferedOutputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A file of tombstones in the order of their hashes, in blocks of about 4 KiB. An index follows
 * them, with the first hash and the offset of each block. As JSON this record is a stored format.
 *
 * @param bytes the size of the blocks together
 * @param newest the latest second of its tombstones
 */
record TombstoneFile(String path, long count, int blocks, long bytes, long newest)
    implements Serializable {
  private static final int BLOCK_BYTES = 4 << 10;
  private static final int BLOCKS_PER_PAGE = 256;
  private static final int INDEX_ENTRY_BYTES = 2 * Long.BYTES;

  /** Files never change. The page -1 is a file's index. */
  private static final Cache<Map.Entry<String, Integer>, byte[]> PAGES =
      Caffeine.newBuilder()
          .maximumWeight(96 << 20)
          .<Map.Entry<String, Integer>, byte[]>weigher((page, bytes) -> bytes.length)
          .expireAfterAccess(Duration.ofHours(1))
          .build();

  /** Writes the latest tombstone of each key. They come in the order of their hashes. */
  static TombstoneFile write(
      TableRef table, PeekingIterator<Tombstone> sorted, Comparator<ByteReader> order) {
    String path = TableFiles.newDeletedKeysFile();
    ByteWriter index = new ByteWriter();
    LongSummaryStatistics seconds = new LongSummaryStatistics();
    Storage storage = table.storage();
    long size =
        storage.write(
            table.uri() + "/" + path,
            file -> {
              OutputStream out = new BufferedOutputStream(file, 1 << 16);
              ByteWriter block = new ByteWriter();
              for (long offset = 0; sorted.hasNext(); offset += block.size()) {
                index.writeLong(sorted.peek().high());
                index.writeLong(offset);
                block.clear();
                Tombstone last;
                do {
                  last = latestOfNextKey(sorted, order);
                  last.write(block);
                  seconds.accept(last.second());
                } while (sorted.hasNext()
                    && (block.size() < BLOCK_BYTES || sorted.peek().high() == last.high()));
                out.write(block.array(), 0, block.size());
              }
              out.write(index.array(), 0, index.size());
              out.flush();
            });
    int blocks = index.size() / INDEX_ENTRY_BYTES;
    return new TombstoneFile(
        path, seconds.getCount(), blocks, size - index.size(), seconds.getMax());
  }

  private static Tombstone latestOfNextKey(
      PeekingIterator<Tombstone> sorted, Comparator<ByteReader> order) {
    Tombstone latest = sorted.next();
    while (sorted.hasNext() && Tombstone.BY_HASH.compare(sorted.peek(), latest) == 0) {
      Tombstone next = sorted.next();
      latest = next.follows(latest, order) ? next : latest;
    }
    return latest;
  }

  private byte[] page(Snapshot table, int page) {
    byte[] known = PAGES.getIfPresent(Map.entry(path, page));
    if (known != null) {
      return known;
    }
    long start = page < 0 ? bytes : offset(table, page * BLOCKS_PER_PAGE);
    long end =
        page < 0
            ? bytes + (long) blocks * INDEX_ENTRY_BYTES
            : offset(table, (page + 1) * BLOCKS_PER_PAGE);
    Storage storage = table.table().storage();
    String uri =
        TableFiles.locations(table, path)
            .filter(found -> storage.stat(found).isPresent())
            .findFirst()
            .orElseThrow(
                () ->
                    Errors.invalid(
                        "The file %s of %s is missing. It holds the deletes of a change feed: put it back, or remove the table metadata %s to forget them.",
                        path, table.table(), TableFiles.DELETED_KEYS));
    byte[] read = storage.readFully(uri, start, Math.toIntExact(end - start));
    PAGES.put(Map.entry(path, page), read);
    return read;
  }

  private long offset(Snapshot table, int block) {
    return block >= blocks
        ? bytes
        : new ByteReader().at(page(table, -1), block * INDEX_ENTRY_BYTES + Long.BYTES).readLong();
  }

  /** Its tombstone with the same hash as another. */
  Optional<Tombstone> find(Snapshot table, Tombstone like) {
    byte[] index = page(table, -1);
    ByteReader in = new ByteReader();
    int block = 0;
    for (int step = Integer.highestOneBit(blocks); step > 0; step /= 2) {
      int next = block + step;
      if (next < blocks && in.at(index, next * INDEX_ENTRY_BYTES).readLong() <= like.high()) {
        block = next;
      }
    }
    int page = block / BLOCKS_PER_PAGE;
    in.at(page(table, page), (int) (offset(table, block) - offset(table, page * BLOCKS_PER_PAGE)));
    while (in.hasMore()) {
      Tombstone found = Tombstone.read(in);
      int order = Tombstone.BY_HASH.compare(found, like);
      if (order >= 0) {
        return Optional.of(found).filter(any -> order == 0);
      }
    }
    return Optional.empty();
  }

  Iterator<Tombstone> read(Snapshot table) {
    return Iterators.concat(
        IntStream.range(0, (blocks + BLOCKS_PER_PAGE - 1) / BLOCKS_PER_PAGE)
            .mapToObj(page -> Tombstone.readAll(page(table, page)).iterator())
            .iterator());
  }
}
