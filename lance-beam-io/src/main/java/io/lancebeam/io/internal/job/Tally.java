package io.lancebeam.io.internal.job;

import io.lancebeam.io.internal.table.NewFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.SerializableCoder;

/**
 * What workers tell the finalizer. Tallies travel as data, so that a retried bundle counts once.
 *
 * @param counts a count that is absent is unknown
 * @param examples a few offending keys or rows, for the message of a failed check
 */
public record Tally(Map<Count, Long> counts, List<NewFile> files, List<String> examples)
    implements Serializable {
  public static final Tally EMPTY = new Tally(Map.of(), List.of(), List.of());
  public static final Coder<Tally> CODER = SerializableCoder.of(Tally.class);

  public static final int MOST_EXAMPLES = 10;

  public static Tally of(Count count, long value) {
    return new Tally(Map.of(count, value), List.of(), List.of());
  }

  public static Tally of(List<NewFile> files) {
    return new Tally(Map.of(), files, List.of());
  }

  public static Tally ofExamples(List<String> examples) {
    return new Tally(Map.of(), List.of(), examples);
  }

  public static Tally sum(Iterable<Tally> tallies) {
    Map<Count, Long> counts = new EnumMap<>(Count.class);
    List<NewFile> files = new ArrayList<>();
    TreeSet<String> examples = new TreeSet<>();
    for (Tally tally : tallies) {
      tally.counts.forEach((count, value) -> counts.merge(count, value, Long::sum));
      files.addAll(tally.files);
      examples.addAll(tally.examples);
      while (examples.size() > MOST_EXAMPLES) {
        examples.pollLast();
      }
    }
    return new Tally(counts, files, List.copyOf(examples));
  }

  public Tally plus(Tally other) {
    return sum(List.of(this, other));
  }

  public Tally plus(Count count, long value) {
    return plus(of(count, value));
  }

  /** The count, or 0 if it is absent. */
  public long get(Count count) {
    return counts.getOrDefault(count, 0L);
  }
}
