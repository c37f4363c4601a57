package io.lancebeam.core.types;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Maps columns to and from Arrow fields. Blobs and JSON are marked by field metadata there. */
public final class ArrowTypes {
  private static final String EXTENSION = "ARROW:extension:name";
  private static final String BLOB_V1 = "lance-encoding:blob";
  private static final String BLOB_V2 = "lance.blob.v2";

  private static final Map<Kind, ArrowType> PLAIN =
      Map.ofEntries(
          Map.entry(Kind.NULL, ArrowType.Null.INSTANCE),
          Map.entry(Kind.BOOLEAN, ArrowType.Bool.INSTANCE),
          Map.entry(Kind.INT8, new ArrowType.Int(8, true)),
          Map.entry(Kind.INT16, new ArrowType.Int(16, true)),
          Map.entry(Kind.INT32, new ArrowType.Int(32, true)),
          Map.entry(Kind.INT64, new ArrowType.Int(64, true)),
          Map.entry(Kind.UINT8, new ArrowType.Int(8, false)),
          Map.entry(Kind.UINT16, new ArrowType.Int(16, false)),
          Map.entry(Kind.UINT32, new ArrowType.Int(32, false)),
          Map.entry(Kind.UINT64, new ArrowType.Int(64, false)),
          Map.entry(Kind.FLOAT16, new ArrowType.FloatingPoint(FloatingPointPrecision.HALF)),
          Map.entry(Kind.FLOAT32, new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE)),
          Map.entry(Kind.FLOAT64, new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE)),
          Map.entry(Kind.DATE, new ArrowType.Date(DateUnit.DAY)),
          Map.entry(Kind.DATE64, new ArrowType.Date(DateUnit.MILLISECOND)),
          Map.entry(Kind.STRING, ArrowType.Utf8.INSTANCE),
          Map.entry(Kind.LARGE_STRING, ArrowType.LargeUtf8.INSTANCE),
          Map.entry(Kind.BINARY, ArrowType.Binary.INSTANCE),
          Map.entry(Kind.LARGE_BINARY, ArrowType.LargeBinary.INSTANCE),
          Map.entry(Kind.LIST, ArrowType.List.INSTANCE),
          Map.entry(Kind.LARGE_LIST, ArrowType.LargeList.INSTANCE),
          Map.entry(Kind.STRUCT, ArrowType.Struct.INSTANCE));

  /** How blobs and JSON are laid out in an Arrow field. */
  public enum Layout {
    /** As plain bytes and text, for users' functions. */
    PLAIN,
    /** As Lance takes them in formats below 2.2. */
    BLOB_V1,
    /** As Lance takes them from format 2.2 on. */
    BLOB_V2
  }

  private ArrowTypes() {}

  public static Schema toSchema(List<Column> columns, Layout layout) {
    return new Schema(columns.stream().map(column -> toField(column, layout)).toList());
  }

  public static Field toField(Column column, Layout layout) {
    Type type = column.type();
    Map<String, String> metadata = new TreeMap<>(column.metadata());
    List<Field> children = type.children().stream().map(child -> toField(child, layout)).toList();
    ArrowType arrow =
        switch (type.kind()) {
          case DECIMAL, DECIMAL256 ->
              new ArrowType.Decimal(type.size(), type.scale(), type.width() * 8);
          case TIME -> new ArrowType.Time(toUnit(type.unit()), type.width() * 8);
          case TIMESTAMP ->
              new ArrowType.Timestamp(
                  toUnit(type.unit()), type.zone().isEmpty() ? null : type.zone());
          case DURATION -> new ArrowType.Duration(toUnit(type.unit()));
          case FIXED_BINARY -> new ArrowType.FixedSizeBinary(type.size());
          case FIXED_LIST -> new ArrowType.FixedSizeList(type.size());
          case MAP -> {
            children =
                List.of(
                    new Field(
                        "entries", FieldType.notNullable(ArrowType.Struct.INSTANCE), children));
            yield new ArrowType.Map(false);
          }
          case JSON -> {
            if (layout != Layout.PLAIN) {
              metadata.put(EXTENSION, "arrow.json");
            }
            yield ArrowType.Utf8.INSTANCE;
          }
          case BLOB -> {
            if (layout == Layout.BLOB_V2) {
              metadata.put(EXTENSION, BLOB_V2);
              children =
                  List.of(
                      Field.nullable("data", ArrowType.LargeBinary.INSTANCE),
                      Field.nullable("uri", ArrowType.Utf8.INSTANCE));
              yield ArrowType.Struct.INSTANCE;
            }
            if (layout == Layout.BLOB_V1) {
              metadata.put(BLOB_V1, "true");
            }
            yield ArrowType.LargeBinary.INSTANCE;
          }
          default -> requireNonNull(PLAIN.get(type.kind()));
        };
    return new Field(
        column.name(), new FieldType(column.nullable(), arrow, null, metadata), children);
  }

  /**
   * The column for a field. A dictionary-encoded field must already have its values' type.
   *
   * @throws InvalidInput if the type is one that Lance cannot store
   */
  public static Column toColumn(Field field) {
    Map<String, String> metadata = new TreeMap<>(field.getMetadata());
    String extension = metadata.getOrDefault(EXTENSION, "");
    boolean blob = extension.equals(BLOB_V2) || "true".equals(metadata.get(BLOB_V1));
    boolean json = extension.equals("lance.json") || extension.equals("arrow.json");
    if (blob || json) {
      metadata.keySet().removeIf(key -> key.startsWith("ARROW:extension:") || key.equals(BLOB_V1));
    }
    // These describe a column's place in one table or file, and must not travel to another.
    metadata.keySet().removeAll(Set.of("lance:field_id", "PARQUET:field_id"));
    Type type = blob ? Type.of(Kind.BLOB) : json ? Type.of(Kind.JSON) : toType(field);
    return new Column(field.getName(), type, field.isNullable(), metadata);
  }

  private static Type toType(Field field) {
    ArrowType arrow = field.getType();
    if (arrow instanceof ArrowType.Map) {
      List<Field> entry = field.getChildren().get(0).getChildren();
      return Type.map(toColumn(entry.get(0)), toColumn(entry.get(1)));
    }
    List<Column> children = field.getChildren().stream().map(ArrowTypes::toColumn).toList();
    if (arrow instanceof ArrowType.Decimal decimal) {
      Kind kind = decimal.getBitWidth() == 256 ? Kind.DECIMAL256 : Kind.DECIMAL;
      return Type.decimal(kind, decimal.getPrecision(), decimal.getScale());
    } else if (arrow instanceof ArrowType.Time time) {
      return Type.temporal(Kind.TIME, toUnit(time.getUnit()));
    } else if (arrow instanceof ArrowType.Timestamp time) {
      return Type.timestamp(toUnit(time.getUnit()), Objects.toString(time.getTimezone(), ""));
    } else if (arrow instanceof ArrowType.Duration time) {
      return Type.temporal(Kind.DURATION, toUnit(time.getUnit()));
    } else if (arrow instanceof ArrowType.Utf8View || arrow instanceof ArrowType.BinaryView) {
      return Type.of(arrow instanceof ArrowType.Utf8View ? Kind.STRING : Kind.BINARY);
    } else if (arrow instanceof ArrowType.FixedSizeBinary bytes) {
      return Type.fixedBinary(bytes.getByteWidth());
    } else if (arrow instanceof ArrowType.FixedSizeList list) {
      return Type.fixedList(children.get(0), list.getListSize());
    }
    return PLAIN.entrySet().stream()
        .filter(plain -> plain.getValue().equals(arrow))
        .map(plain -> new Type(plain.getKey(), 0, 0, Unit.S, "", children))
        .findFirst()
        .orElseThrow(
            () ->
                Errors.invalid(
                    "Column %s has the Arrow type %s, which is not supported. Leave it out, or convert it.",
                    Errors.quote(field.getName()), arrow));
  }

  /** Arrow numbers the units from 0 for seconds to 3 for nanoseconds. */
  private static TimeUnit toUnit(Unit unit) {
    return TimeUnit.fromFlatbufID((short) (unit.digits() / 3));
  }

  private static Unit toUnit(TimeUnit unit) {
    return Unit.ofDigits(3 * unit.getFlatbufID());
  }
}
