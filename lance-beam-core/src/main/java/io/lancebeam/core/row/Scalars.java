package io.lancebeam.core.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.apache.arrow.memory.util.Float16;
import org.apache.beam.sdk.schemas.logicaltypes.EnumerationType;
import org.joda.time.ReadableInstant;

/**
 * Converts single Java values to what a cell stores. A value that does not fit raises {@link
 * ArithmeticException}, and one of the wrong class {@link ClassCastException}.
 */
public final class Scalars {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private Scalars() {}

  static void check(boolean fits) {
    if (!fits) {
      throw new ArithmeticException();
    }
  }

  private static boolean isPrimitiveInteger(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  static long integer(Type type, Object value) {
    if (value instanceof EnumerationType.Value constant) {
      return integer(type, constant.getValue());
    }
    long number;
    if (isPrimitiveInteger(value)) {
      number = ((Number) value).longValue();
    } else {
      boolean floating = value instanceof Double || value instanceof Float;
      BigDecimal decimal =
          floating ? new BigDecimal(((Number) value).doubleValue()) : decimal((Number) value);
      BigInteger whole = rescale(decimal, 20, 0);
      if (type.kind() == Kind.UINT64) {
        check(whole.signum() >= 0 && whole.bitLength() <= 64);
        return whole.longValue();
      }
      number = whole.longValueExact();
    }
    check(fits(type, number));
    return number;
  }

  /** Whether a signed number is a value of this integer type. */
  public static boolean fits(Type type, long number) {
    int unused = 64 - 8 * type.width();
    return type.kind().isUnsigned()
        ? number >= 0 && (number << unused) >>> unused == number
        : (number << unused) >> unused == number;
  }

  static long floatBits(Type type, Number value) {
    if (type.kind() == Kind.FLOAT32 && value instanceof Float exact) {
      return Float.floatToRawIntBits(exact);
    }
    double wide = value.doubleValue();
    short half = type.kind() == Kind.FLOAT16 ? Float16.toFloat16((float) wide) : 0;
    double stored =
        type.kind() == Kind.FLOAT64
            ? wide
            : type.kind() == Kind.FLOAT32 ? (float) wide : Float16.toFloat(half);
    if (value instanceof Double || value instanceof Float) {
      check(Double.isInfinite(stored) == Double.isInfinite(wide));
    } else {
      // A decimal such as 0.1 is kept if the float prints as the same digits.
      BigDecimal given = decimal(value);
      BigDecimal printed = type.kind() == Kind.FLOAT64 ? decimal(stored) : decimal((float) stored);
      check(
          given.compareTo(new BigDecimal(stored)) == 0
              || (given.scale() > 0 && given.compareTo(printed) == 0));
    }
    return switch (type.kind()) {
      case FLOAT64 -> Double.doubleToRawLongBits(stored);
      case FLOAT32 -> Float.floatToRawIntBits((float) stored);
      default -> half;
    };
  }

  static void writeDecimal(Type type, Number value, ByteWriter out) {
    BigInteger unscaled = rescale(decimal(value), type.size(), type.scale());
    byte[] bigEndian = unscaled.toByteArray();
    for (int i = 1; i <= type.width(); i++) {
      out.writeByte(
          i <= bigEndian.length ? bigEndian[bigEndian.length - i] : unscaled.signum() >> 1);
    }
  }

  private static BigDecimal decimal(Number value) {
    return value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
  }

  /** Looks at the digits before it scales, since scaling 1e999999999 would not end. */
  private static BigInteger rescale(BigDecimal value, int precision, int scale) {
    if (value.signum() == 0) {
      return BigInteger.ZERO;
    }
    check((long) value.precision() - value.scale() <= precision - scale);
    check((long) value.scale() - scale < value.precision());
    return value.setScale(scale, RoundingMode.UNNECESSARY).unscaledValue();
  }

  static long ticks(Type type, Object value) {
    if (type.family() == Family.DATE) {
      long day = ((LocalDate) value).toEpochDay();
      return type.kind() == Kind.DATE ? Math.toIntExact(day) : Math.multiplyExact(day, 86_400_000L);
    }
    Duration time =
        switch (type.family()) {
          case TIME -> Duration.ofNanos(((LocalTime) value).toNanoOfDay());
          case DURATION -> (Duration) value;
          default -> sinceEpoch(type, value);
        };
    long nanos = time.toNanosPart();
    check(nanos % type.unit().nanos() == 0);
    return type.unit().ticks(time.toSeconds(), nanos);
  }

  private static Duration sinceEpoch(Type type, Object value) {
    Instant instant =
        type.zone().isEmpty()
            ? ((LocalDateTime) value).toInstant(ZoneOffset.UTC)
            : value instanceof ReadableInstant joda
                ? Instant.ofEpochMilli(joda.getMillis())
                : (Instant) value;
    return Duration.ofSeconds(instant.getEpochSecond(), instant.getNano());
  }

  static byte[] text(Type type, Object value) {
    String text = value instanceof UUID ? value.toString() : ((CharSequence) value).toString();
    byte[] bytes = text.getBytes(UTF_8);
    // Half of a surrogate pair would be stored as '?'.
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        check(new String(bytes, UTF_8).equals(text));
        break;
      }
    }
    if (type.kind() == Kind.JSON) {
      try {
        check(!JSON.readTree(bytes).isMissingNode());
      } catch (IOException e) {
        check(false);
      }
    }
    return bytes;
  }

  static byte[] bytes(Type type, Object value) {
    byte[] bytes;
    if (value instanceof ByteBuffer buffer) {
      bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
    } else {
      bytes = (byte[]) value;
    }
    check(type.kind() != Kind.FIXED_BINARY || bytes.length == type.size());
    return bytes;
  }
}
