package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Turns a CSV field or a JSON value into what {@link ValueEncoder} takes for a column. */
final class ValueParser {
  private final String name;
  private final Type type;
  private final boolean inferred;
  private final boolean stated;
  private final boolean readsNullWords;
  private final ScalarParser scalar;
  private final Map<String, ValueParser> children = new LinkedHashMap<>();
  private final List<ValueParser> parts;

  /** The fields that a key may name in another letter case. */
  private final CaseInsensitiveNames fieldsInAnyCase;

  /** The keys of an inferred struct must have its spelling, unless respelled is true. */
  ValueParser(String name, Type type, ColumnFormat format, boolean respelled) {
    this.name = name;
    this.type = type;
    inferred = format.mode() == ColumnFormat.Mode.INFERRED;
    stated = format.mode() == ColumnFormat.Mode.STATED;
    readsNullWords =
        stated && (type.family() != Kind.Family.BYTES || format.bytes() != Bytes.Form.BASE64);
    scalar = new ScalarParser(name, type, format);
    for (Column child : type.children()) {
      String path = name + (type.family() == Kind.Family.LIST ? "[]" : "." + child.name());
      children.put(child.name(), new ValueParser(path, child.type(), format, respelled));
    }
    parts = List.copyOf(children.values());
    fieldsInAnyCase =
        new CaseInsensitiveNames(inferred && !respelled ? Set.of() : children.keySet());
  }

  /** The value of a text, in which a nested value is JSON, or printed by Python. */
  @Nullable Object fromText(String text) {
    if (type.family() == Kind.Family.TEXT && type.kind() != Kind.JSON) {
      return text;
    } else if (text.isBlank()) {
      return fromScalar(text);
    } else if (type.kind() == Kind.JSON || !parts.isEmpty()) {
      return fromNested(text);
    } else if (stated && PythonReader.looksLikeScalar(text.strip())) {
      return fromPython(text, () -> mismatch(text));
    }
    return fromScalar(text);
  }

  private @Nullable Object fromNested(String text) {
    Object value;
    try {
      value = Json.parse(text, name);
    } catch (InvalidInput notJson) {
      if (!stated) {
        throw notJson;
      }
      return text.strip().equals(PythonValues.NAN.text()) ? null : fromPython(text, () -> notJson);
    }
    // A json column keeps the text as it is.
    return type.kind() == Kind.JSON ? text : convert(value, new RecordSize());
  }

  private @Nullable Object fromPython(String text, Supplier<InvalidInput> otherwise) {
    try {
      return convert(PythonReader.parse(text, name), new RecordSize());
    } catch (PythonReader.NotPython e) {
      throw otherwise.get();
    }
  }

  private @Nullable Object fromScalar(String text) {
    if (text.isBlank() && type.family() != Kind.Family.BYTES) {
      return null;
    }
    if (readsNullWords && PythonValues.isNull(text)) {
      if (type.family() == Kind.Family.BYTES && type.size() <= 3) {
        throw Errors.invalid(
            "Column %s holds %s, which is ambiguous: it may be NULL or Base64. Set the source option nullText=%s for the first, or bytes=base64 for the second.",
            Errors.quote(name), Errors.quote(text), text);
      }
      return null;
    }
    return scalar.parse(text, false);
  }

  InvalidInput mismatch(String text) {
    return scalar.mismatch(text);
  }

  @Nullable Object fromJson(@Nullable Object value) {
    return stated && value instanceof String text && type.kind() != Kind.JSON
        ? fromText(text)
        : convert(value, new RecordSize());
  }

  private @Nullable Object convert(@Nullable Object value, RecordSize size) {
    if (value == null) {
      return null;
    }
    Kind.Family family = type.family();
    if (family == Kind.Family.TEXT) {
      return text(value);
    } else if (value instanceof Json.Literal number && family != Kind.Family.BYTES) {
      return scalar.parse(number.text(), true);
    } else if ((value instanceof Boolean && family == Kind.Family.BOOLEAN)
        || (value instanceof byte[] && family == Kind.Family.BYTES)) {
      return value;
    } else if (value instanceof String text && parts.isEmpty() && takesString(text)) {
      return fromScalar(text);
    } else if (value instanceof List<?> list && family == Kind.Family.LIST) {
      return list(list, size);
    } else if (value instanceof Map<?, ?> object && family == Kind.Family.STRUCT) {
      return struct(object, size);
    } else if (value instanceof Map<?, ?> object && family == Kind.Family.MAP) {
      return map(object.entrySet(), size);
    } else if (value instanceof List<?> pairs && family == Kind.Family.MAP) {
      return map(pairs.stream().<Map.Entry<?, ?>>map(this::entry).toList(), size);
    }
    throw mismatch(Json.print(value));
  }

  /** Python's nan may be a missing value, and its bytes have no text. */
  private Object text(Object value) {
    if (value instanceof String && type.kind() != Kind.JSON) {
      return value;
    } else if (value.equals(PythonValues.NAN) || hasBytes(value)) {
      throw mismatch(Json.print(value));
    }
    return Json.print(value);
  }

  private static boolean hasBytes(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return hasBytes(map.keySet()) || hasBytes(map.values());
    }
    return value instanceof Collection<?> items
        ? items.stream().anyMatch(ValueParser::hasBytes)
        : value instanceof byte[];
  }

  /** Arrow gives Python a map as a list of pairs. */
  private Map.Entry<?, ?> entry(@Nullable Object item) {
    if (item instanceof List<?> pair && pair.size() == 2) {
      return new AbstractMap.SimpleEntry<>(pair.get(0), pair.get(1));
    }
    throw mismatch(Json.print(Collections.singletonList(item)));
  }

  private boolean takesString(String text) {
    return !inferred || (!text.isBlank() && !type.isNumber() && type.kind() != Kind.BOOLEAN);
  }

  private List<@Nullable Object> list(List<?> items, RecordSize size) {
    List<@Nullable Object> list = new ArrayList<>(items.size());
    for (Object item : items) {
      list.add(parts.get(0).convert(item, size));
    }
    return list;
  }

  private Map<String, @Nullable Object> struct(Map<?, ?> object, RecordSize size) {
    // Absent fields take no text, but a NULL cell each.
    size.addCharacters(parts.size());
    Map<String, @Nullable Object> struct = new HashMap<>();
    for (Map.Entry<?, ?> entry : object.entrySet()) {
      // Only a Python value has keys other than text.
      String key = entry.getKey() instanceof String text ? text : Errors.show(entry.getKey());
      String field = children.containsKey(key) ? key : fieldsInAnyCase.find(key).orElse(key);
      ValueParser child = children.get(field);
      if (child == null || struct.containsKey(field)) {
        throw Errors.invalid(
            "Column %s has the type %s, with no field for the key %s. State a type that has it, with `withType`.",
            Errors.quote(name), type, Errors.quote(key));
      }
      struct.put(field, child.convert(entry.getValue(), size));
    }
    return struct;
  }

  private Map<@Nullable Object, @Nullable Object> map(
      Collection<? extends Map.Entry<?, ?>> entries, RecordSize size) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : entries) {
      Object key =
          entry.getKey() instanceof String text
              ? parts.get(0).fromText(text)
              : parts.get(0).convert(entry.getKey(), size);
      if (map.containsKey(key)) {
        throw Errors.invalid(
            "Column %s has the key %s twice. Remove one.", Errors.quote(name), Errors.show(key));
      }
      map.put(key, parts.get(1).convert(entry.getValue(), size));
    }
    return map;
  }
}
