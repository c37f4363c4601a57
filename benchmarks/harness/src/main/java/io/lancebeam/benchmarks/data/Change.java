package io.lancebeam.benchmarks.data;

import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job does to a table whose ids run from 0.
 *
 * @param perMille how many of each thousand rows get new values
 * @param inserted how many rows are new; their ids follow the table's
 * @param columns the columns written, apart from the key
 */
public record Change(int tableRows, int perMille, int inserted, List<Column> columns)
    implements Serializable {

  public int rowsAfter() {
    return tableRows + inserted;
  }

  public @Nullable Object expected(Column column, long id) {
    return touches(id) ? column.valueAt(id) : column.untouchedAt(id);
  }

  public List<Column> keyAndColumns() {
    return Stream.concat(Stream.of(Column.BIZ_KEY), columns.stream()).toList();
  }

  /** The ids of the source's rows, in a seeded random order. */
  public int[] shuffledIds() {
    int[] ids = IntStream.range(0, rowsAfter()).filter(this::touches).toArray();
    SplittableRandom random = new SplittableRandom(Values.SEED);
    for (int i = ids.length - 1; i > 0; i--) {
      int other = random.nextInt(i + 1);
      int id = ids[i];
      ids[i] = ids[other];
      ids[other] = id;
    }
    return ids;
  }

  /** 617 is coprime to 1000, so the share is exact in each block of a thousand ids. */
  private boolean touches(long id) {
    long shift = Values.scatter(id / 1000) >>> 32;
    return id >= tableRows || (id * 617 + shift) % 1000 < perMille;
  }
}
