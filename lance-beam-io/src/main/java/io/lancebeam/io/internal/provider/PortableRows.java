package io.lancebeam.io.internal.provider;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.Scalars;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.logicaltypes.MicrosInstant;
import org.apache.beam.sdk.schemas.logicaltypes.UnknownLogicalType;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.jspecify.annotations.Nullable;

/**
 * Converts rows between Java's types and those that another SDK can decode. A portable field keeps
 * its exact type, and its name if Python cannot have that, in options.
 */
final class PortableRows {
  private static final String EXACT_NAME = "lance:name";
  private static final String EXACT_TYPE = "lance:portable_type";

  /** A decimal as its text. The coder of Python's SDK would round it to 28 digits. */
  private static final String DECIMAL_URN = "beam:logical_type:io.lancebeam:decimal:v1";

  private static final Set<String> KEYWORDS =
      Set.of(
          "False None True and as assert async await break class continue def del elif else except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield"
              .split(" "));

  private interface Convert extends Serializable {
    Object apply(Object value);

    default @Nullable Object orNull(@Nullable Object value) {
      return value == null ? null : apply(value);
    }
  }

  /** A field's type on the other side, and how a value gets there. */
  private record Mapping(FieldType type, Convert convert) {}

  private PortableRows() {}

  /** The rows in portable types, with these options on their schema. */
  static PCollection<Row> toPortable(PCollection<Row> rows, Schema.Options notes) {
    return convert(
        rows, "ToPortableTypes", portableRow(BeamTypes.toColumns(rows.getSchema()), notes));
  }

  /**
   * The rows in Java's types; they are the same collection if they have no other.
   *
   * @param addressed whether the fields rowaddr and fragid are addresses
   */
  static PCollection<Row> toJava(PCollection<Row> rows, boolean addressed) {
    Mapping mapping = javaRow(rows.getSchema(), addressed);
    return mapping.type().equals(FieldType.row(rows.getSchema()))
        ? rows
        : convert(rows, "ToJavaTypes", mapping);
  }

  private static PCollection<Row> convert(PCollection<Row> rows, String name, Mapping mapping) {
    Convert convert = mapping.convert();
    return rows.apply(
            name, MapElements.into(TypeDescriptors.rows()).via(row -> (Row) convert.apply(row)))
        .setRowSchema(requireNonNull(mapping.type().getRowSchema()));
  }

  private static Mapping portableRow(List<Column> columns, Schema.Options ofSchema) {
    Set<String> taken = new HashSet<>(Column.names(columns));
    Schema.Builder schema = Schema.builder().setOptions(ofSchema);
    List<Convert> converts = new ArrayList<>();
    for (Column column : columns) {
      Mapping mapping = portable(column);
      String name = identifier(column.name(), taken);
      Schema.Options.Builder options =
          Schema.Options.builder()
              .addOptions(BeamTypes.toField(column).getOptions())
              .setOption(EXACT_TYPE, FieldType.STRING, column.type().toString());
      schema.addField(
          Schema.Field.of(name, mapping.type())
              .withOptions(
                  name.equals(column.name())
                      ? options
                      : options.setOption(EXACT_NAME, FieldType.STRING, column.name())));
      converts.add(mapping.convert());
    }
    return row(schema.build(), converts);
  }

  /** Python's rows are named tuples, whose fields start with a letter and are no keywords. */
  private static String identifier(String name, Set<String> taken) {
    String plain =
        name.replaceAll("[^\\p{L}\\d_]", "_")
            .replaceFirst("^_+", "")
            .replaceFirst("^(?!\\p{L})", "f");
    if (plain.equals(name) && !KEYWORDS.contains(name)) {
      return name;
    }
    while (KEYWORDS.contains(plain) || !taken.add(plain)) {
      plain += "_";
    }
    return plain;
  }

  private static Mapping portable(Column column) {
    Type type = column.type();
    Mapping mapping =
        PortableTime.of(type)
            .map(time -> new Mapping(time.portableType(), time::toNumber))
            .orElseGet(
                () ->
                    switch (type.kind()) {
                      // Python's SDK has no coder for a byte, and in 2.60 misreads a negative
                      // INT32.
                      case INT8, INT16, INT32, UINT8, UINT16 ->
                          new Mapping(FieldType.INT64, value -> ((Number) value).longValue());
                      case UINT64, DECIMAL, DECIMAL256 ->
                          new Mapping(
                              FieldType.logicalType(
                                  new UnknownLogicalType<String>(
                                      DECIMAL_URN,
                                      new byte[0],
                                      FieldType.STRING,
                                      "",
                                      FieldType.STRING)),
                              value -> ((BigDecimal) value).toPlainString());
                      case TIMESTAMP ->
                          new Mapping(FieldType.logicalType(new MicrosInstant()), value -> value);
                      case LIST, LARGE_LIST, FIXED_LIST -> list(portable(type.element()));
                      case MAP -> map(portable(type.element()), portable(type.children().get(1)));
                      case STRUCT -> portableRow(type.children(), Schema.Options.none());
                      default -> new Mapping(BeamTypes.toField(column).getType(), value -> value);
                    });
    return new Mapping(
        mapping.type().withNullable(column.nullable() || type.kind() == Kind.NULL),
        mapping.convert());
  }

