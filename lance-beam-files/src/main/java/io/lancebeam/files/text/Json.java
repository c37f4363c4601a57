package io.lancebeam.files.text;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import io.lancebeam.core.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** JSON values as strings, booleans, {@link Literal}s, lists, maps and nulls. */
final class Json {
  /** A number as it was written, since the column's type decides what it means. */
  record Literal(@JsonValue @JsonRawValue String text) {}

  /** Keeps no table of keys, which a file with ever new keys would fill. */
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Limits.ROW_BYTES)
                  .maxNameLength(Limits.ROW_BYTES)
                  .maxNumberLength(Limits.ROW_BYTES)
                  .build())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .enable(
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .build();

  private static final ObjectMapper PRINTER = new ObjectMapper();

  private Json() {}

  /** Parses a text that holds one value of the column. */
  static @Nullable Object parse(String text, String column) {
    RecordSize size = new RecordSize();
    size.addCharacters(text.length());
    try (JsonParser parser = FACTORY.createParser(text)) {
      Object value = parser.nextToken() == null ? null : read(parser, column, 0, size);
      if (!parser.hasCurrentToken() || parser.nextToken() != null) {
        throw notJson(column, text, "it must be exactly one value");
      }
      return value;
    } catch (IOException e) {
      throw notJson(column, text, cause(e));
    }
  }

  private static InvalidInput notJson(String column, String text, String cause) {
    return Errors.invalid(
        "Column %s takes JSON, but %s is not valid JSON: %s. Correct the value.",
        Errors.quote(column), Errors.quote(text), cause);
  }

  /** Jackson's reason, without its advice to programmers. */
  static String cause(IOException error) {
    String message =
        error instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : error.toString();
    return Storage.brief(
        message.replaceFirst(
            "(?s)( \\((start marker|for \\w+ starting) at|: enable `|, from `).*", ""));
  }

  /** Reads the value that starts at the parser's token. */
  static @Nullable Object read(JsonParser parser, String column, int depth, RecordSize size)
      throws IOException {
    size.addValue();
    return switch (parser.currentToken()) {
      case START_ARRAY -> readArray(parser, column, depth + 1, size);
      case START_OBJECT -> readObject(parser, column, depth + 1, size);
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Literal(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }

  private static List<@Nullable Object> readArray(
      JsonParser parser, String column, int depth, RecordSize size) throws IOException {
    Limits.checkNesting(depth, column);
    List<@Nullable Object> list = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      list.add(read(parser, column, depth, size));
    }
    return list;
  }

  private static Map<String, @Nullable Object> readObject(
      JsonParser parser, String column, int depth, RecordSize size) throws IOException {
    Limits.checkNesting(depth, column);
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String key = nextKey(parser, map, size);
      map.put(key, read(parser, column, depth, size));
    }
    return map;
  }

  /** Takes a key that the object does not have yet, and moves on to its value. */
  static String nextKey(JsonParser parser, Map<String, @Nullable Object> object, RecordSize size)
      throws IOException {
    String key = parser.currentName();
    if (object.containsKey(key)) {
      throw Errors.invalid(
          "An object has the key %s twice. Remove or rename one.", Errors.quote(key));
    }
    size.addValue();
    parser.nextToken();
    return key;
  }

  /** The value as compact JSON text. */
  static String print(Object value) {
    try {
      return PRINTER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
