package io.lancebeam.core.source;

import io.lancebeam.core.types.Type;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * What a job wants from a source.
 *
 * @param names the columns to read, in this order; none means all, in the source's order
 * @param known the types that the user stated or the table has, by column name. A format without
 *     types of its own reads these columns as exactly these types; other formats use them where
 *     their files disagree.
 * @param keys the columns whose values tell the user which row an error is about
 * @param takesImplicit which of the columns that a writer adds beside the data count among all:
 *     partition folders, and a data frame's unnamed index
 * @param required what no file or row may leave out
 */
public record SourceRequest(
    List<String> names,
    Map<String, Type> known,
    List<String> keys,
    Conversions conversions,
    Predicate<String> takesImplicit,
    RequiredFields required) {
  private static final Pattern INDEX = Pattern.compile("__index_level_\\d+__");

  public SourceRequest(List<String> names, Map<String, Type> known) {
    this(
        names,
        known,
        List.of(),
        new Conversions.Lossless(List.of()),
        name -> true,
        RequiredFields.NONE);
  }

  public SourceRequest withKeys(List<String> keys) {
    return new SourceRequest(
        names, known, keys, new Conversions.Lossless(keys), takesImplicit, required);
  }

  public SourceRequest withNames(List<String> chosen) {
    return new SourceRequest(chosen, known, keys, conversions, takesImplicit, required);
  }

  public SourceRequest withKnown(Map<String, Type> types) {
    return new SourceRequest(names, types, keys, conversions, takesImplicit, required);
  }

  public SourceRequest requiring(RequiredFields fields) {
    return new SourceRequest(names, known, keys, conversions, takesImplicit, fields);
  }

  /**
   * For rows that go into a table with the known columns: of the implicit ones, only those and
   * these. Any other index is left out, and any other partition is refused.
   */
  public SourceRequest withImplicitOnly(Collection<String> beside) {
    Predicate<String> taken = name -> known.containsKey(name) || beside.contains(name);
    return new SourceRequest(names, known, keys, conversions, taken, required);
  }

  /** Whether the column is pandas' unnamed index, and the job does not want it. */
  public boolean leavesOut(String name) {
    return names.isEmpty() && INDEX.matcher(name).matches() && !takesImplicit.test(name);
  }

  /** The place of each name in the list. */
  public static Map<String, Integer> places(List<String> names) {
    Map<String, Integer> places = new HashMap<>();
    IntStream.range(0, names.size()).forEach(i -> places.put(names.get(i), i));
    return places;
  }

  /** How the candidates spell this name: the same, or in one other letter case. */
  public static Optional<String> spelling(String name, Collection<String> candidates) {
    return new CaseInsensitiveNames(candidates.stream().filter(name::equalsIgnoreCase).toList())
        .find(name);
  }
}
