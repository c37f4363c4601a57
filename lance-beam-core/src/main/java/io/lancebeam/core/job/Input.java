package io.lancebeam.core.job;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.row.ShapedSplit;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.row.ValueEncoder;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.Source;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.BeamTypes;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Compatibility;
import io.lancebeam.core.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/** The rows that a job takes: from files or a table, or from a collection with a schema. */
public interface Input {
  /** What messages call it. */
  String name();

  /** The chosen columns, as their cells are typed. */
  List<Column> columns();

  /** About how many bytes its rows take, if that is known before the job runs. */
  default OptionalLong bytes() {
    return OptionalLong.empty();
  }

  /** A text that changes with the content; empty if that cannot be known. */
  default String identity() {
    return "";
  }

  /** The metadata of its schema, if it is a table. */
  default Map<String, String> metadata() {
    return Map.of();
  }

  /** Reads the rows, once, as chunks in the given shape. */
  Flow<byte[]> read(Shape shape);

  /** What the user gave a transform to read: the collection that it is applied to, or a source. */
  @FunctionalInterface
  interface Opener {
    /**
     * Opens the input.
     *
     * @param keys a value of one of these columns need not fit the known type
     */
    Input open(SourceRequest request, List<String> keys);

    /** Opens these columns, or with none all, whichever a request names. */
    default Opener selecting(List<String> names) {
      return (request, keys) -> open(request.withNames(names), keys);
    }
  }

  /** The opener of whichever of the two a transform was given. */
  static Opener opener(JobInput input, Optional<Source> source, String owner) {
    if (input.rows().isPresent()) {
      PCollection<?> rows = input.rows().get();
      Errors.require(
          source.isEmpty(),
          "%s was given both a PCollection and `from`. Apply it to the pipeline to read the DataSource.",
          owner);
      Chunks.checkRows(rows, owner);
      return (request, keys) -> FromRows.open(rows, request, keys, owner);
    }
    Errors.require(
        source.isPresent(),
        "%s has no input. Apply it to a PCollection, or give it `from` and apply it to the pipeline.",
        owner);

    return (request, keys) ->
        new FromSource(
            source.orElseThrow().open(input.pipeline(), request.withKeys(keys)),
            source.orElseThrow().toString());
  }

  /** The opener of an unbounded collection. */
  static Opener ofStream(JobInput input, Optional<Source> source, String owner) {
    PCollection<?> rows = input.rows().orElseThrow();
    Errors.require(
        source.isEmpty(), "%s was given both a stream and `from`. Leave one out.", owner);
    Chunks.checkSchema(rows, owner);
    return (request, keys) -> FromRows.open(rows, request, keys, owner);
  }

  private static byte[] convert(List<byte[]> chunks, Converter converter, ByteWriter rows) {
    for (byte[] chunk : chunks) {
      for (ByteReader in = new ByteReader(chunk); in.hasMore(); ) {
        converter.convert(in, rows);
      }
    }
    return rows.toArray();
  }

  /** One batch of a stream, which is in a worker's memory. */
  record Batch(List<Column> columns, List<byte[]> chunks) implements Input {
    @Override
    public String name() {
      return "the stream's batch";
    }

    @Override
    public OptionalLong bytes() {
      return OptionalLong.of(chunks.stream().mapToLong(chunk -> chunk.length).sum());
    }

    @Override
    public Flow<byte[]> read(Shape shape) {
      return Flow.of("Batch", List.of(rows(shape)));
    }

    /** All rows in the given shape, as one chunk. */
    public byte[] rows(Shape shape) {
      return convert(chunks, shape.newConverter(), new ByteWriter());
    }
  }

  /** Rows that earlier steps of the job give, as chunks. */
  record Derived(String name, List<Column> columns, Flow<byte[]> chunks, OptionalLong bytes)
      implements Input {
    @Override
    public Flow<byte[]> read(Shape shape) {
      return chunks.mapBundles(
          "Shape",
          () -> {
            Converter converter = shape.newConverter();
            return (chunk, out) -> {
              byte[] rows = convert(List.of(chunk), converter, new ByteWriter(chunk.length));
              if (rows.length > 0) {
                out.accept(rows);
              }
            };
          });
    }
  }

