package io.lancebeam.files;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ShapedSplit;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes one source of many files, in the same way for every format.
 *
 * <p>A format first matches each file's names, then has the columns chosen, and last gives each
 * file's rows, with the chosen columns that it holds in the types that it has. A column that a file
 * lacks is NULL there, unless a {@code key=value} folder above the file gives it a value, or the
 * job requires it.
 */
public final class FileSource {
  /** A file's rows, whose columns are among the chosen ones and in their order. */
  public record Part(SourceFile file, List<Column> columns, List<Split> splits) {}

  private final SourceFiles files;
  private final SourceRequest request;
  private final NameMatcher matcher;
  private final List<NameMatcher.Names> contents = new ArrayList<>();
  private final Set<String> indexes = new HashSet<>();
  private final Map<SourceFile, Map<String, Optional<String>>> partitions = new HashMap<>();
  private List<String> chosen = List.of();

  public FileSource(SourceFiles files, SourceRequest request) {
    this.files = files;
    this.request = request;
    matcher = new NameMatcher(request.names(), request.known().keySet());
  }

  /** Where the names of a further file are matched. */
  public NameMatcher.Names addFile() {
    NameMatcher.Names names = matcher.new Names();
    contents.add(names);
    return names;
  }

  /** Marks a column as a data frame's unnamed index. */
  public void addIndex(String column) {
    indexes.add(column);
  }

  /** Whether no file has had a name. */
  public boolean isEmpty() {
    return matcher.present().isEmpty();
  }

  /** The columns that the file's folders give, each with its value. */
  public Map<String, Optional<String>> partitionsOf(SourceFile file) {
    return partitions.computeIfAbsent(
        file, absent -> file.reading(() -> Partitions.of(files.root(), file.uri())));
  }

  /** Chooses the columns, once all files are added, and gives those that some file holds. */
  public List<String> choose() {
    Set<String> stored = Set.copyOf(matcher.present());
    for (SourceFile file : files.pinned()) {
      Map<String, Optional<String>> folders = partitionsOf(file);
      NameMatcher.Names names = matcher.new Names();
      Map<String, Optional<String>> values = new HashMap<>();
      for (String column : file.reading(() -> names.matchAll(List.copyOf(folders.keySet())))) {
        values.put(column, folders.get(names.nameOf(column).orElseThrow()));
      }
      partitions.put(file, values);
    }
    List<String> present = List.copyOf(matcher.present());
    for (String name : request.names()) {
      if (!matcher.present().contains(name) && !isStored(name)) {
        throw Column.missing(name, files.location(), present);
      }
    }
    chosen = request.names().isEmpty() ? all(present, stored) : request.names();
    return chosen.stream().filter(this::isStored).toList();
  }

  private boolean isStored(String column) {
    return contents.stream().anyMatch(names -> names.has(column));
  }

  private List<String> all(List<String> present, Set<String> stored) {
    Predicate<String> unwanted = request.takesImplicit().negate();
    List<String> folders =
        present.stream().filter(name -> !stored.contains(name)).filter(unwanted).toList();
    Errors.require(
        folders.isEmpty(),
        "The partition folders of %s give %s, but the table has no such column. Add it with alter, or name the columns to write.",
        files.location(),
        Errors.quote(folders));
    return present.stream()
        .filter(name -> !request.leavesOut(name))
        .filter(name -> (stored.contains(name) && !indexes.contains(name)) || !unwanted.test(name))
        .toList();
  }

  /** The source, given a part for each file. */
  public OpenSource open(List<Part> parts) {
    Map<String, Map<Column, String>> forms = new HashMap<>();
    Map<String, List<SourceFile>> lacking = new HashMap<>();
    Map<String, String> gaps = new LinkedHashMap<>();
    for (Part part : parts) {
      for (Column own : part.columns()) {
        forms
            .computeIfAbsent(own.name(), absent -> new LinkedHashMap<>())
            .putIfAbsent(own, part.file().uri());
      }
      boolean hasRows = part.splits().stream().anyMatch(split -> split.rows() != 0);
      Set<String> own = new HashSet<>(Column.names(part.columns()));
      for (String name : chosen) {
        if (!own.contains(name)) {
          lacking.computeIfAbsent(name, absent -> new ArrayList<>()).add(part.file());
          if (!partitionsOf(part.file()).containsKey(name)) {
            gaps.putIfAbsent(name, part.file().uri());
            if (hasRows) {
              checkOptional(name, part.file().uri());
            }
          }
        }
      }
      if (hasRows) {
        request.required().checkTypes(part.columns(), part.file().uri());
      }
    }
    List<Column> columns =
        chosen.stream()
            .map(name -> column(name, forms.get(name), lacking.getOrDefault(name, List.of())))
            .toList();
    List<Split> splits = new ArrayList<>();
    parts.forEach(part -> splits.addAll(part.file().reading(() -> splits(part, columns))));
    return new OpenSource(
        files.location(), columns, splits, files.identity(), notes(gaps), Map.of());
  }

  /** Refuses a file that lacks this column, if it is a key or is required. */
  private void checkOptional(String name, String uri) {
    Errors.require(
        !request.keys().contains(name),
        "There is no column %s in %s, and the job needs it as a key. Add it, or move the file out of the source.",
        Errors.quote(name),
        uri);
    request.required().checkOptional(name, uri);
  }

  /** The forms are the column as the files have it, each with the first file that does. */
  private Column column(
      String name, @Nullable Map<Column, String> forms, List<SourceFile> lacking) {
    Type known = request.known().get(name);
    if (forms == null) {
      List<String> values =
          lacking.stream().flatMap(file -> folderValue(file, name).stream()).toList();
      return Column.of(
          name, known != null && Partitions.canHave(known) ? known : Partitions.infer(values));
    }
    Predicate<Column> takesAll =
        target ->
            forms.keySet().stream()
                .allMatch(form -> request.conversions().allows(form.type(), target));
    Column column =
        CommonType.of(List.copyOf(forms.keySet()), known)
            .or(
                () ->
                    Optional.ofNullable(known).map(type -> Column.of(name, type)).filter(takesAll))
            .orElseThrow(() -> CommonType.mismatch(name, forms, known));
    return column.withNullable(column.nullable() || !lacking.isEmpty());
  }

  private Optional<String> folderValue(SourceFile file, String column) {
    return partitionsOf(file).getOrDefault(column, Optional.empty());
  }

  /** The note on columns that are NULL in some files, given the first such file of each. */
  private List<String> notes(Map<String, String> gaps) {
    if (gaps.isEmpty()) {
      return List.of();
    }
    String first = gaps.keySet().iterator().next();
    return List.of(
        "Some files of %s lack %s, which their rows get as NULL: %s has no %s."
            .formatted(
                files.location(),
                Errors.quote(gaps.keySet()),
                gaps.get(first),
                Errors.quote(first)));
  }

  private List<Split> splits(Part part, List<Column> columns) {
    FileShape shape =
        FileShape.of(part.columns(), columns, name -> folderValue(part.file(), name), request);
    boolean changesRows = shape.changesRows();
    return part.splits().stream()
        .<Split>map(
            split ->
                changesRows
                    ? new PinnedSplit(
                        part.file(), new ShapedSplit(split, shape), shape.bytes(split))
                    : new PinnedSplit(part.file(), split, split.bytes()))
        .toList();
  }
}
