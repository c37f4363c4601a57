package io.lancebeam.evolve.internal.compute;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.lance.ArrowStreams;
import io.lancebeam.core.lance.Native;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.LoadedBatch;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.types.ArrowTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Kind;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryProvider.MapDictionaryProvider;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Calls a user's batch function, and checks what it returns. */
record BatchEvaluator(
    UserFunction<VectorSchemaRoot, VectorSchemaRoot> function,
    List<Column> inputs,
    List<Column> outputs)
    implements Evaluator {
  @Override
  public void setUp() throws Exception {
    function.setUp();
  }

  @Override
  public void evaluate(ByteReader rows, int count, ByteWriter results) throws Exception {
    BatchBuilder builder = ArrowStreams.newBuilder(inputs);
    for (int i = 0; i < count; i++) {
      builder.append(rows);
    }
    try (ResultBatch batch = call(builder)) {
      batch.writeAll(count, results);
    }
  }

  /** The function gets a copy of the buffers, since it may change them and then fail. */
  @Override
  public @Nullable ResultBatch evaluateScanned(LoadedBatch batch, int first, int count)
      throws Exception {
    BatchBuilder builder = ArrowStreams.newBuilder(inputs);
    if (!builder.canCopy(batch)) {
      return null;
    }
    builder.copy(batch, first, count);
    return call(builder);
  }

  private ResultBatch call(BatchBuilder rows) throws Exception {
    int count = rows.rows();
    Schema schema = ArrowTypes.toSchema(inputs, ArrowTypes.Layout.PLAIN);
    VectorSchemaRoot input = VectorSchemaRoot.create(schema, Native.allocator());
    try {
      try (ArrowRecordBatch batch = rows.drain(Native.allocator())) {
        new VectorLoader(input).load(batch);
      }
      VectorSchemaRoot output = function.apply(input);
      if (output == null) {
        throw new WrongShape("The function returned null. Return a batch with the output columns.");
      }
      return checked(List.of(output, input), outputs, count);
    } catch (Throwable e) {
      input.close();
      throw e;
    }
  }

  /**
   * Validates a function's results.
   *
   * @param owners the batch of results, and then any whose memory it may share. They are closed
   *     with the returned batch, or at once if it is refused
   */
  static ResultBatch checked(List<VectorSchemaRoot> owners, List<Column> outputs, int count)
      throws WrongShape {
    try {
      List<FieldVector> vectors = new ArrayList<>();
      List<VectorReader> readers = new ArrayList<>();
      boolean converts = false;
      for (Column column : outputs) {
        FieldVector vector = vectorOf(owners.get(0), column, count);
        Type type = typeOf(vector, column);
        vectors.add(vector);
        readers.add(reader(vector, type, column));
        converts |= !Converter.keeps(type, column);
      }
      return new ResultBatch(new LoadedBatch(vectors), readers, converts, owners);
    } catch (Throwable e) {
      owners.forEach(VectorSchemaRoot::close);
      throw e;
    }
  }

  private static FieldVector vectorOf(VectorSchemaRoot batch, Column output, int count)
      throws WrongShape {
    FieldVector vector = batch.getVector(output.name());
    if (vector == null) {
      throw new WrongShape(
          "The function's batch has no column %s, only %s. Give its vector the output's name.",
          Errors.quote(output.name()),
          Errors.quote(batch.getFieldVectors().stream().map(FieldVector::getName).toList()));
    }
    if (vector.getValueCount() != count) {
      throw new WrongShape(
          "The function returned %s values of column %s for %s rows. Return one for each row, in their order.",
          vector.getValueCount(), Errors.quote(output.name()), count);
    }
    return vector;
  }

  private static VectorReader reader(FieldVector vector, Type type, Column output) {
    VectorValidation.validate(vector, vector.getValueCount());
    VectorReader values = VectorReader.of(type, vector, new MapDictionaryProvider());
    if (Converter.keeps(type, output)) {
      return values;
    }
    Converter converter = Converter.of(type, output);
    ByteWriter cell = new ByteWriter();
    ByteReader in = new ByteReader();
    return (row, out) -> {
      cell.clear();
      values.write(row, cell);
      converter.convert(in.at(cell.array(), 0), out);
    };
  }

  private static Type typeOf(FieldVector vector, Column output) throws WrongShape {
    Type type;
    try {
      type = VectorReader.columnOf(vector.getField(), new MapDictionaryProvider()).type();
      Compatibility.checkConvertible(type, output, "the table");
    } catch (InvalidInput e) {
      throw new WrongShape("%s", e.getMessage());
    }
    if (type.kind() == output.type().kind()
        && Set.of(Kind.FIXED_LIST, Kind.FIXED_BINARY).contains(type.kind())
        && type.size() != output.type().size()) {
      throw new WrongShape(
          "Column %s has the type %s, but the function returned %s. Give both the same size.",
          Errors.quote(output.name()), output.type(), type);
    }
    return type;
  }

  @Override
  public void tearDown() throws Exception {
    function.tearDown();
  }
}
