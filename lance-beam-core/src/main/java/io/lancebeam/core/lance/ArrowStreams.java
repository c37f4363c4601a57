package io.lancebeam.core.lance;

import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.Column;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.Base64;
import java.util.List;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.ByteArrayReadableSeekableByteChannel;

/** Arrow's IPC stream format, in which batches pass to and from Python. */
public final class ArrowStreams {
  private ArrowStreams() {}

  /** A stream of one batch. */
  public static byte[] write(VectorSchemaRoot batch) {
    ByteWriter out = new ByteWriter();
    try (ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, out)) {
      writer.writeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toArray();
  }

  /** The same for the rows of a builder from {@link #newBuilder}, which is empty afterwards. */
  public static byte[] write(List<Column> columns, BatchBuilder rows) {
    try (VectorSchemaRoot root = drain(columns, rows)) {
      return write(root);
    }
  }

  /** Moves the rows of a builder from {@link #newBuilder} into vectors, which the caller closes. */
  static VectorSchemaRoot drain(List<Column> columns, BatchBuilder rows) {
    return load(schema(columns), rows.drain(Native.allocator()));
  }

  private static VectorSchemaRoot load(Schema schema, ArrowRecordBatch batch) {
    try (batch) {
      VectorSchemaRoot root = VectorSchemaRoot.create(schema, Native.allocator());
      new VectorLoader(root).load(batch);
      return root;
    }
  }

  public static BatchBuilder newBuilder(List<Column> columns) {
    return new BatchBuilder(columns, schema(columns));
  }

  private static Schema schema(List<Column> columns) {
    return ArrowTypes.toSchema(columns, ArrowTypes.Layout.PLAIN);
  }

  /** The first batch of a stream, which has no dictionary. The caller closes it. */
  public static VectorSchemaRoot read(byte[] stream) {
    try (ArrowStreamReader reader =
        new ArrowStreamReader(
            new ByteArrayReadableSeekableByteChannel(stream), Native.allocator())) {
      reader.loadNextBatch();
      VectorSchemaRoot loaded = reader.getVectorSchemaRoot();
      return load(loaded.getSchema(), new VectorUnloader(loaded).getRecordBatch());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The columns of a schema's message in Base64. */
  public static List<Column> columns(String schema) {
    try (ReadChannel in =
        new ReadChannel(
            Channels.newChannel(new ByteArrayInputStream(Base64.getDecoder().decode(schema))))) {
      return MessageSerializer.deserializeSchema(in).getFields().stream()
          .map(ArrowTypes::toColumn)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
