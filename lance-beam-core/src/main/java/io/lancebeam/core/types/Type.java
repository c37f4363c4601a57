package io.lancebeam.core.types;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;

/**
 * The exact type of a column.
 *
 * @param size a decimal's precision, or the length of fixed-size bytes or lists
 * @param zone a timestamp's zone, empty if it has none
 * @param children a list's element, a struct's fields, or a map's key and value
 */
public record Type(Kind kind, int size, int scale, Unit unit, String zone, List<Column> children)
    implements Serializable {
  /** What a value of unknown length is taken to need, for planning. */
  private static final int GUESSED_BYTES = 24;

  public Type {
    children = List.copyOf(children);
  }

  /** A type that has no parameters. */
  public static Type of(Kind kind) {
    return new Type(kind, 0, 0, Unit.S, "", List.of());
  }

  public static Type decimal(int precision, int scale) {
    return decimal(precision > 38 ? Kind.DECIMAL256 : Kind.DECIMAL, precision, scale);
  }

  static Type decimal(Kind kind, int precision, int scale) {
    Errors.require(
        precision >= 1
            && precision <= (kind == Kind.DECIMAL ? 38 : 76)
            && scale <= precision
            && scale >= -76,
        "A decimal has 1 to 76 digits, no fewer than its scale, but this one has precision %s and scale %s.",
        precision,
        scale);
    return new Type(kind, precision, scale, Unit.S, "", List.of());
  }

  /** A time, a duration, or a timestamp with no zone. */
  public static Type temporal(Kind kind, Unit unit) {
    return new Type(kind, 0, 0, unit, "", List.of());
  }

  /** A colon in a zone aborts the JVM in Lance, so "+05:30" becomes the equal "+0530". */
  public static Type timestamp(Unit unit, String zone) {
    return new Type(Kind.TIMESTAMP, 0, 0, unit, zone.replace(":", ""), List.of());
  }

  public static Type fixedBinary(int length) {
    return new Type(Kind.FIXED_BINARY, checkLength(length), 0, Unit.S, "", List.of());
  }

  /** A list or large list. */
  public static Type list(Kind kind, Column element) {
    return new Type(kind, 0, 0, Unit.S, "", List.of(element));
  }

  /** A list of nullable elements. */
  public static Type list(Type element) {
    return list(Kind.LIST, Column.of("item", element));
  }

  /** Lance keeps neither the name nor the nullability of a fixed-size list's element. */
  public static Type fixedList(Column element, int length) {
    Column item = element.withName("item").withNullable(true);
    return new Type(Kind.FIXED_LIST, checkLength(length), 0, Unit.S, "", List.of(item));
  }

  public static Type struct(List<Column> fields) {
    return new Type(Kind.STRUCT, 0, 0, Unit.S, "", fields);
  }

  public static Type map(Column key, Column value) {
    List<Column> entry = List.of(key.withName("key").withNullable(false), value.withName("value"));
    return new Type(Kind.MAP, 0, 0, Unit.S, "", entry);
  }

  private static int checkLength(int length) {
    Errors.require(
        length >= 1 && length <= 1 << 24,
        "A fixed length must be from 1 to %s, but is %s.",
        1 << 24,
        length);
    return length;
  }

  public Type withChildren(List<Column> children) {
    return new Type(kind, size, scale, unit, zone, children);
  }

  public Family family() {
    return kind.family;
  }

  /** A list's element. */
  public Column element() {
    return children.get(0);
  }

  /** The bytes of one value in Arrow, or 0 if values have no single width. */
  public int width() {
    return kind == Kind.FIXED_BINARY
        ? size
        : kind == Kind.TIME && unit.perSecond() <= 1000 ? 4 : kind.width;
  }

  public boolean isNumber() {
    return family() == Family.INTEGER || family() == Family.FLOAT || family() == Family.DECIMAL;
  }

  /** Whether it is a list of any length, or a map. */
  public boolean isRepeated() {
    return kind == Kind.LIST || kind == Kind.LARGE_LIST || kind == Kind.MAP;
  }

  /** Whether this type, or one nested in it, passes the test. */
  public boolean contains(Predicate<Type> test) {
    return test.test(this) || children.stream().anyMatch(child -> child.type().contains(test));
  }

  /** Whether {@link #estimatedBytes} is a bound rather than a guess. */
  public boolean hasFixedSize() {
    return !contains(t -> t.width() == 0 && t.kind != Kind.FIXED_LIST && t.kind != Kind.STRUCT);
  }

  /** About how many bytes a cell of this type takes. */
  public long estimatedBytes() {
    long inner = children.stream().mapToLong(child -> child.type().estimatedBytes()).sum();
    long bytes =
        switch (kind) {
          case FIXED_LIST ->
              4 + size * (element().type().family() == Family.FLOAT ? inner - 1 : inner);
          case STRUCT -> 1 + inner;
          case LIST, LARGE_LIST, MAP -> 3 + 4 * inner;
          default -> 1 + (width() == 0 ? GUESSED_BYTES : width());
        };
    // Each level multiplies, and no row is this large.
    return Math.min(bytes, Integer.MAX_VALUE);
  }

  /** The text form, which {@link TypeText#parse} reads. It leaves out metadata. */
  @Override
  public String toString() {
    return TypeText.print(this);
  }
}
