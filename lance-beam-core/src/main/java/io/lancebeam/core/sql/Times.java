package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Dates, times, timestamps and durations. All but dates are integers to DuckDB, so no unit loses
 * digits, and a timestamp's zone is known from its type.
 */
final class Times {
  static final long NANOS_PER_DAY = 86_400_000_000_000L;
  static final Type MICROS = Type.timestamp(Unit.US, "");

  private static final List<String> FIELDS =
      List.of("year", "quarter", "month", "week", "day", "hour", "minute");
  private static final List<String> FRACTIONS =
      List.of("second", "millisecond", "microsecond", "nanosecond");

  private Times() {}

  static boolean hasUnit(Type type) {
    return type.family() == Family.TIME
        || type.family() == Family.TIMESTAMP
        || type.family() == Family.DURATION;
  }

  static boolean isTemporal(Type type) {
    return hasUnit(type) || type.family() == Family.DATE;
  }

  static Type withUnit(Type type, Unit unit) {
    return new Type(type.kind(), 0, 0, unit, type.zone(), List.of());
  }

  /** The nanoseconds in a tick. */
  static long nanos(Type type) {
    return type.family() == Family.DATE ? NANOS_PER_DAY : type.unit().nanos();
  }

  /** Whether the clock of a timestamp's zone differs from UTC. */
  static boolean isShifted(Type type) {
    return !Calendar.zone(type.zone()).normalized().equals(ZoneOffset.UTC);
  }

  static Optional<Type> common(Type a, Type b) {
    if (a.family() == Family.DATE || b.family() == Family.DATE) {
      return Stream.of(a, b).filter(type -> type.family() == Family.TIMESTAMP).findFirst();
    }
    return a.family() == b.family() && hasUnit(a)
        ? Optional.of(withUnit(a.zone().isEmpty() ? b : a, finer(a.unit(), b.unit())))
        : Optional.empty();
  }

  private static Unit finer(Unit a, Unit b) {
    return a.nanos() < b.nanos() ? a : b;
  }

  /** The value of a text beside a value of this type, with every digit that the text has. */
  static Term literal(String text, Type beside) {
    if (beside.family() == Family.DURATION) {
      Term interval = Interval.parse(text).term();
      Errors.require(!Interval.hasMonths(interval), "a month is no duration. Write it in days");
      return interval;
    }
    Type type = beside;
    try {
      if (beside.family() == Family.TIME) {
        type = withUnit(beside, unitOf(LocalTime.parse(text.strip())));
      } else {
        ZonedDateTime time = Calendar.read(text, ZoneOffset.UTC);
        boolean instant = Calendar.hasOffset(text);
        if (beside.family() == Family.TIMESTAMP
            || instant
            || !time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
          type =
              Type.timestamp(
                  unitOf(time.toLocalTime()),
                  instant && beside.zone().isEmpty() ? "UTC" : beside.zone());
        }
      }
    } catch (DateTimeException malformed) {
      // Parsing it again gives the message.
    }
    return parse(Term.of(text), type, false);
  }

  private static Unit unitOf(LocalTime time) {
    return time.toNanoOfDay() % 1000 == 0 ? Unit.US : Unit.NS;
  }

  private static Term parse(Term text, Type type, boolean lenient) {
    Term ticks =
        JavaFunctions.call(
            Type.temporal(Kind.DURATION, type.unit()),
            "parse_time",
            text,
            Term.of(type.unit().name()),
            Term.of(type.zone()),
            Term.of(type.family().name().toLowerCase(Locale.ROOT)),
            Term.of(lenient ? "lenient" : "strict"));
    boolean instant =
        ticks.value() != null
            && type.family() == Family.TIMESTAMP
            && Calendar.hasOffset(text.text("a time"));
    return ofTicks(ticks, type)
        .adapting(instant)
        .from(type.zone().isEmpty() ? new Term.Parsed(text, lenient) : null);
  }

