package io.lancebeam.files.text;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonEOFException;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The objects of a file, be they one to a line, over many lines, or in an array. Where bad rows are
 * skipped, each line stands alone, so that a broken one spoils no other.
 */
final class JsonRecords extends RecordReader {
  private final Predicate<String> wanted;
  private final BufferedReader lines = new BufferedReader(input);
  private JsonParser parser;
  private Map<String, @Nullable Object> object = Map.of();
  private long linesRead;
  private boolean inArray;

  JsonRecords(TextFile file, Predicate<String> wanted) {
    super(file);
    this.wanted = wanted;
    try {
      parser =
          Json.FACTORY.createParser(file.options().skipsBadRows() ? Reader.nullReader() : input);
    } catch (IOException e) {
      close();
      throw broken(e);
    }
  }

  /** The current record. Keys that are not wanted have no value. */
  Map<String, @Nullable Object> object() {
    return object;
  }

  @Override
  boolean next() {
    object = new LinkedHashMap<>();
    try {
      return file.options().skipsBadRows() ? nextLine() : nextObject();
    } catch (IOException e) {
      throw broken(e);
    }
  }

  /** Reads the next line that is not blank, with a parser of its own. */
  private boolean nextLine() throws IOException {
    foundEnd = false;
    String text;
    do {
      line = ++linesRead;
      input.startRecord(line);
      text = lines.readLine();
    } while (text != null && text.isBlank());
    if (text == null) {
      return false;
    }
    foundEnd = true;
    parser.close();
    parser = Json.FACTORY.createParser(text);
    if (parser.nextToken() == JsonToken.START_OBJECT) {
      readObject(new RecordSize());
      if (parser.nextToken() == null) {
        return true;
      }
    }
    throw file.errorAt(line, "The line must be exactly one JSON object.");
  }

  private boolean nextObject() throws IOException {
    JsonToken token = parser.nextToken();
    while (token == (inArray ? JsonToken.END_ARRAY : JsonToken.START_ARRAY)) {
      inArray = !inArray;
      token = parser.nextToken();
    }
    if (token == null) {
      return false;
    }
    line = Integer.toUnsignedLong(parser.currentTokenLocation().getLineNr());
    if (token != JsonToken.START_OBJECT) {
      throw file.errorAt(
          line,
          "A row must be a JSON object, but this one starts with %s. Write each row as {\"column\": value, ...}.",
          Errors.quote(parser.getText()));
    }
    readObject(input.startRecord(line));
    return true;
  }

  private void readObject(RecordSize size) throws IOException {
    try {
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String key = Json.nextKey(parser, object, size);
        Object value = null;
        if (wanted.test(key)) {
          value = Json.read(parser, key, 0, size);
        } else {
          parser.skipChildren();
        }
        object.put(key, nullText != null && nullText.equals(value) ? null : value);
      }
    } catch (InvalidInput e) {
      throw Errors.at(position(), e);
    }
  }

  private InvalidInput broken(IOException error) {
    if (file.options().skipsBadRows()) {
      return file.errorAt(line, "It is not valid JSON: %s.", Json.cause(error));
    }
    JsonLocation at = error instanceof JsonProcessingException json ? json.getLocation() : null;
    if (at == null || error instanceof JsonEOFException) {
      return file.errorAt(
          line,
          "The record that starts there is not valid JSON: %s. Correct it, or export the file again.",
          Json.cause(error));
    }
    return file.errorAt(
        Integer.toUnsignedLong(at.getLineNr()),
        "It is not valid JSON near character %s: %s. Correct it or the line above, so that each row is one object.",
        at.getColumnNr(),
        Json.cause(error));
  }
}
