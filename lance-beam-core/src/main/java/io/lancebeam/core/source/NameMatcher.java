package io.lancebeam.core.source;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Matches the names in each file to the columns of a source, or to the fields of a struct. Each
 * file may have its own letter case, but two names of one file are never merged.
 */
public final class NameMatcher {
  /** Names that the job does not want only go into messages, and rows may have any number. */
  private static final int MAX_UNWANTED = 1 << 14;

  private final boolean takesAll;
  private final CaseInsensitiveNames columns;
  private final CaseInsensitiveNames known;
  private final Set<String> present = new LinkedHashSet<>();
  private final Map<String, String> columnOfSpelling = new HashMap<>();

  /**
   * Starts with no file.
   *
   * @param wanted the columns to find; none means all
   * @param known names whose spelling is preferred to a file's
   */
  public NameMatcher(List<String> wanted, Collection<String> known) {
    takesAll = wanted.isEmpty();
    columns = new CaseInsensitiveNames(wanted);
    this.known = new CaseInsensitiveNames(known);
  }

  /** The columns of all files so far, in the order in which they turned up. */
  public Set<String> present() {
    return present;
  }

  private String columnFor(String name, Set<String> beside) {
    if (columns.contains(name) || (takesAll && known.contains(name))) {
      return name;
    }
    Set<String> alike =
        takesAll && columns.alike(name).isEmpty() ? known.alike(name) : columns.alike(name);
    List<String> free = alike.stream().filter(column -> !beside.contains(column)).toList();
    if (free.size() > 1) {
      throw Errors.invalid(
          "The name %s may stand for any of %s, which differ only in letter case. Spell it as one of them.",
          Errors.quote(name), Errors.quote(free));
    }
    return free.isEmpty() ? name : free.get(0);
  }

  /** The error for a name that the same file has spelled otherwise. */
  public static InvalidInput twoSpellings(String name) {
    return Errors.invalid(
        "It has the name %s in another letter case too. Spell it one way throughout the file.",
        Errors.quote(name));
  }

  /** The names of one file. */
  public final class Names {
    private final Map<String, String> columnOfName = new HashMap<>();
    private final Map<String, String> nameOfColumn = new HashMap<>();

    /** The column for a name that stands beside these, or null if the job does not want it. */
    public @Nullable String match(String name, Set<String> beside) {
      String column = columnOfName.get(name);
      if (column == null && !takesAll && columns.alike(name).isEmpty()) {
        if (present.size() < MAX_UNWANTED && name.length() < 256) {
          present.add(name);
        }
        return null;
      }
      column = column != null ? column : add(name, beside);
      return nameOfColumn.containsKey(column) ? column : null;
    }

    /** Matches a header or a schema, and gives the columns that the job wants of it. */
    public List<String> matchAll(List<String> names) {
      Set<String> beside = new HashSet<>(names);
      Set<String> matched = new LinkedHashSet<>();
      for (String name : names) {
        String column = match(name, beside);
        if (column != null && !matched.add(column)) {
          throw Errors.invalid("It has two columns named %s. Rename one.", Errors.quote(name));
        }
      }
      return List.copyOf(matched);
    }

    private String add(String name, Set<String> beside) {
      String column = columnFor(name, beside);
      if (!columnOfSpelling.computeIfAbsent(name, absent -> column).equals(column)) {
        throw Errors.invalid(
            "The names %s differ only in letter case. One file has them side by side, and another has just one, so it may mean either. Rename one of them.",
            Errors.quote(
                Stream.concat(Stream.of(name), columns.alike(name).stream()).distinct().toList()));
      }
      if (takesAll || columns.contains(column)) {
        if (nameOfColumn.putIfAbsent(column, name) != null) {
          throw twoSpellings(name);
        }
        columns.add(column);
      }
      columnOfName.put(name, column);
      present.add(column);
      return column;
    }

    /** How the file spells the column, if it has it. */
    public Optional<String> nameOf(String column) {
      // A job may ask for one column under two spellings, such as a key and a copy of it.
      return Optional.ofNullable(nameOfColumn.get(column))
          .or(() -> present.contains(column) ? Optional.empty() : onlySpelling(column));
    }

    public boolean has(String column) {
      return nameOf(column).isPresent();
    }

    private Optional<String> onlySpelling(String column) {
      List<String> names =
          columns.alike(column).stream().map(nameOfColumn::get).filter(Objects::nonNull).toList();
      return names.size() == 1 ? Optional.of(names.get(0)) : Optional.empty();
    }

    /** The names that were matched, and those that only look like a wanted column. */
    public Set<String> seen() {
      return columnOfName.keySet();
    }
  }
}