  static Term print(Term time) {
    return calendar(
        Types.TEXT, "print_time", time, Term.of(time.is(Family.TIME) ? "time" : "timestamp"));
  }

  private static Term calendar(Type result, String function, Term time, Term... more) {
    Stream<Term> first =
        Stream.of(time, Term.of(time.type().unit().name()), Term.of(time.type().zone()));
    return JavaFunctions.call(
        result, function, Stream.concat(first, Stream.of(more)).toArray(Term[]::new));
  }

  /** The days of a date, or the ticks of another type, as an int64. */
  static Term ticks(Term time) {
    if (time.value() instanceof BigDecimal ticks) {
      return Term.exact(Types.INT64, ticks);
    }
    return Term.of(Types.INT64, time.is(Family.DATE) ? "{0} - DATE '1970-01-01'" : "{0}", time);
  }

  private static Term ofTicks(Term ticks, Type type) {
    String template =
        type.family() == Family.DATE ? "DATE '1970-01-01' + CAST({0} AS INTEGER)" : "{0}";
    return Constants.number(ticks)
        .flatMap(known -> Constants.exactly(known, type))
        .orElseGet(() -> Term.of(type, template, ticks));
  }

  /** The same time in the ticks of another type, rounded down. */
  static Term rescale(Term time, Type to) {
    long from = nanos(time.type());
    Term ticks = ticks(time);
    if (ticks.value() instanceof BigDecimal known) {
      BigDecimal scaled =
          known
              .multiply(BigDecimal.valueOf(from))
              .divide(BigDecimal.valueOf(nanos(to)), 0, RoundingMode.FLOOR);
      return Constants.exactly(scaled, to)
          .orElseThrow(() -> Errors.invalid("a time overflows the type %s", to));
    }
    return ofTicks(
        from == nanos(to)
            ? ticks
            : from > nanos(to)
                ? Term.of(Types.INT64, "{0} * {1}", ticks, Term.of(from / nanos(to)))
                : floorDivide(ticks, nanos(to) / from),
        to);
  }

  private static Term floorDivide(Term ticks, long divisor) {
    return Term.of(
        Types.INT64, "{0} // {1} - CAST({0} % {1} < 0 AS BIGINT)", ticks, Term.of(divisor));
  }

  private static Term floorModulo(Term ticks, long divisor) {
    return Term.of(Types.INT64, "({0} % {1} + {1}) % {1}", ticks, Term.of(divisor));
  }

  /** What a clock in the timestamp's zone shows. */
  static Term local(Term time) {
    Type local = Type.timestamp(time.type().unit(), "");
    return isShifted(time.type()) ? calendar(local, "to_local", time) : time.as(local);
  }

  /** The instant at which a clock in the zone shows this time, unless it is an instant already. */
  static Term inZone(Term time, String zone) {
    Type zoned = Type.timestamp(time.type().unit(), zone);
    if (!time.type().zone().isEmpty() || time.adapts() || !isShifted(zoned)) {
      return time.as(zoned);
    }
    return time.origin() instanceof Term.Parsed parsed
        ? parse(parsed.text(), zoned, parsed.lenient())
        : calendar(zoned, "to_instant", time.as(zoned));
  }

