package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.core.Errors;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.row.ShapedSplit;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import io.lancebeam.files.SourceFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The file beside exported JSON Lines that gives their columns' types, which JSON cannot tell. It
 * is a stored format.
 */
public final class SchemaFile {
  public static final String NAME = "_lance_beam_schema.json";

  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Stored(int format, List<StoredColumn> columns) {}

  private record StoredColumn(String name, String type, boolean nullable) {}

  private SchemaFile() {}

  public static byte[] toBytes(List<Column> columns) {
    List<StoredColumn> stored =
        columns.stream()
            .map(each -> new StoredColumn(each.name(), each.type().toString(), each.nullable()))
            .toList();
    return (JSON.valueToTree(new Stored(FORMAT, stored)).toPrettyString() + "\n").getBytes(UTF_8);
  }

  /**
   * Opens JSON Lines, with the types of their folder's file where there is one and the job knows no
   * others.
   */
  public static OpenSource open(SourceFiles files, SourceRequest request, TextOptions options) {
    String uri = files.root() + "/" + NAME;
    Optional<byte[]> found = files.storage().readIfExists(uri);
    if (found.isEmpty()) {
      return new JsonLinesSource(files, request, options, new Sample(files)).open();
    }
    List<StoredColumn> columns = parse(found.get(), uri);
    Map<String, Type> known = new HashMap<>(request.known());
    columns.forEach(column -> known.putIfAbsent(column.name(), TypeText.parse(column.type())));
    Map<String, String> settings = new HashMap<>(options.values());
    settings.putIfAbsent("bytes", "base64");
    TextOptions base64 = new TextOptions(settings, options.skipsBadRows());
    OpenSource source =
        new JsonLinesSource(files, request.withKnown(known), base64, new Sample(files)).open();
    Set<String> required =
        columns.stream()
            .filter(column -> !column.nullable())
            .map(StoredColumn::name)
            .collect(Collectors.toSet());
    List<Column> declared =
        source.columns().stream()
            .map(column -> column.withNullable(!required.contains(column.name())))
            .toList();
    Shape checked = Shape.converting(source.columns(), declared);
    return source.with(
        declared, split -> new ShapedSplit(split, checked), source.identity() + columns);
  }

  private static List<StoredColumn> parse(byte[] json, String uri) {
    try {
      Stored stored =
          JSON.readerFor(Stored.class)
              .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
              .readValue(json);
      if (stored != null && stored.format() == FORMAT) {
        return stored.columns();
      }
    } catch (IOException damaged) {
      // Refused below.
    }
    throw Errors.invalid(
        "Cannot read the types in %s: it is damaged, or from a later release. Export again, or delete it to have the types inferred.",
        uri);
  }
}
