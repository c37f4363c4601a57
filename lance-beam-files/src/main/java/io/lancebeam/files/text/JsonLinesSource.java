package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.files.FileSource;
import io.lancebeam.files.SourceFiles;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Opens files of JSON objects. A key that a row or a whole file lacks is NULL there, unless the job
 * requires it.
 */
final class JsonLinesSource extends TextSource {
  /** A file after the first pass. It has nested keys of the respelled columns in another case. */
  private record InspectedFile(
      TextFile file, NameMatcher.Names names, Set<String> respelled, Sample.Extent extent) {}

  private final NestedKeys nestedKeys = new NestedKeys();

  JsonLinesSource(SourceFiles files, SourceRequest request, TextOptions options, Sample sample) {
    super(files, request, options, sample);
  }

  @Override
  OpenSource open() {
    Errors.require(
        Stream.of("delimiter", "escape", "headerLine", "dataLine")
            .noneMatch(options.values()::containsKey),
        "The source options delimiter, escape, headerLine and dataLine are for CSV, but %s is read as JSON Lines. Leave them out.",
        files.location());
    List<InspectedFile> inspected = inspectAll(this::inspect);
    Errors.require(
        !source.isEmpty(),
        "Cannot read %s. It is empty: it has no object with a key. Export it again.",
        files.location());
    if (inspected.stream().anyMatch(each -> each.extent().rows() < 0)) {
      // A rare key may first come after the sample, so it is accepted if its type is stated.
      source
          .addFile()
          .matchAll(
              request.names().stream().filter(request.known()::containsKey).distinct().toList());
    }
    List<TextColumn> columns = resolve(source.choose(), true);
    return finish(inspected.stream().map(each -> part(each, columns)), columns);
  }

  /** A file is read for a key that its sample lacked too, unless a folder gives that column. */
  private FileSource.Part part(InspectedFile file, List<TextColumn> columns) {
    Set<String> folders = source.partitionsOf(file.file().source()).keySet();
    List<TextColumn> own =
        columns.stream()
            .filter(each -> file.names().has(each.name()) || !folders.contains(each.name()))
            .toList();
    List<String> spellings =
        own.stream().map(each -> file.names().nameOf(each.name()).orElse(each.name())).toList();
    Set<String> others = new HashSet<>(file.names().seen());
    others.removeAll(new HashSet<>(spellings));
    Split split =
        new JsonSplit(
            file.file(),
            spellings,
            others,
            file.respelled(),
            request.names().isEmpty(),
            own,
            request.keys(),
            request.required(),
            file.extent().rows(),
            file.extent().bytes());
    return new FileSource.Part(file.file().source(), TextColumn.columns(own), List.of(split));
  }

  private InspectedFile inspect(TextFile file) {
    NameMatcher.Names names = source.addFile();
    Set<String> respelled = new HashSet<>();
    CaseInsensitiveNames wanted = new CaseInsensitiveNames(request.names());
    try (JsonRecords records =
        new JsonRecords(file, key -> request.names().isEmpty() || !wanted.alike(key).isEmpty())) {
      Sample.Extent extent = sample.read(records, () -> addRecord(records, names, respelled));
      return new InspectedFile(file, names, respelled, extent);
    }
  }

  private void addRecord(JsonRecords records, NameMatcher.Names names, Set<String> respelled) {
    Map<String, @Nullable Object> object = records.object();
    Supplier<String> position = records::position;
    try {
      for (Map.Entry<String, @Nullable Object> entry : object.entrySet()) {
        String column = names.match(entry.getKey(), object.keySet());
        if (column == null) {
          continue;
        }
        Errors.require(
            !column.isEmpty(),
            "A key is empty, and a column needs a name. Rename it, or choose the columns to read.");
        if (files.files().size() > 1
            && !request.known().containsKey(column)
            && nestedKeys.learn(column, entry.getValue(), records.file)) {
          respelled.add(column);
        }
        column(column).addJson(entry.getValue(), position);
      }
    } catch (InvalidInput e) {
      throw Errors.at(records.position(), e);
    }
  }
}
