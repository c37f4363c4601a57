package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.files.FileSource;
import io.lancebeam.files.SourceFiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first pass over CSV or JSON files. A format adds the values that it reads to the profiles of
 * their columns, from which this class infers the types.
 */
abstract class TextSource {
  /** As many as a spreadsheet has. */
  static final int MAX_COLUMNS = 1 << 14;

  /** Bounds the memory of all profiles: each counts as its name's length and a fixed share. */
  private static final long CAPACITY = 16 << 20;

  private static final int PROFILE_COST = 256;

  private static final int NOTED_TYPES = 100;
  private static final int NOTED_TEXTS = 10;

  final SourceFiles files;
  final SourceRequest request;
  final TextOptions options;
  final Sample sample;
  final FileSource source;
  private final Map<String, ColumnProfile> columns = new LinkedHashMap<>();
  private long used;

  TextSource(SourceFiles files, SourceRequest request, TextOptions options, Sample sample) {
    this.files = files;
    this.request = request;
    this.options = options;
    this.sample = sample;
    source = new FileSource(files, request);
  }

  /**
   * Reads the files, or a sample of large ones, to infer their layout and types.
   *
   * @throws InvalidInput if that part is broken or ambiguous, or lacks a column
   */
  abstract OpenSource open();

  /** Runs a step on each file in turn, so that its errors name the file. */
  <T> List<T> inspectAll(Function<TextFile, T> step) {
    return files.pinned().stream()
        .map(file -> file.reading(() -> step.apply(new TextFile(file, options))))
        .toList();
  }

  /** The profile of the column that the job knows by this name. */
  ColumnProfile column(String name) {
    return columns.computeIfAbsent(name, absent -> create(name, request.known().get(name), false));
  }

  private ColumnProfile create(String name, @Nullable Type known, boolean nested) {
    used += PROFILE_COST + name.length();
    if (used > CAPACITY || columns.size() > MAX_COLUMNS) {
      throw Errors.invalid(
          "There are too many different columns and keys in %s to infer their types. Choose fewer columns, or state nested ones as map or json with `withType`.",
          files.location());
    }
    return new ColumnProfile(options, field -> create(field, null, true), known, nested);
  }

  /** Resolves the chosen columns; pointIsUsual is true for formats where 1.234 is a fraction. */
  List<TextColumn> resolve(List<String> names, boolean pointIsUsual) {
    Set<Numbers.Mark> provenMarks =
        columns.values().stream()
            .flatMap(profile -> profile.provenMark().stream())
            .collect(Collectors.toSet());
    return names.stream()
        .map(name -> column(name).resolve(name, provenMarks, pointIsUsual))
        .toList();
  }

  /** The source of these files' rows, with notes on the types that were inferred for it. */
  OpenSource finish(Stream<FileSource.Part> parts, List<TextColumn> chosen) {
    OpenSource opened = source.open(parts.toList());
    List<String> notes = new ArrayList<>(opened.notes());
    List<String> inferred =
        opened.columns().stream()
            .filter(column -> !request.known().containsKey(column.name()))
            .map(TextSource::describe)
            .toList();
    int listed = Math.min(inferred.size(), NOTED_TYPES);
    if (listed > 0) {
      notes.add(
          "Types inferred from %s: %s%s. State others with `withType`."
              .formatted(
                  files.location(),
                  String.join(", ", inferred.subList(0, listed)),
                  inferred.size() > listed ? " and " + (inferred.size() - listed) + " more" : ""));
    }
    List<TextColumn> texts = chosen.stream().filter(column -> column.whyText() != null).toList();
    texts.stream().limit(NOTED_TEXTS).map(TextColumn::whyText).forEach(notes::add);
    List<String> more = texts.stream().skip(NOTED_TEXTS).map(TextColumn::name).toList();
    if (!more.isEmpty()) {
      notes.add("These columns too are text because of a few values: " + Errors.quote(more) + ".");
    }
    // The options are part of the identity, since they change what the same bytes mean.
    String identity = opened.identity() + new TreeMap<>(options.values());
    return new OpenSource(
        opened.name(), opened.columns(), opened.splits(), identity, notes, Map.of());
  }

  /** A type's text may hold names from the file, which are escaped and cut like any other. */
  private static String describe(Column column) {
    String type = Errors.quote(column.type().toString());
    return Errors.quote(column.name()) + " " + type.substring(1, type.length() - 1);
  }
}
