package io.lancebeam.files.text;

import com.fasterxml.jackson.core.io.NumberInput;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Parses the text of a value that has no parts into what {@link ValueEncoder} takes. */
final class ScalarParser {
  private final String name;
  private final Type type;
  private final ColumnFormat format;
  private final boolean inferred;

  ScalarParser(String name, Type type, ColumnFormat format) {
    this.name = name;
    this.type = type;
    this.format = format;
    inferred = format.mode() == ColumnFormat.Mode.INFERRED;
  }

  /** Parses a text, or if isLiteral is true a JSON number, whose form no option changes. */
  Object parse(String text, boolean isLiteral) {
    Object value;
    try {
      value = value(text.strip(), isLiteral);
    } catch (InvalidInput e) {
      throw e;
    } catch (IllegalArgumentException | DateTimeException e) {
      value = null;
    }
    if (value == null) {
      throw mismatch(text);
    }
    return value;
  }

  private @Nullable Object value(String text, boolean isLiteral) {
    boolean strict = format.mode() == ColumnFormat.Mode.STRICT;
    return switch (type.family()) {
      case BOOLEAN -> bool(text);
      case INTEGER, FLOAT, DECIMAL -> {
        String plain = (isLiteral ? ColumnFormat.STRICT : format).number(text, name);
        yield plain == null ? special(text) : number(plain);
      }
      case DATE -> date(format.moment(text, name));
      case TIMESTAMP -> timestamp(format.moment(text, name), text);
      case TIME -> strict ? LocalTime.parse(text) : Dates.parseTime(text);
      case DURATION -> strict ? Duration.parse(text) : Dates.parseDuration(text);
      case BYTES -> Bytes.parse(text, name, type, format.bytes());
      default -> null;
    };
  }

  private @Nullable Boolean bool(String text) {
    boolean loose = format.mode() == ColumnFormat.Mode.STATED;
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      case "t", "yes", "y", "1", "1.0" -> loose ? true : null;
      case "f", "no", "n", "0", "0.0" -> loose ? false : null;
      default -> null;
    };
  }

  private @Nullable Double special(String text) {
    return type.family() == Kind.Family.FLOAT ? Numbers.special(text) : null;
  }

  private @Nullable Object number(String plain) {
    if (type.family() != Kind.Family.FLOAT) {
      if (Numbers.fitsInt64(plain)) {
        return Long.valueOf(plain);
      }
      return inferred ? null : exact(plain);
    }
    if (type.kind() == Kind.FLOAT32) {
      float value = NumberInput.parseFloat(plain, true);
      return Float.isInfinite(value) ? null : value;
    }
    double value = NumberInput.parseDouble(plain, true);
    return Double.isInfinite(value) || (inferred && !Numbers.fitsFloat64(plain)) ? null : value;
  }

  private BigDecimal exact(String plain) {
    BigDecimal value = new BigDecimal(plain);
    if (format.mode() == ColumnFormat.Mode.STATED
        && type.scale() == 0
        && Numbers.looksRounded(plain, value)) {
      throw Errors.invalid(
          "Column %s has the type %s, but %s looks rounded, as spreadsheets save long numbers. Export it again with all its digits.",
          Errors.quote(name), type, Errors.quote(plain));
    }
    return value;
  }

  /** Spreadsheets write a date with the time 00:00. */
  private @Nullable LocalDate date(Dates.@Nullable Moment moment) {
    if (moment == null || moment.offset() != null) {
      return null;
    }
    boolean midnight =
        format.mode() == ColumnFormat.Mode.STATED && LocalTime.MIDNIGHT.equals(moment.time());
    return moment.time() == null || midnight ? moment.date() : null;
  }

  private @Nullable Object timestamp(Dates.@Nullable Moment moment, String text) {
    if (moment == null) {
      return null;
    }
    ZoneOffset offset = moment.offset();
    if (type.zone().isEmpty()) {
      if (offset != null) {
        throw Errors.invalid(
            "Column %s has the type %s, with no zone, but %s has an offset. Remove the offset, or use a type with a zone, such as timestamp(us, 'UTC').",
            Errors.quote(name), type, Errors.quote(text));
      }
      return moment.local();
    }
    if (offset != null) {
      return moment.local().toInstant(offset);
    }
    List<ZoneOffset> offsets = ZoneId.of(type.zone()).getRules().getValidOffsets(moment.local());
    if (offsets.size() != 1) {
      throw Errors.invalid(
          "Column %s holds %s, which %s in %s, since the clocks change. Write its offset after it.",
          Errors.quote(name),
          Errors.quote(text),
          offsets.isEmpty() ? "does not exist" : "comes twice",
          type.zone());
    }
    return inferred ? null : moment.local().toInstant(offsets.get(0));
  }

  /** The error for a value that is not of this type. */
  InvalidInput mismatch(String text) {
    String start =
        "Column %s has the type %s, which cannot hold %s."
            .formatted(Errors.quote(name), type, Errors.quote(text));
    return switch (format.mode()) {
      case STRICT -> Errors.invalid("%s Write %s.", start, expected());
      case STATED ->
          Errors.invalid(
              "%s Write %s%s, or set the source option nullText if the text stands for NULL.",
              start, expected(), convention());
      case INFERRED ->
          Errors.invalid(
              "%s The type was inferred from the first rows. State one that holds every value, with `withType`.",
              start);
    };
  }

  private String convention() {
    boolean byMark = type.isNumber() && format.mark() != null;
    Enum<?> value = byMark ? format.mark() : format.order();
    return value == null
        ? ""
        : " (the column is read with %s=%s)"
            .formatted(byMark ? "decimalMark" : "dateOrder", value.name().toLowerCase(Locale.ROOT));
  }

  private String expected() {
    return switch (type.family()) {
      case NULL -> "no value";
      case BOOLEAN -> "true or false";
      case INTEGER, FLOAT, DECIMAL -> "a number in the type's range, with no unit";
      case DATE -> "a date such as 2024-01-31";
      case TIME -> "a time such as 13:45:00";
      case TIMESTAMP -> "a timestamp such as 2024-01-31T13:45:00";
      case DURATION -> "an ISO 8601 duration such as PT1H30M";
      case TEXT -> "text";
      case BYTES -> type.size() == 16 ? "a UUID, or the bytes in base64" : "the bytes in base64";
      case LIST -> "a JSON array";
      case STRUCT, MAP -> "a JSON object";
    };
  }
}
