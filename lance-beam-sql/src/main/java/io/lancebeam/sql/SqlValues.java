package io.lancebeam.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.joda.time.ReadableInstant;
import org.jspecify.annotations.Nullable;

/**
 * Converts rows to the types of Beam SQL, and back. Beam SQL cuts times to milliseconds, so finer
 * ones pass through it as text of a fixed width, which sorts as they do.
 */
final class SqlValues {
  private static final Map<Type, DateTimeFormatter> FORMATS = new ConcurrentHashMap<>();

  /** Converts a value that is not NULL, a list or a map. */
  private interface Scalar extends Serializable {
    Object convert(Column column, Object value);
  }

  private SqlValues() {}

  static Schema schemaOf(List<Column> columns) {
    return columns.stream()
        .map(column -> Schema.Field.of(column.name(), typeOf(column)))
        .collect(Schema.toSchema());
  }

  static FieldType typeOf(Column column) {
    Type type = column.type();
    FieldType sql =
        switch (type.family()) {
          case TIME, TIMESTAMP -> isText(type) ? FieldType.STRING : FieldType.DATETIME;
          case DURATION -> FieldType.INT64;
          case LIST -> FieldType.array(typeOf(type.element()));
          case MAP -> FieldType.map(typeOf(type.element()), typeOf(type.children().get(1)));
          default -> BeamTypes.toField(column).getType();
        };
    return sql.withNullable(column.nullable() || type.kind() == Kind.NULL);
  }

  static PCollection<Row> toSql(PCollection<Row> rows, List<Column> columns) {
    return convertRows(rows, columns, schemaOf(columns), SqlValues::scalarToSql);
  }

  /** The table itself refuses a NULL that is inserted where none may be. */
  static PCollection<Row> fromSql(PCollection<Row> rows, List<Column> columns) {
    List<Column> nullable = columns.stream().map(column -> column.withNullable(true)).toList();
    return convertRows(rows, columns, BeamTypes.toSchema(nullable), SqlValues::scalarFromSql);
  }

  private static PCollection<Row> convertRows(
      PCollection<Row> rows, List<Column> columns, Schema schema, Scalar scalar) {
    SerializableFunction<Row, Row> convert =
        row -> {
          List<@Nullable Object> values = new ArrayList<>();
          for (Column column : columns) {
            values.add(convert(column, row.getValue(column.name()), scalar));
          }
          return Row.withSchema(schema).attachValues(values);
        };
    return rows.apply("ConvertTypes", MapElements.into(TypeDescriptors.rows()).via(convert))
        .setRowSchema(schema);
  }

  private static @Nullable Object convert(Column column, @Nullable Object value, Scalar scalar) {
    List<Column> parts = column.type().children();
    if (value == null || parts.isEmpty()) {
      return value == null ? null : scalar.convert(column, value);
    } else if (value instanceof Collection<?> list) {
      return list.stream()
          .<@Nullable Object>map(item -> convert(parts.get(0), item, scalar))
          .toList();
    }
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
      entries.put(
          convert(parts.get(0), entry.getKey(), scalar),
          convert(parts.get(1), entry.getValue(), scalar));
    }
    return entries;
  }

  private static Object scalarToSql(Column column, Object value) {
    Type type = column.type();
    return switch (type.family()) {
      case DURATION -> ((Duration) value).dividedBy(Duration.ofNanos(type.unit().nanos()));
      case TIME, TIMESTAMP ->
          isText(type)
              ? FORMATS.computeIfAbsent(type, SqlValues::format).format((TemporalAccessor) value)
              : org.joda.time.Instant.ofEpochMilli(((Instant) value).toEpochMilli());
      default -> value;
    };
  }

  private static Object scalarFromSql(Column column, Object value) {
    Type type = column.type();
    try {
      return switch (type.family()) {
        case DURATION -> Duration.ofNanos(type.unit().nanos()).multipliedBy((Long) value);
        case TIME -> LocalTime.parse((String) value);
        case TIMESTAMP -> {
          if (!isText(type)) {
            yield Instant.ofEpochMilli(((ReadableInstant) value).getMillis());
          }
          LocalDateTime time = LocalDateTime.parse(((String) value).replace(' ', 'T'));
          yield type.zone().isEmpty() ? time : time.toInstant(ZoneOffset.UTC);
        }
        default -> value;
      };
    } catch (DateTimeParseException e) {
      throw Errors.invalid(
          "Column %s takes text of the form %s, but was given %s.",
          Errors.quote(column.name()), pattern(type).replace('u', 'y'), Errors.show(value));
    }
  }

  private static boolean isText(Type time) {
    return time.zone().isEmpty() || time.unit().nanos() < 1_000_000;
  }

  private static DateTimeFormatter format(Type time) {
    return DateTimeFormatter.ofPattern(pattern(time), Locale.ROOT).withZone(ZoneOffset.UTC);
  }

  private static String pattern(Type time) {
    int digits = time.unit().digits();
    String seconds = time.kind() == Kind.TIME ? "HH:mm:ss" : "uuuu-MM-dd HH:mm:ss";
    return digits == 0 ? seconds : seconds + "." + "S".repeat(digits);
  }
}