  /** Rows of files or of a table. */
  record FromSource(OpenSource source, String location) implements Input {
    @Override
    public String name() {
      return source.name();
    }

    @Override
    public List<Column> columns() {
      return source.columns();
    }

    @Override
    public OptionalLong bytes() {
      return OptionalLong.of(source.bytes());
    }

    @Override
    public String identity() {
      return source.identity();
    }

    @Override
    public Map<String, String> metadata() {
      return source.metadata();
    }

    /** The splits, with their rows in the given shape. */
    public List<Split> splits(Shape shape) {
      return source.splits().stream().<Split>map(split -> new ShapedSplit(split, shape)).toList();
    }

    @Override
    public Flow<byte[]> read(Shape shape) {
      return Chunks.read("ReadSource", splits(shape), location);
    }
  }

  /** Elements of a collection. */
  record FromRows(PCollection<?> rows, List<Column> columns, List<String> keys) implements Input {
    private static FromRows open(
        PCollection<?> rows, SourceRequest request, List<String> keys, String owner) {
      List<String> names =
          request.names().isEmpty()
              ? rows.getSchema().getFieldNames().stream()
                  .filter(name -> !Addresses.isAddressField(name) && !request.leavesOut(name))
                  .toList()
              : request.names();
      List<Column> given = BeamTypes.toColumns(rows.getSchema(), names, "the input of " + owner);
      request.required().checkTypes(given, "the input of " + owner);
      List<Column> columns = new ArrayList<>();
      for (Column column : given) {
        // Values go straight into the known type, since Beam's types leave a decimal's digits and a
        // date-time's unit open.
        Type known = request.known().get(column.name());
        columns.add(
            known == null || !Compatibility.convertible(column.type(), known)
                ? column
                : keys.contains(column.name()) ? asKey(column, known) : column.withType(known));
      }
      return new FromRows(rows, List.copyOf(columns), List.copyOf(keys));
    }

    /**
     * A key keeps a type that holds all its values: one that the known type lacks matches nothing.
     */
    public static Column asKey(Column column, Type known) {
      return switch (column.type().family()) {
        case TIMESTAMP -> column.withType(known);
        case DECIMAL -> column.withType(Type.decimal(76, 38));
        default -> column;
      };
    }

    @Override
    public String name() {
      return "the input";
    }

    @Override
    public Flow<byte[]> read(Shape shape) {
      return Chunks.pack(rows, "PackRows", packer(shape));
    }

    /** Writes an element's cells in the given shape. */
    public Chunks.RowPacker packer(Shape shape) {
      Schema schema = rows.getSchema();
      List<Column> chosen = columns;
      List<String> key = keys;
      return () -> writer(schema, chosen, key, shape.newConverter());
    }

    /** Writes the named fields of a row as cells, through a converter. */
    public static BiConsumer<Row, ByteWriter> writer(
        Schema schema, List<Column> columns, Converter converter) {
      return writer(schema, columns, List.of(), converter);
    }

    private static BiConsumer<Row, ByteWriter> writer(
        Schema schema, List<Column> columns, List<String> keys, Converter converter) {
      int[] fields = columns.stream().mapToInt(column -> schema.indexOf(column.name())).toArray();
      ValueEncoder[] encoders = columns.stream().map(ValueEncoder::of).toArray(ValueEncoder[]::new);
      ByteWriter cells = new ByteWriter();
      ByteReader in = new ByteReader();
      return (row, out) -> {
        cells.clear();
        try {
          for (int i = 0; i < fields.length; i++) {
            encoders[i].write(row.getValue(fields[i]), cells);
          }
        } catch (InvalidInput e) {
          throw RowKeys.addTo(e, keys.stream().map(row::<Object>getValue).toList());
        }
        converter.convert(in.at(cells.array(), 0), out);
      };
    }
  }
}
