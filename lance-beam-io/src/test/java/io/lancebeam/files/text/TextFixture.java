package io.lancebeam.files.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import io.lancebeam.files.SourceFiles;
import io.lancebeam.io.InvalidInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.Row;

/** Writes files to a folder and reads them back as Java values. */
final class TextFixture {
  private final Path folder;
  private final boolean csv;
  private final Map<String, Type> known = new HashMap<>();
  private final Map<String, String> options = new HashMap<>();
  private List<String> names = List.of();
  private boolean sampled;
  private int files;

  private TextFixture(Path parent, boolean csv) {
    this.folder = parent.resolve(UUID.randomUUID().toString());
    this.csv = csv;
  }

  static TextFixture csv(Path parent, String... contents) {
    return new TextFixture(parent, true).files(contents);
  }

  static TextFixture json(Path parent, String... contents) {
    return new TextFixture(parent, false).files(contents);
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  private TextFixture files(String... contents) {
    Arrays.stream(contents).forEach(text -> file(text.getBytes(UTF_8)));
    return this;
  }

  TextFixture file(byte[] content) {
    try {
      Files.write(Files.createDirectories(folder).resolve("part" + ++files), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  TextFixture type(String column, String type) {
    known.put(column, TypeText.parse(type));
    return this;
  }

  TextFixture option(String key, String value) {
    options.put(key, value);
    return this;
  }

  TextFixture choose(String... columns) {
    names = List.of(columns);
    return this;
  }

  /** Treats the files as too large to be inspected whole. */
  TextFixture sampled() {
    sampled = true;
    return this;
  }

  OpenSource open() {
    SourceFiles found = SourceFiles.find(folder.toString(), Storage.AMBIENT);
    SourceRequest request = new SourceRequest(names, known);
    Sample sample = sampled ? new Sample(found, 0) : new Sample(found);
    return csv
        ? new CsvSource(found, request, new TextOptions(options), sample).open()
        : new JsonLinesSource(found, request, new TextOptions(options), sample).open();
  }

  List<String> types() {
    return open().columns().stream().map(column -> column.name() + ":" + column.type()).toList();
  }

  List<List<Object>> rows() {
    OpenSource source = open();
    List<ValueDecoder> decoders =
        source.columns().stream().map(column -> ValueDecoder.of(column.type())).toList();
    List<List<Object>> rows = new ArrayList<>();
    for (Split split : source.splits()) {
      try (RowCursor cursor = SerializableUtils.clone(split).open()) {
        for (ByteWriter out = new ByteWriter(); cursor.next(out); out.clear()) {
          ByteReader in = new ByteReader(out.toArray());
          rows.add(decoders.stream().<Object>map(decoder -> plain(decoder.read(in))).toList());
        }
      }
    }
    return rows;
  }

  List<Object> firstColumn() {
    return rows().stream().map(row -> row.get(0)).toList();
  }

  void isRefused(String... words) {
    assertThatThrownBy(this::rows)
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll(words)
        .hasMessageContaining(folder.toString());
  }

  private static Object plain(Object value) {
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    return value instanceof Row struct ? struct.getValues() : value;
  }
}
