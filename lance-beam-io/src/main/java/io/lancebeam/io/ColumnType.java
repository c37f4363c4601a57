package io.lancebeam.io;

import com.google.auto.value.AutoValue;
import io.lancebeam.core.types.Type;
import io.lancebeam.core.types.TypeText;
import java.io.Serializable;
import org.apache.beam.sdk.annotations.Internal;

/**
 * The exact type of a column, for what Beam's types cannot say: a vector's length, float16, a blob.
 * Its text form, in any letter case, is one of these:
 *
 * <ul>
 *   <li>{@code boolean}, {@code int8} to {@code int64}, {@code uint8} to {@code uint64}, {@code
 *       float16}, {@code float32}, {@code float64}, {@code decimal(10, 2)}, {@code decimal256(50,
 *       2)}
 *   <li>{@code date}, {@code date64}, {@code time(us)}, {@code duration(ms)}, {@code
 *       timestamp(ns)}, {@code timestamp(s, 'Europe/Paris')}
 *   <li>{@code string}, {@code large_string}, {@code json}, {@code binary}, {@code large_binary},
 *       {@code binary(16)}, {@code blob}
 *   <li>{@code vector(768)}, which is {@code vector<float32, 768>}; {@code list<T>}, {@code
 *       large_list<T>}, {@code map<K, V>}, {@code struct<x: T, `other name`: T not null>}
 * </ul>
 */
@AutoValue
public abstract class ColumnType implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Text. */
  public static final ColumnType STRING = parse("string");

  /** True or false. */
  public static final ColumnType BOOLEAN = parse("boolean");

  /** A signed 32-bit integer. */
  public static final ColumnType INT32 = parse("int32");

  /** A signed 64-bit integer. */
  public static final ColumnType INT64 = parse("int64");

  /** A 32-bit float. */
  public static final ColumnType FLOAT32 = parse("float32");

  /** A 64-bit float. */
  public static final ColumnType FLOAT64 = parse("float64");

  /** A day of the calendar. */
  public static final ColumnType DATE = parse("date");

  /** Bytes that every scan of the column loads. */
  public static final ColumnType BINARY = parse("binary");

  /** Bytes that are loaded on request only: blob v2 from format 2.2 on, blob v1 before. */
  public static final ColumnType BLOB = parse("blob");

  ColumnType() {}

  /**
   * Reads the text form.
   *
   * @throws InvalidInputException if the text is no type
   */
  public static ColumnType parse(String text) {
    return new AutoValue_ColumnType(TypeText.parse(text));
  }

  /** Exactly this many 32-bit floats, which Lance can build a vector index on. */
  public static ColumnType vector(int length) {
    return parse("vector(" + length + ")");
  }

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public abstract Type type();

  /** The text form, which {@link #parse} reads. */
  @Override
  public final String toString() {
    return type().toString();
  }
}
