package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The {@link JavaFunctions} of dates and times. The first three arguments of each are a value, the
 * name of a {@link Unit} and a zone.
 */
final class Calendar {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern("uuuu-M-d[['T'][' ']")
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .appendPattern("[' '][XXX][XX][X][VV]]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Calendar() {}

  /** The ticks of a text, as a date, time or timestamp. The last argument tells whether to fail. */
  static @Nullable Long parse(String[] arguments) {
    String kind = arguments[3];
    Unit unit = Unit.valueOf(arguments[1]);
    try {
      if (kind.equals("time")) {
        return LocalTime.parse(arguments[0].strip()).toNanoOfDay() / unit.nanos();
      }
      ZonedDateTime time = read(arguments[0], zone(arguments[2]));
      return kind.equals("date") ? time.toLocalDate().toEpochDay() : ticks(time.toInstant(), unit);
    } catch (DateTimeException | ArithmeticException e) {
      if (arguments[4].equals("lenient")) {
        return null;
      }
      throw JavaFunctions.unreadable(
          arguments[0], kind.equals("timestamp") ? Type.timestamp(unit, "").toString() : kind);
    }
  }

  /** Reads a date with or without a time. A time with no offset is in this zone. */
  static ZonedDateTime read(String text, ZoneId zone) {
    TemporalAccessor fields = TIMESTAMP.parse(text.strip());
    LocalTime time = fields.query(TemporalQueries.localTime());
    ZoneId stated = fields.query(TemporalQueries.zone());
    return LocalDate.from(fields)
        .atTime(time == null ? LocalTime.MIDNIGHT : time)
        .atZone(stated == null ? zone : stated)
        .withLaterOffsetAtOverlap();
  }

  static boolean hasOffset(String text) {
    return TIMESTAMP.parse(text.strip()).query(TemporalQueries.zone()) != null;
  }

  /** As in RFC 3339, with 0, 3, 6 or 9 digits after the second. */
  static String print(String[] arguments) {
    ZonedDateTime time = time(arguments);
    LocalTime clock = time.toLocalTime();
    String text = clock + (clock.getSecond() == 0 && clock.getNano() == 0 ? ":00" : "");
    return arguments[3].equals("time")
        ? text
        : time.toLocalDate() + "T" + text + (arguments[2].isEmpty() ? "" : time.getOffset());
  }

  static long toLocal(String[] arguments) {
    return ticks(time(arguments).withZoneSameLocal(ZoneOffset.UTC), arguments);
  }

  static long toInstant(String[] arguments) {
    LocalDateTime local = LocalDateTime.ofInstant(time(arguments).toInstant(), ZoneOffset.UTC);
    return ticks(local.atZone(zone(arguments[2])).withLaterOffsetAtOverlap(), arguments);
  }

  /** Adds months and then days. */
  static long plus(String[] arguments) {
    return ticks(
        time(arguments)
            .plusMonths(Long.parseLong(arguments[3]))
            .plusDays(Long.parseLong(arguments[4])),
        arguments);
  }

  static long truncate(String[] arguments) {
    ZonedDateTime time = time(arguments);
    LocalDate day = time.toLocalDate();
    return ticks(
        switch (arguments[3]) {
          case "year" -> day.withDayOfYear(1).atStartOfDay(time.getZone());
          case "quarter" -> day.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay(time.getZone());
          case "month" -> day.with(ChronoField.DAY_OF_MONTH, 1).atStartOfDay(time.getZone());
          case "week" -> day.with(DayOfWeek.MONDAY).atStartOfDay(time.getZone());
          case "day" -> day.atStartOfDay(time.getZone());
          case "hour" -> time.truncatedTo(ChronoUnit.HOURS);
          default -> time.truncatedTo(ChronoUnit.MINUTES);
        },
        arguments);
  }

  static ZoneId zone(String name) {
    try {
      return name.isEmpty() ? ZoneOffset.UTC : ZoneId.of(name);
    } catch (DateTimeException e) {
      throw Errors.invalid("there is no time zone %s", Errors.quote(name));
    }
  }

  private static ZonedDateTime time(String[] arguments) {
    long ticks = Long.parseLong(arguments[0]);
    Unit unit = Unit.valueOf(arguments[1]);
    return Instant.ofEpochSecond(
            Math.floorDiv(ticks, unit.perSecond()),
            Math.floorMod(ticks, unit.perSecond()) * unit.nanos())
        .atZone(zone(arguments[2]));
  }

  private static long ticks(ZonedDateTime time, String[] arguments) {
    return ticks(time.toInstant(), Unit.valueOf(arguments[1]));
  }

  static long ticks(Instant instant, Unit unit) {
    return unit.ticks(instant.getEpochSecond(), instant.getNano());
  }
}
