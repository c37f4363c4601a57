package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.io.DataSource;
import io.lancebeam.io.LanceTable;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.beam.sdk.values.Row;

/**
 * What a caller gave for the fields of a transform: texts, numbers, truth values, lists and maps.
 *
 * @param values by field, with no entry for one that was left out
 * @param naming the name by which the caller knows an option, for errors
 */
public record Configuration(Map<?, ?> values, Function<Options, String> naming) {
  private enum SourceFormat {
    LANCE,
    PARQUET,
    CSV,
    JSONL
  }

  static Configuration of(Row row) {
    return new Configuration((Map<?, ?>) plain(row), Options::field);
  }

  /** The maps of a row have no order, so they are sorted to make the job the same each time. */
  private static Object plain(Object value) {
    if (value instanceof Row row) {
      Map<String, Object> fields = new TreeMap<>();
      for (String name : row.getSchema().getFieldNames()) {
        Optional.ofNullable(row.<Object>getValue(name))
            .ifPresent(given -> fields.put(name, plain(given)));
      }
      return fields;
    } else if (value instanceof Collection<?> items) {
      return items.stream().map(Configuration::plain).toList();
    }
    return value instanceof Map<?, ?> map ? new TreeMap<>(map) : value;
  }

  public boolean has(String field) {
    return values.containsKey(field);
  }

  public <V> Optional<V> find(String field, Class<V> type) {
    return Optional.ofNullable(values.get(field)).map(type::cast);
  }

  public String text(String field) {
    return find(field, String.class).orElseThrow();
  }

  public long number(String field) {
    return find(field, Long.class).orElseThrow();
  }

  public boolean isOn(String field) {
    return find(field, Boolean.class).orElse(false);
  }

  /** The items of a list; none if it was left out. */
  public List<?> list(String field) {
    return values.get(field) instanceof List<?> items ? items : List.of();
  }

  public String[] names(String field) {
    return list(field).stream().map(String.class::cast).toArray(String[]::new);
  }

  @SuppressWarnings("unchecked") // Every field that is a map is one of texts.
  public Map<String, String> pairs(String field) {
    return has(field) ? (Map<String, String>) requireNonNull(values.get(field)) : Map.of();
  }

  /** The constant that an option's text names, in any letter case. */
  public <E> E choice(Options option, Class<E> type) {
    return choice(naming.apply(option), text(option.field()), type);
  }

  /** The same for any text. An error calls it by the given name. */
  public static <E> E choice(String name, String text, Class<E> type) {
    int index = choices(type).indexOf(spelling(text));
    Errors.require(
        index >= 0, "%s must be one of %s, but is %s.", name, choices(type), Errors.quote(text));
    return type.getEnumConstants()[index];
  }

  static List<String> choices(Class<?> type) {
    return Stream.of(type.getEnumConstants()).map(choice -> spelling(choice.toString())).toList();
  }

  /** Sources and exports both call JSON Lines "jsonl", whatever the name of Java's constant. */
  private static String spelling(String choice) {
    return choice.toLowerCase(Locale.ROOT).replace("json_lines", "jsonl");
  }

  /** Sets those of the options that the builder has and the caller gave. */
  <T> T apply(List<Options> options, Class<T> type, T builder) {
    T result = builder;
    for (Setter setter : Setter.of(options, type).toList()) {
      result = type.cast(setter.apply(result, this));
    }
    return result;
  }

  /** Refuses an option that means nothing without another. */
  void requireFor(Options given, Options needed) {
    Errors.require(
        !has(given.field()) || has(needed.field()),
        "%s needs a %s.",
        naming.apply(given),
        naming.apply(needed));
  }

  /** The table to write. */
  public LanceTable table() {
    requireFor(Options.NAMESPACE_OPTIONS, Options.NAMESPACE);
    LanceTable table =
        has("namespace")
            ? LanceTable.inNamespace(text("namespace"), pairs("namespace_options"), tableId())
            : LanceTable.at(text("table"));
    return apply(Options.OF_TABLE, LanceTable.class, table);
  }

  /** The command splits an id itself, since it lets backticks quote a part. */
  private List<String> tableId() {
    return List.of(list("table").isEmpty() ? text("table").split("\\.", -1) : names("table"));
  }

  /** The table to read, at its version or tag. */
  public LanceTable snapshot() {
    return apply(Options.OF_SNAPSHOT, LanceTable.class, table());
  }

  DataSource source() {
    String location = text("source");
    LanceTable lance = apply(Options.OF_SOURCE_SNAPSHOT, LanceTable.class, LanceTable.at(location));
    boolean pinned = lance.name().isReadOnly();
    DataSource source = pinned ? DataSource.lance(lance) : DataSource.at(location);
    if (has("source_format")) {
      SourceFormat format = choice(Options.SOURCE_FORMAT, SourceFormat.class);
      Errors.require(
          format == SourceFormat.LANCE || !pinned,
          "%s and %s are for a Lance source.",
          naming.apply(Options.SOURCE_VERSION),
          naming.apply(Options.SOURCE_TAG));
      source =
          switch (format) {
            case LANCE -> DataSource.lance(lance);
            case PARQUET -> DataSource.parquet(location);
            case CSV -> DataSource.csv(location);
            case JSONL -> DataSource.jsonLines(location);
          };
    }
    return apply(Options.OF_SOURCE, DataSource.class, source);
  }

  /** The values may hold credentials. */
  @Override
  public String toString() {
    return values.keySet().toString();
  }
}
