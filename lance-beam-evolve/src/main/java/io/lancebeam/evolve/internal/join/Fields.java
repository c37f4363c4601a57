package io.lancebeam.evolve.internal.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaCoder;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/**
 * Some of a row's fields on their way through a join, which does not look at them. Text and larger
 * integers, which keys and addresses mostly are, travel as {@link Cells}; all others in Beam's
 * encoding.
 */
final class Fields implements Serializable {
  private static final long serialVersionUID = 1L;
  private final Field[] fields;

  private record Field(int place, Schema.TypeName type, Coder<Object> coder)
      implements Serializable {
    void write(@Nullable Object value, ByteWriter out) throws IOException {
      if (value == null) {
        out.writeByte(Cells.NULL);
        return;
      }
      out.writeByte(Cells.VALUE);
      if (type == Schema.TypeName.INT64 || type == Schema.TypeName.INT32) {
        out.writeZigzag(((Number) value).longValue());
      } else if (type == Schema.TypeName.STRING) {
        byte[] text = ((String) value).getBytes(UTF_8);
        out.writeSized(text, 0, text.length);
      } else {
        coder.encode(value, out);
      }
    }

    @Nullable Object read(ByteReader in) throws IOException {
      if (in.readByte() == Cells.NULL) {
        return null;
      } else if (type == Schema.TypeName.INT64) {
        return in.readZigzag();
      } else if (type == Schema.TypeName.INT32) {
        return (int) in.readZigzag();
      } else if (type == Schema.TypeName.STRING) {
        int length = in.readLength();
        return new String(in.array(), in.skip(length), length, UTF_8);
      }
      return coder.decode(in.asStream());
    }
  }

  /** Whether the field travels as its cell. */
  static boolean isCell(Schema.Field field) {
    Schema.TypeName type = field.getType().getTypeName();
    return type == Schema.TypeName.INT64
        || type == Schema.TypeName.INT32
        || type == Schema.TypeName.STRING;
  }

  Fields(Schema schema, List<String> names) {
    fields = names.stream().map(name -> field(schema, name)).toArray(Field[]::new);
  }

  @SuppressWarnings("unchecked") // Each coder is given only the values of its own field.
  private static Field field(Schema schema, String name) {
    Schema.FieldType type = schema.getField(name).getType();
    return new Field(
        schema.indexOf(name),
        type.getTypeName(),
        (Coder<Object>) SchemaCoder.coderForFieldType(type));
  }

  void write(Row row, ByteWriter out) {
    try {
      for (Field field : fields) {
        field.write(row.getValue(field.place()), out);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Puts each value in its field's place. */
  void read(ByteReader in, @Nullable Object[] values) {
    try {
      for (Field field : fields) {
        values[field.place()] = field.read(in);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