  private static Mapping javaRow(Schema given, boolean addressed) {
    Schema.Builder schema = Schema.builder().setOptions(given.getOptions());
    List<Convert> converts = new ArrayList<>();
    for (Schema.Field field : given.getFields()) {
      Schema.Options options = field.getOptions();
      String name =
          options.hasOption(EXACT_NAME)
              ? options.getValue(EXACT_NAME)
              : addressed
                      && Addresses.isAddressField("_" + field.getName())
                      && !given.hasField("_" + field.getName())
                  ? "_" + field.getName()
                  : field.getName();
      Optional<Type> exact =
          Optional.of(EXACT_TYPE)
              .filter(options::hasOption)
              .map(key -> TypeText.parse(options.getValue(key)));
      Mapping mapping = java(field.getType(), exact.orElse(null));
      Schema.Options.Builder kept = Schema.Options.builder().addOptions(options);
      // The exact type counts only where the field still has the Java type that goes with it.
      exact
          .or(() -> PortableTime.of(field.getType()).map(PortableTime::type))
          .ifPresent(
              type -> kept.setOption(BeamTypes.EXACT_TYPE, FieldType.STRING, type.toString()));
      schema.addField(field.withName(name).withType(mapping.type()).withOptions(kept));
      converts.add(mapping.convert());
    }
    return row(schema.build(), converts);
  }

  private static Mapping java(FieldType given, @Nullable Type exact) {
    Mapping mapping =
        PortableTime.of(given)
            .map(
                time ->
                    new Mapping(javaType(time.type()), value -> decode(time.type(), (Long) value)))
            .orElseGet(
                () ->
                    switch (given.getTypeName()) {
                      case ARRAY ->
                          list(
                              java(
                                  requireNonNull(given.getCollectionElementType()),
                                  child(exact, 0)));
                      case MAP ->
                          map(
                              java(requireNonNull(given.getMapKeyType()), child(exact, 0)),
                              java(requireNonNull(given.getMapValueType()), child(exact, 1)));
                      case ROW -> javaRow(requireNonNull(given.getRowSchema()), false);
                      default -> scalar(given, exact);
                    });
    return new Mapping(
        mapping.type().withNullable(given.equals(given.withNullable(true))), mapping.convert());
  }

  private static @Nullable Type child(@Nullable Type type, int place) {
    return type == null || type.children().size() <= place
        ? null
        : type.children().get(place).type();
  }

  private static FieldType javaType(Type type) {
    return BeamTypes.toField(Column.of("value", type)).getType();
  }

  private static Mapping scalar(FieldType given, @Nullable Type exact) {
    if (given.getLogicalType() instanceof UnknownLogicalType<?> logical
        && logical.getIdentifier().equals(DECIMAL_URN)) {
      return new Mapping(FieldType.DECIMAL, value -> new BigDecimal((String) value));
    } else if (exact != null
        && exact.kind() == Kind.TIMESTAMP
        && !exact.zone().isEmpty()
        && given.getLogicalType() instanceof MicrosInstant) {
      return new Mapping(javaType(exact), value -> value);
    } else if (exact != null
        && exact.family() == Kind.Family.INTEGER
        && exact.width() < Long.BYTES
        && given.getTypeName() == Schema.TypeName.INT64) {
      return new Mapping(
          javaType(exact),
          value -> {
            Errors.require(
                Scalars.fits(exact, (Long) value),
                "The value %s is out of the range of its column, which is %s.",
                value,
                exact);
            return decode(exact, (Long) value);
          });
    }
    return new Mapping(given, value -> value);
  }

  /** Java's value for a number of this type. */
  private static Object decode(Type type, long number) {
    ByteWriter cell = new ByteWriter(16);
    cell.writeByte(Cells.VALUE);
    cell.writeZigzag(number);
    return requireNonNull(ValueDecoder.of(type).read(new ByteReader(cell.array())));
  }

  private static Mapping row(Schema schema, List<Convert> fields) {
    return new Mapping(
        FieldType.row(schema),
        value -> {
          List<@Nullable Object> values = new ArrayList<>(fields.size());
          for (int i = 0; i < fields.size(); i++) {
            values.add(fields.get(i).orNull(((Row) value).getValue(i)));
          }
          return Row.withSchema(schema).attachValues(values);
        });
  }

  private static Mapping list(Mapping element) {
    Convert convert = element.convert();
    return new Mapping(
        FieldType.array(element.type()),
        value -> ((Collection<?>) value).stream().<@Nullable Object>map(convert::orNull).toList());
  }

  private static Mapping map(Mapping keys, Mapping values) {
    Convert key = keys.convert();
    Convert item = values.convert();
    return new Mapping(
        FieldType.map(keys.type(), values.type()),
        value -> {
          Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
          ((Map<?, ?>) value)
              .forEach((name, held) -> entries.put(key.orNull(name), item.orNull(held)));
          return entries;
        });
  }
}
