package io.lancebeam.core.sql;

import static io.lancebeam.core.sql.Times.MICROS;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;

/** The functions of dates and times. */
final class TimeFunctions {

  /** The parts of a format that DuckDB knows under other names. */
  private static final Map<Character, String> ABBREVIATIONS =
      Map.of('F', "%Y-%m-%d", 'T', "%H:%M:%S", 'R', "%H:%M", 'D', "%m/%d/%y");

  private TimeFunctions() {}

  static void addTo(Functions all) {
    all.add(
        "date_part datepart",
        "st",
        a -> Times.extract(a.get(0).text("the part of a date"), a.get(1)));
    all.add(
        "date_trunc datetrunc",
        "st",
        a -> Times.truncate(a.get(0).text("the part of a date"), a.get(1)));
    all.add(
        "date_bin",
        "tt",
        a ->
            Times.bin(
                a.get(0), timestamp(a.get(1)), Term.exact(MICROS, BigDecimal.ZERO).adapting(true)));
    all.add("date_bin", "ttt", a -> Times.bin(a.get(0), timestamp(a.get(1)), a.get(2)));
    all.add("AT", "ts", a -> Times.inZone(timestamp(a.get(0)), zone(a.get(1))));
    all.add("to_local_time", "t", a -> Times.local(timestamp(a.get(0))).adapting(false));
    all.add(
        "to_unixtime",
        "t",
        a -> Times.ticks(Times.rescale(timestamp(a.get(0)), Type.timestamp(Unit.S, ""))));
    all.add("make_date", "iii", Types.DATE, "make_date({0}, {1}, {2})");
    all.add("to_date", "a", a -> Casts.cast(a.get(0), Types.DATE, false));
    all.add("to_date", "ss", a -> Times.rescale(parse(a), Types.DATE));
    all.add(
        "to_char date_format",
        "ts",
        a ->
            Term.of(
                Types.TEXT,
                "strftime({0}, {1})",
                Times.clock(timestamp(a.get(0))),
                format(a.get(1), false)));
    all.add("from_unixtime", "i", a -> Casts.cast(a.get(0), Type.timestamp(Unit.S, ""), false));
    all.add("to_timestamp", "n", TimeFunctions::ofSeconds);
    addToTimestamp(all, "to_timestamp to_timestamp_nanos", Unit.NS);
    addToTimestamp(all, "to_timestamp_seconds", Unit.S);
    addToTimestamp(all, "to_timestamp_millis", Unit.MS);
    addToTimestamp(all, "to_timestamp_micros", Unit.US);
  }

  private static void addToTimestamp(Functions all, String names, Unit unit) {
    Type type = Type.timestamp(unit, "");
    all.add(names, "a", a -> Casts.cast(a.get(0), type, false));
    all.add(names, "ss", a -> Times.rescale(parse(a), type).adapting(parse(a).adapts()));
  }

  private static Term timestamp(Term time) {
    return time.is(Family.TIMESTAMP) ? time : Casts.cast(time, MICROS, false);
  }

  private static String zone(Term name) {
    String zone = name.text("a time zone");
    Errors.require(!zone.isEmpty(), "a time zone must have a name");
    return Calendar.zone(zone).getId().equals("Z") ? "UTC" : zone;
  }

  private static Term ofSeconds(List<Term> arguments) {
    Term seconds = Casts.cast(arguments.get(0), Type.decimal(28, 9), false);
    return Term.of(Type.timestamp(Unit.NS, ""), "{0} * 1000000000", seconds).adapting(true);
  }

  private static Term parse(List<Term> arguments) {
    Term format = format(arguments.get(1), true);
    return Term.of(MICROS, "epoch_us(strptime({0}, {1}))", arguments.get(0), format)
        .adapting(format.text("a format").contains("%z"));
  }

  /** Allows the parts of a format that mean the same in Lance and in DuckDB. */
  private static Term format(Term given, boolean toParse) {
    String format = given.text("the format of a time");
    StringBuilder result = new StringBuilder();
    for (int i = 0; i < format.length(); i++) {
      if (format.charAt(i) != '%') {
        result.append(format.charAt(i));
        continue;
      }
      char part = ++i < format.length() ? format.charAt(i) : ' ';
      Errors.require(
          "YymdHIMSpbBaAjFTRD%".indexOf(part) >= 0 || (toParse && part == 'z'),
          "the format %s has a part that is not supported. Use %s",
          Errors.quote(format),
          "%Y %y %m %d %H %I %M %S %p %b %B %a %A %j %F %T %R %D, and %z to parse");
      result.append(ABBREVIATIONS.getOrDefault(part, "%" + part));
    }
    return Term.of(result.toString());
  }
}
