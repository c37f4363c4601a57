package io.lancebeam.core.sql;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Kind.Family;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The types of SQL, and how DuckDB holds each. It gets times, timestamps and durations as integers,
 * since its own types for them drop nanoseconds and zones, and the fields of a struct by their
 * places, since its names ignore letter case.
 */
final class Types {
  static final int MAX_DIGITS = 38;
  static final Type BOOLEAN = Type.of(Kind.BOOLEAN);
  static final Type INT32 = Type.of(Kind.INT32);
  static final Type INT64 = Type.of(Kind.INT64);
  static final Type FLOAT32 = Type.of(Kind.FLOAT32);
  static final Type FLOAT64 = Type.of(Kind.FLOAT64);
  static final Type TEXT = Type.of(Kind.STRING);
  static final Type BYTES = Type.of(Kind.BINARY);
  static final Type DATE = Type.of(Kind.DATE);

  private static final Map<String, Type> NAMED = new HashMap<>();

  static {
    name(BOOLEAN, "boolean", "bool");
    name(Type.of(Kind.INT8), "tinyint");
    name(Type.of(Kind.INT16), "smallint", "int2");
    name(INT32, "int", "integer", "int4");
    name(INT64, "bigint", "int8");
    name(Type.of(Kind.UINT8), "tinyint unsigned");
    name(Type.of(Kind.UINT16), "smallint unsigned");
    name(Type.of(Kind.UINT32), "int unsigned", "integer unsigned");
    name(Type.of(Kind.UINT64), "bigint unsigned");
    name(FLOAT32, "float", "real", "float4");
    name(FLOAT64, "double", "double precision", "float8");
    name(Type.decimal(MAX_DIGITS, 10), "decimal", "numeric");
    name(TEXT, "string", "text", "varchar", "char", "character varying");
    name(BYTES, "binary", "bytea");
    name(DATE, "date");
    name(Type.temporal(Kind.TIME, Unit.NS), "time");
    name(Type.timestamp(Unit.NS, ""), "timestamp", "datetime");
    name(Type.timestamp(Unit.NS, "UTC"), "timestamptz");
  }

  private Types() {}

  private static void name(Type type, String... names) {
    List.of(names).forEach(name -> NAMED.put(name, type));
  }

  static boolean isName(String word) {
    return NAMED.containsKey(word.toLowerCase(Locale.ROOT));
  }

  /** The type that a cast names. The length of a text type is ignored. */
  static Type named(String name, List<Integer> parameters) {
    Type type = NAMED.get(name.toLowerCase(Locale.ROOT));
    if (type == null) {
      throw Errors.invalid(
          "it names an unknown type, %s. Use boolean, tinyint, smallint, int, bigint, float, double, decimal(p, s), string, binary, date, time or timestamp",
          Errors.quote(name));
    } else if (parameters.isEmpty() || type.family() == Family.TEXT) {
      return type;
    }
    int size = parameters.get(0);
    int scale = parameters.size() == 2 ? parameters.get(1) : 0;
    if (type.family() == Family.DECIMAL && parameters.size() <= 2) {
      Errors.require(
          size >= 1 && size <= MAX_DIGITS && scale <= size,
          "a decimal has 1 to 38 digits, no fewer than its scale");
      return Type.decimal(size, scale);
    }
    Errors.require(
        Times.hasUnit(type) && parameters.size() == 1 && size <= 9 && size % 3 == 0,
        "the type %s cannot have the size %s",
        name,
        parameters);
    return Times.withUnit(type, Unit.ofDigits(size));
  }

  /** The digits that a decimal needs for a number. */
  static int digits(BigDecimal number) {
    return Math.max(number.precision(), number.scale());
  }

  /** The type as which values of a column are computed. It holds them exactly, or a row fails. */
  static Type computed(Type type) {
    return switch (type.family()) {
      case DECIMAL -> {
        int whole = type.size() - type.scale();
        int scale = Math.max(0, type.scale());
        if (whole + scale > MAX_DIGITS) {
          scale = Math.min(scale, Math.max(18, MAX_DIGITS - whole));
        }
        yield Type.decimal(Math.min(MAX_DIGITS, whole + scale), scale);
      }
      case DATE -> DATE;
      case TIME -> Type.temporal(Kind.TIME, type.unit() == Unit.NS ? Unit.NS : Unit.US);
      case TEXT -> TEXT;
      case BYTES -> BYTES;
      case LIST -> Type.list(computed(type.element().type()));
      case STRUCT, MAP -> withChildren(type, Types::computed);
      default -> type;
    };
  }

  /** The type in which DuckDB's vectors hold a computed type. It has no float16. */
  static Type vector(Type type) {
    return type.kind() == Kind.FLOAT16 ? FLOAT32 : withChildren(type, Types::vector);
  }

  /** The type under which DuckDB gets the buffers of a vector. */
  static Type physical(Type type) {
    if (type.kind() == Kind.STRUCT) {
      return Type.struct(
          IntStream.range(0, type.children().size())
              .mapToObj(i -> Column.of("f" + i, physical(type.children().get(i).type())))
              .toList());
    }
    return Times.hasUnit(type) ? INT64 : withChildren(type, Types::physical);
  }

  static int depth(Type type) {
    return type.children().stream().mapToInt(child -> 1 + depth(child.type())).max().orElse(0);
  }

  static Type withChildren(Type type, UnaryOperator<Type> change) {
    List<Column> children =
        type.children().stream()
            .map(child -> Column.of(child.name(), change.apply(child.type())))
            .toList();
    return type.kind() == Kind.MAP
        ? Type.map(children.get(0), children.get(1))
        : type.withChildren(children);
  }

  /** DuckDB's name for a computed type. */
  static String sql(Type type) {
    return switch (type.family()) {
      case NULL, BOOLEAN -> "BOOLEAN";
      case INTEGER ->
          (type.kind().isUnsigned() ? "U" : "")
              + List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT")
                  .get(Integer.numberOfTrailingZeros(type.width()));
      case FLOAT -> type.width() == 8 ? "DOUBLE" : "FLOAT";
      case DECIMAL -> "DECIMAL(" + type.size() + "," + type.scale() + ")";
      case DATE -> "DATE";
      case TIME, TIMESTAMP, DURATION -> "BIGINT";
      case TEXT -> "VARCHAR";
      case BYTES -> "BLOB";
      case LIST -> sql(type.element().type()) + "[]";
      case STRUCT ->
          IntStream.range(0, type.children().size())
              .mapToObj(i -> "f" + i + " " + sql(type.children().get(i).type()))
              .collect(Collectors.joining(", ", "STRUCT(", ")"));
      case MAP ->
          "MAP(" + sql(type.element().type()) + ", " + sql(type.children().get(1).type()) + ")";
    };
  }
}
