package io.lancebeam.files.parquet;

import static java.util.function.LongUnaryOperator.identity;
import static org.apache.parquet.schema.LogicalTypeAnnotation.dateType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.decimalType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.float16Type;
import static org.apache.parquet.schema.LogicalTypeAnnotation.intType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timeType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.unknownType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import io.lancebeam.core.Errors;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.Unit;
import java.util.function.LongUnaryOperator;
import org.apache.parquet.column.ColumnWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * How Parquet stores a type that has no fields. What it has no annotation for, the Arrow schema
 * tells.
 *
 * @param length that of fixed-length byte arrays
 */
record LeafWriter(
    PrimitiveTypeName physical,
    int length,
    @Nullable LogicalTypeAnnotation annotation,
    ValueWriter values) {
  /** Reads a value that is not NULL. */
  @FunctionalInterface
  interface ValueWriter {
    void write(ByteReader in, ColumnWriter leaf, int repetition, int definition);
  }

  private static final ValueWriter BYTES =
      (in, leaf, r, d) -> {
        int length = in.readLength();
        leaf.write(Binary.fromReusedByteArray(in.array(), in.skip(length), length), r, d);
      };

  static LeafWriter of(Column column) {
    Type type = column.type();
    int width = type.width();
    // Parquet has no seconds.
    LongUnaryOperator scaled =
        type.unit() == Unit.S ? value -> Math.multiplyExact(value, 1000) : identity();
    TimeUnit unit =
        type.unit() == Unit.NS
            ? TimeUnit.NANOS
            : type.unit() == Unit.US ? TimeUnit.MICROS : TimeUnit.MILLIS;
    return switch (type.family()) {
      case NULL -> integer(4, unknownType(), identity());
      case BOOLEAN -> plain(BOOLEAN, (in, leaf, r, d) -> leaf.write(in.readByte() != 0, r, d));
      case INTEGER -> integer(width, intType(8 * width, !type.kind().isUnsigned()), identity());
      case DURATION -> integer(8, null, identity());
      case DATE -> integer(4, dateType(), type.kind() == Kind.DATE ? identity() : LeafWriter::days);
      case TIME -> integer(width, timeType(false, unit), scaled);
      case TIMESTAMP -> integer(8, timestampType(!type.zone().isEmpty(), unit), scaled);
      case FLOAT -> floats(type);
      case DECIMAL -> decimal(column);
      case TEXT -> new LeafWriter(BINARY, 0, stringType(), BYTES);
      case BYTES -> new LeafWriter(width > 0 ? FIXED_LEN_BYTE_ARRAY : BINARY, width, null, BYTES);
      case LIST, STRUCT, MAP -> throw new IllegalArgumentException(type + " is no leaf");
    };
  }

  private static LeafWriter plain(PrimitiveTypeName physical, ValueWriter values) {
    return new LeafWriter(physical, 0, null, values);
  }

  private static long days(long millis) {
    return Math.floorDiv(millis, 86_400_000L);
  }

  private static LeafWriter integer(
      int width, @Nullable LogicalTypeAnnotation annotation, LongUnaryOperator stored) {
    ValueWriter values =
        width == 8
            ? (in, leaf, r, d) -> leaf.write(stored.applyAsLong(in.readZigzag()), r, d)
            : (in, leaf, r, d) -> leaf.write((int) stored.applyAsLong(in.readZigzag()), r, d);
    return new LeafWriter(width == 8 ? INT64 : INT32, 0, annotation, values);
  }

  private static LeafWriter floats(Type type) {
    if (type.kind() == Kind.FLOAT32) {
      return plain(FLOAT, (in, leaf, r, d) -> leaf.write(Float.intBitsToFloat(in.readInt()), r, d));
    } else if (type.kind() == Kind.FLOAT64) {
      return plain(
          DOUBLE, (in, leaf, r, d) -> leaf.write(Double.longBitsToDouble(in.readLong()), r, d));
    }
    ValueWriter half =
        (in, leaf, r, d) -> leaf.write(Binary.fromReusedByteArray(in.array(), in.skip(2), 2), r, d);
    return new LeafWriter(FIXED_LEN_BYTE_ARRAY, 2, float16Type(), half);
  }

  private static LeafWriter decimal(Column column) {
    Type type = column.type();
    Errors.require(
        type.scale() >= 0 && type.scale() <= type.size(),
        "Column %s is %s, and Parquet has no decimals with a negative scale, or one above the precision. Leave it out.",
        Errors.quote(column.name()),
        type);
    return new LeafWriter(
        FIXED_LEN_BYTE_ARRAY,
        type.width(),
        decimalType(type.scale(), type.size()),
        (in, leaf, r, d) -> {
          byte[] bigEndian = new byte[type.width()];
          for (int i = bigEndian.length - 1; i >= 0; i--) {
            bigEndian[i] = in.readByte();
          }
          leaf.write(Binary.fromConstantByteArray(bigEndian), r, d);
        });
  }
}
