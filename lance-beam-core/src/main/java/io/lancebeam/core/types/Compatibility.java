package io.lancebeam.core.types;

import io.lancebeam.core.Errors;
import io.lancebeam.core.types.Kind.Family;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;

/** Decides from types alone whether values may go into a column, or be compared as keys. */
public final class Compatibility {
  private static final Set<Family> KEYS =
      EnumSet.complementOf(
          EnumSet.of(Family.NULL, Family.FLOAT, Family.LIST, Family.STRUCT, Family.MAP));

  private Compatibility() {}

  /** Refuses a type of which no value could go into the column. Each value is checked later. */
  public static void checkConvertible(Type from, Column to, String owner) {
    if (isBlobDescriptor(from)) {
      throw Errors.invalid(
          "Column %s of %s needs bytes, but was given blob descriptors. To copy blobs, read them with `withBlobBytes`, or use DataSource.lance(...) as the source.",
          Errors.quote(to.name()), owner);
    }
    Errors.require(
        convertible(from, to.type()),
        "Column %s of %s has the type %s, which cannot take values of type %s. Convert the values first.",
        Errors.quote(to.name()),
        owner,
        to.type(),
        from);
  }

  private static boolean isBlobDescriptor(Type type) {
    return Column.names(type.children()).equals(Column.names(BeamTypes.BLOB_DESCRIPTOR.children()));
  }

  /** Whether some values of the first type may go into the second. */
  public static boolean convertible(Type from, Type to) {
    if (from.kind() == Kind.NULL || (from.isNumber() && to.isNumber())) {
      return true;
    }
    if (from.family() != to.family() || from.zone().isEmpty() != to.zone().isEmpty()) {
      return false;
    }
    if (from.kind() == Kind.STRUCT) {
      return from.children().stream()
              .allMatch(
                  field ->
                      Column.find(to.children(), field.name())
                          .filter(target -> convertible(field.type(), target.type()))
                          .isPresent())
          && to.children().stream()
              .allMatch(
                  field ->
                      field.nullable() || Column.find(from.children(), field.name()).isPresent());
    }
    return IntStream.range(0, from.children().size())
        .allMatch(i -> convertible(from.children().get(i).type(), to.children().get(i).type()));
  }

  /** Refuses a pair of key columns whose values could never be equal. */
  public static void checkKeys(Column table, String tableName, Column source, String sourceName) {
    checkKey(table, tableName);
    // pandas saves integers as floats if any is missing. Each such value is checked later.
    boolean wholeFloats =
        source.type().family() == Family.FLOAT && table.type().family() == Family.INTEGER;
    if (source.type().kind() != Kind.NULL && !wholeFloats) {
      checkKey(source, sourceName);
    }
    Errors.require(
        convertible(source.type(), table.type()),
        "Keys cannot match: %s is %s in %s, but %s is %s in %s. Cast one of them to the other's type.",
        Errors.quote(table.name()),
        table.type(),
        tableName,
        Errors.quote(source.name()),
        source.type(),
        sourceName);
  }

  private static void checkKey(Column key, String owner) {
    Kind kind = key.type().kind();
    Errors.require(
        KEYS.contains(kind.family) && kind != Kind.BLOB && kind != Kind.JSON,
        "Column %s of %s has the type %s, which cannot be a key. Use text, integers, decimals, dates, timestamps or bytes.",
        Errors.quote(key.name()),
        owner,
        key.type());
  }

  /** Whether every value of the first type is a value of the second, which holds more. */
  public static boolean widens(Type from, Type to) {
    if (from.family() == Family.INTEGER && to.family() == Family.INTEGER) {
      return to.width() > from.width() && (from.kind().isUnsigned() || !to.kind().isUnsigned());
    }
    if (from.isNumber() && to.family() == Family.FLOAT) {
      return to.width() > from.width();
    }
    if (from.family() == Family.DECIMAL && to.family() == Family.DECIMAL) {
      return !from.equals(to)
          && to.scale() >= from.scale()
          && to.size() - to.scale() >= from.size() - from.scale();
    }
    if (from.family() == Family.LIST && from.kind() == to.kind() && from.size() == to.size()) {
      return widens(from.element().type(), to.element().type())
          && (to.element().nullable() || !from.element().nullable());
    }
    return (from.kind() == Kind.STRING && to.kind() == Kind.LARGE_STRING)
        || (from.kind() == Kind.BINARY && to.kind() == Kind.LARGE_BINARY);
  }
}
