package io.lancebeam.files.parquet;

import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.jspecify.annotations.Nullable;

/**
 * What the Arrow schema in a footer says about one field. It is read only as far as the Parquet
 * schema leads, so it may hold any type elsewhere, and a damaged part just says nothing. A
 * dictionary-encoded field has its values' type here.
 */
record ArrowHint(org.apache.arrow.flatbuf.@Nullable Field field) {
  static final ArrowHint NONE = new ArrowHint(null);

  /** The hints for a file's columns, by name. */
  static Map<String, ArrowHint> parse(String base64, int columns) {
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getMimeDecoder().decode(base64));
      // The message follows its length, and since Arrow 0.15 a marker before that.
      bytes.position(bytes.getInt(0) == -1 ? 8 : 4);
      var schema = new org.apache.arrow.flatbuf.Schema();
      Message.getRootAsMessage(bytes.slice()).header(schema);
      Map<String, ArrowHint> hints = new HashMap<>();
      for (int i = 0; i < Math.min(columns, schema.fieldsLength()); i++) {
        hints.put(schema.fields(i).name(), new ArrowHint(schema.fields(i)));
      }
      return hints;
    } catch (RuntimeException damaged) {
      return Map.of();
    }
  }

  /** What the step reads from the field, or nothing if that is absent, damaged or unsupported. */
  private <T> Optional<T> read(Function<org.apache.arrow.flatbuf.Field, @Nullable T> step) {
    try {
      return Optional.ofNullable(field).map(step);
    } catch (RuntimeException unreadable) {
      return Optional.empty();
    }
  }

  ArrowHint child(int index) {
    return read(own -> index < own.childrenLength() ? new ArrowHint(own.children(index)) : NONE)
        .orElse(NONE);
  }

  /** The field's metadata, which names its extension type if it has one. */
  Map<String, String> metadata() {
    return read(ArrowHint::withMetadata).map(Column::metadata).orElse(Map.of());
  }

  boolean isBlob() {
    return read(ArrowHint::withMetadata)
        .filter(column -> column.type().kind() == Kind.BLOB)
        .isPresent();
  }

  /** A column that has the field's metadata alone, or null if there is none. */
  private static @Nullable Column withMetadata(org.apache.arrow.flatbuf.Field field) {
    Map<String, String> metadata = new HashMap<>();
    // Damaged entries may overlap, and so add up to far more than the schema's bytes.
    long left = field.getByteBuffer().capacity();
    for (int i = 0; i < field.customMetadataLength() && left >= 0; i++) {
      String key = field.customMetadata(i).key();
      String value = Objects.toString(field.customMetadata(i).value(), "");
      left -= 1L + key.length() + value.length();
      metadata.put(key, value);
    }
    FieldType type = new FieldType(true, ArrowType.Null.INSTANCE, null, metadata);
    return left < 0 || metadata.isEmpty()
        ? null
        : ArrowTypes.toColumn(new Field("", type, List.of()));
  }

  /** The field's type, or the null type if it is unknown. A list's element is a placeholder. */
  Type type() {
    return read(ArrowHint::typeOf).orElse(Type.of(Kind.NULL));
  }

  private static @Nullable Type typeOf(org.apache.arrow.flatbuf.Field field) {
    // Decoding a union allocates whatever its bytes ask for.
    if (field.typeType() == org.apache.arrow.flatbuf.Type.Union) {
      return null;
    }
    ArrowType arrow = ArrowType.getTypeForField(field);
    List<Field> children =
        arrow.isComplex() ? List.of(Field.nullable("item", ArrowType.Null.INSTANCE)) : List.of();
    return ArrowTypes.toColumn(new Field("", FieldType.nullable(arrow), children)).type();
  }
}