  static Term cast(Term term, Type to, boolean lenient) {
    Family from = term.type().family();
    Family family = to.family();
    if (from == Family.TEXT) {
      boolean literal = family == Family.TIMESTAMP && to.unit() == Unit.NS && !lenient;
      return literal && term.value() instanceof String text
          ? literal(text, to)
          : parse(term, to, lenient);
    } else if (from == Family.INTEGER) {
      return ofTicks(Casts.cast(term, Types.INT64, lenient), to)
          .adapting(family == Family.TIMESTAMP);
    } else if (family == Family.INTEGER || family == Family.FLOAT) {
      return Casts.cast(ticks(term), to, lenient);
    } else if (from == Family.TIMESTAMP && family == Family.TIMESTAMP) {
      return rescale(inZone(term, to.zone()), to)
          .adapting(term.adapts() || !term.type().zone().isEmpty());
    } else if (from == Family.TIMESTAMP && family == Family.DATE) {
      return rescale(local(term), to);
    } else if (from == Family.TIMESTAMP && family == Family.TIME) {
      Term sinceMidnight = floorModulo(ticks(local(term)), NANOS_PER_DAY / nanos(term.type()));
      return rescale(sinceMidnight.as(term.type()), to);
    } else if (from == family || (from == Family.DATE && family == Family.TIMESTAMP)) {
      return rescale(term, to);
    }
    throw Casts.impossible(term.type(), to);
  }

  /** The operators that take a date, a time or a duration. */
  static Term apply(String operator, Term a, Term b) {
    boolean sum = operator.equals("+");
    boolean linear = sum || operator.equals("-");
    if ((sum || operator.equals("*")) && rank(a) < rank(b)) {
      return apply(operator, b, a);
    } else if (a.is(Family.NULL) || b.is(Family.NULL)) {
      return Term.NULL;
    } else if (linear && (a.is(Family.TIMESTAMP) || a.is(Family.DATE)) && b.is(Family.DURATION)) {
      return plus(a, sum ? b : Arithmetic.unary("-", b));
    }
    Binder.withoutMonths(a);
    Binder.withoutMonths(b);
    String template = "{0} " + operator + " {1}";
    if (linear && a.is(Family.DATE) && b.is(Family.INTEGER)) {
      return ofTicks(
          Term.of(Types.INT64, template, ticks(a), Casts.convert(b, Types.INT64)), Types.DATE);
    } else if (a.is(Family.DURATION) && b.is(Family.INTEGER) && "*/".contains(operator)) {
      Type type =
          withUnit(
              a.type(), operator.equals("/") ? finer(a.type().unit(), Unit.US) : a.type().unit());
      return Term.of(
          type, template.replace("/", "//"), rescale(a, type), Casts.convert(b, Types.INT64));
    } else if (linear
        && (!sum || a.is(Family.DURATION))
        && (isTemporal(a.type()) && isTemporal(b.type()))) {
      List<Term> both = Casts.unify(List.of(a, b), a.type() + " " + operator + " " + b.type());
      Type type = both.get(0).type();
      return Term.of(
          type.family() == Family.DATE ? Types.INT64 : Type.temporal(Kind.DURATION, type.unit()),
          template,
          ticks(both.get(0)),
          ticks(both.get(1)));
    }
    throw Casts.mismatch(a, b, a.type() + " " + operator + " " + b.type());
  }

  private static int rank(Term term) {
    return term.is(Family.DURATION) ? 1 : isTemporal(term.type()) ? 2 : 0;
  }

  private static Term plus(Term start, Term duration) {
    Term time = start.is(Family.DATE) ? rescale(start, MICROS) : start;
    Term rest = duration;
    boolean wholeDays = false;
    if (duration.origin() instanceof Interval interval) {
      wholeDays = interval.nanos().remainder(BigDecimal.valueOf(NANOS_PER_DAY)).signum() == 0;
      if (interval.months() != 0 || (interval.days() != 0 && isShifted(time.type()))) {
        Term months = Term.of(interval.months());
        time = calendar(time.type(), "plus_period", time, months, Term.of(interval.days()));
        rest = new Interval(0, 0, interval.nanos()).term();
      }
      // A literal changes the unit only if it has to.
      if (interval.nanos().remainder(BigDecimal.valueOf(nanos(time.type()))).signum() == 0) {
        rest = rescale(rest, withUnit(rest.type(), time.type().unit()));
      }
    }
    Type type = withUnit(time.type(), finer(time.type().unit(), rest.type().unit()));
    Term sum =
        Term.of(type, "{0} + {1}", rescale(time, type), rescale(rest, type))
            .adapting(start.adapts());
    return start.is(Family.DATE) && wholeDays ? rescale(sum, Types.DATE) : sum;
  }

