package io.lancebeam.files.text;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.RowCursor;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.CaseInsensitiveNames;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.source.RequiredFields;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A whole JSON file, since a record may span lines and only counting tells a line's number.
 *
 * @param spellings how this file spells each column
 * @param others the keys that the first pass saw here and the job does not want
 * @param respelled the columns whose nested keys this file has in another letter case
 * @param takesAll whether the job asked for all columns, so that no key may be dropped
 */
record JsonSplit(
    TextFile file,
    List<String> spellings,
    Set<String> others,
    Set<String> respelled,
    boolean takesAll,
    List<TextColumn> columns,
    List<String> keys,
    RequiredFields required,
    long rows,
    long bytes)
    implements Split {
  @Override
  public RowCursor open() {
    ValueParser[] parsers =
        columns.stream()
            .map(each -> each.parser(respelled.contains(each.name())))
            .toArray(ValueParser[]::new);
    Set<String> wanted = new HashSet<>(spellings);
    CaseInsensitiveNames wantedInAnyCase = new CaseInsensitiveNames(spellings);
    JsonRecords records =
        new JsonRecords(
            file,
            key -> {
              if (wanted.contains(key)) {
                return true;
              }
              checkSkippable(key, wantedInAnyCase);
              return false;
            });
    return new TextCursor(
        records,
        i -> parsers[i].fromJson(value(records.object(), i)),
        TextColumn.columns(columns),
        keys,
        required);
  }

  private @Nullable Object value(Map<String, @Nullable Object> object, int column) {
    String key = spellings.get(column);
    Object value = object.get(key);
    if (value == null && !object.containsKey(key)) {
      required.checkOptional(columns.get(column).name(), "the row");
    }
    return value;
  }

  /** Refuses a key that the first pass did not see, if skipping it would lose a wanted value. */
  private void checkSkippable(String key, CaseInsensitiveNames wanted) {
    if (others.contains(key)) {
      return;
    }
    if (takesAll) {
      throw Errors.invalid(
          "The key %s is not in the first rows, from which the columns were taken. Name the columns to read; if it is among them, state its type with `withType`.",
          Errors.quote(key));
    }
    if (!wanted.alike(key).isEmpty()) {
      throw NameMatcher.twoSpellings(key);
    }
  }
}
