package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.files.FileSource;
import io.lancebeam.files.SourceFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Opens CSV files, which may differ in layout, in their columns and in the order of those. */
public final class CsvSource extends TextSource {
  /** Columns that were not chosen only help to tell the decimal mark, for which this is plenty. */
  private static final int ROWS_OF_OTHER_COLUMNS = 1000;

  private record InspectedFile(
      TextFile file,
      CsvLayout layout,
      List<String> header,
      NameMatcher.Names names,
      Sample.Extent extent) {}

  /** The profile that takes the field at this place of each row. */
  private record Profiled(int place, ColumnProfile profile) {}

  private long rowsSeen;

  CsvSource(SourceFiles files, SourceRequest request, TextOptions options, Sample sample) {
    super(files, request, options, sample);
  }

  public static OpenSource open(SourceFiles files, SourceRequest request, TextOptions options) {
    return new CsvSource(files, request, options, new Sample(files)).open();
  }

  @Override
  OpenSource open() {
    List<InspectedFile> inspected = inspectAll(this::inspect);
    List<String> stored = source.choose();
    checkHeaders(inspected, stored);
    boolean commas = inspected.stream().allMatch(each -> each.layout().delimiter() == ',');
    List<TextColumn> columns = resolve(stored, commas);
    return finish(inspected.stream().map(each -> part(each, columns)), columns);
  }

  private FileSource.Part part(InspectedFile file, List<TextColumn> columns) {
    Map<String, Integer> places = SourceRequest.places(file.header());
    List<TextColumn> own = columns.stream().filter(each -> file.names().has(each.name())).toList();
    List<Integer> fields =
        own.stream()
            .map(each -> file.names().nameOf(each.name()).map(places::get).orElseThrow())
            .toList();
    Split split =
        new CsvSplit(
            file.file(),
            file.layout(),
            fields,
            own,
            request.keys(),
            request.required(),
            file.extent().rows(),
            file.extent().bytes());
    return new FileSource.Part(file.file().source(), TextColumn.columns(own), List.of(split));
  }

  /** Any first row passes for a header, so files must have a column in common to be one source. */
  private static void checkHeaders(List<InspectedFile> files, List<String> columns) {
    List<String> common = new ArrayList<>(columns);
    for (InspectedFile each : files) {
      if (common.removeIf(name -> !each.names().has(name)) && common.isEmpty()) {
        throw each.file()
            .error(
                "Its header, %s, leaves the files with no column in common; the others have %s. Give every file a header, and move files that do not belong out of the source.",
                Errors.quote(each.header()), Errors.quote(columns));
      }
    }
  }

  private InspectedFile inspect(TextFile file) {
    CaseInsensitiveNames folders =
        new CaseInsensitiveNames(source.partitionsOf(file.source()).keySet());
    List<String> expected =
        request.names().stream().filter(name -> folders.alike(name).isEmpty()).toList();
    CsvLayout layout = CsvLayout.detect(file, new SourceRequest(expected, request.known()));
    try (CsvRows rows = new CsvRows(file, layout)) {
      List<String> header = rows.names();
      NameMatcher.Names names = source.addFile();
      List<String> matched = names.matchAll(header);
      header.subList(0, rows.unnamed()).forEach(source::addIndex);
      Map<String, Integer> fields = SourceRequest.places(header);
      List<Profiled> chosen = new ArrayList<>();
      for (String column : request.names().isEmpty() ? matched : request.names()) {
        names
            .nameOf(column)
            .map(fields::get)
            .ifPresent(place -> chosen.add(new Profiled(place, column(column))));
      }
      Set<Integer> taken = chosen.stream().map(Profiled::place).collect(Collectors.toSet());
      List<Profiled> all = new ArrayList<>(chosen);
      for (int i = 0; i < header.size() && rowsSeen < ROWS_OF_OTHER_COLUMNS; i++) {
        if (!taken.contains(i)) {
          all.add(new Profiled(i, column(header.get(i))));
        }
      }
      Runnable step = () -> addRow(rows, rowsSeen++ < ROWS_OF_OTHER_COLUMNS ? all : chosen);
      return new InspectedFile(file, layout, header, names, sample.read(rows, step));
    }
  }

  private static void addRow(CsvRows rows, List<Profiled> profiles) {
    Supplier<String> position = rows::position;
    for (Profiled each : profiles) {
      String field = rows.get(each.place());
      each.profile().addField(field != null && rows.isNullMarker(field) ? null : field, position);
    }
  }
}