  /** A date or a timestamp as DuckDB's own timestamp, on the clock of its zone. */
  static Term clock(Term time) {
    Term micros = rescale(time.is(Family.DATE) ? time : local(time), MICROS);
    return new Term("make_timestamp(" + micros.sql() + ")", micros.type());
  }

  static Term extract(String name, Term time) {
    String field = singular(name);
    long perSecond = time.is(Family.DATE) ? 1 : time.type().unit().perSecond();
    if (field.equals("epoch")) {
      Term ticks = time.is(Family.DATE) ? rescale(time, Type.timestamp(Unit.S, "")) : time;
      return Term.of(
          Types.FLOAT64, "{0} // {1} + CAST({0} % {1} AS DOUBLE) / {1}", ticks, Term.of(perSecond));
    }
    Errors.require(
        !time.is(Family.DURATION), "only the epoch, its seconds, can be extracted from a duration");
    Term stamp = time.is(Family.TIME) ? time.as(Type.timestamp(time.type().unit(), "")) : time;
    if (FRACTIONS.contains(field)) {
      Term ticks =
          time.is(Family.DATE) ? Term.of(Types.INT64, "0 * {0}", ticks(time)) : ticks(local(stamp));
      Term inMinute = floorModulo(ticks, 60 * perSecond).as(Type.timestamp(time.type().unit(), ""));
      return rescale(inMinute, Type.timestamp(Unit.ofDigits(3 * FRACTIONS.indexOf(field)), ""))
          .as(Types.INT64);
    }
    Errors.require(
        time.is(Family.TIME)
            ? field.equals("hour") || field.equals("minute")
            : FIELDS.contains(field) || List.of("dow", "isodow", "doy", "isoyear").contains(field),
        "%s is no part of a value of type %s",
        Errors.quote(name),
        time.type());
    return Term.of(Types.INT32, "date_part('" + field + "', {0})", clock(stamp));
  }

  static Term truncate(String name, Term value) {
    String field = singular(name);
    Term time = value.is(Family.DATE) ? rescale(value, MICROS) : value;
    Errors.require(
        time.is(Family.TIMESTAMP) && (FIELDS.contains(field) || FRACTIONS.contains(field)),
        "a value of type %s cannot be truncated to %s",
        value.type(),
        Errors.quote(name));
    Term result;
    if (FRACTIONS.contains(field)) {
      long ticks =
          Math.max(1, Unit.ofDigits(3 * FRACTIONS.indexOf(field)).nanos() / nanos(time.type()));
      result = Term.of(time.type(), "{0} - {1}", time, floorModulo(time, ticks));
    } else if (isShifted(time.type())) {
      result = calendar(time.type(), "truncate_time", time, Term.of(field));
    } else {
      Term micros = Term.of(MICROS, "epoch_us(date_trunc('" + field + "', {0}))", clock(time));
      result = rescale(micros, time.type());
    }
    return result.adapting(value.adapts());
  }

  /** The start of the bin that a timestamp falls into. */
  static Term bin(Term width, Term time, Term origin) {
    Errors.require(
        width.value() instanceof BigDecimal ticks
            && ticks.signum() > 0
            && width.is(Family.DURATION),
        "date_bin needs a positive interval, written out");
    Term offset = apply("-", time, origin);
    List<Term> both = Casts.unify(List.of(offset, width), "date_bin");
    long ticks = Constants.number(both.get(1)).orElseThrow().longValueExact();
    return apply("-", time, floorModulo(both.get(0), ticks).as(both.get(0).type()));
  }

  private static String singular(String name) {
    String field = name.toLowerCase(Locale.ROOT);
    return field.endsWith("s") ? field.substring(0, field.length() - 1) : field;
  }
}
