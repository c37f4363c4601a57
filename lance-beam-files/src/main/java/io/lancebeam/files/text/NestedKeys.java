package io.lancebeam.files.text;

import io.lancebeam.core.source.CaseInsensitiveNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Spells the keys inside JSON values as earlier files do, so that they are inferred as one field.
 * As with columns, two spellings in one file are never merged.
 */
final class NestedKeys {
  /** Beyond this many, keys are those of maps rather than of structs. */
  private static final int MAX_KEYS = 1 << 16;

  private static final class Key {
    final Map<String, Key> inside = new HashMap<>();
    final CaseInsensitiveNames spellings = new CaseInsensitiveNames(List.of());
    @Nullable TextFile lastSpelledBy;
  }

  private final Map<String, Key> columns = new HashMap<>();
  private int keys;

  /** Takes in a value of the first pass, and tells whether it changed any of its keys. */
  boolean learn(String column, @Nullable Object value, TextFile file) {
    return (value instanceof Map || value instanceof List)
        && learn(columns.computeIfAbsent(column, absent -> new Key()), value, file);
  }

  private boolean learn(Key parent, @Nullable Object value, TextFile file) {
    boolean changed = false;
    if (value instanceof List<?> list) {
      for (Object item : list) {
        changed |= learn(parent, item, file);
      }
    } else if (value instanceof Map) {
      @SuppressWarnings("unchecked") // The keys of a JSON object are text.
      Map<String, @Nullable Object> object = (Map<String, @Nullable Object>) value;
      for (String name : List.copyOf(object.keySet())) {
        String field = fieldFor(parent, name, object, file);
        if (!field.equals(name)) {
          object.put(field, object.remove(name));
          changed = true;
        }
        Key key = parent.inside.get(field);
        changed |= key != null && learn(key, object.get(field), file);
      }
    }
    return changed;
  }

  private String fieldFor(
      Key parent, String name, Map<String, @Nullable Object> object, TextFile file) {
    Key key = parent.inside.get(name);
    if (key == null) {
      String alike = parent.spellings.find(name).orElse(name);
      Key earlier = parent.inside.get(alike);
      if (earlier != null && !file.equals(earlier.lastSpelledBy) && !object.containsKey(alike)) {
        return alike;
      }
      if (keys == MAX_KEYS || name.length() >= 256) {
        return name;
      }
      keys++;
      key = new Key();
      parent.inside.put(name, key);
      parent.spellings.add(name);
    }
    key.lastSpelledBy = file;
    return name;
  }
}
