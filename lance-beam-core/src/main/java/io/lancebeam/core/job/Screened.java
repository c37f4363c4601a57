package io.lancebeam.core.job;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.Cells;
import io.lancebeam.core.row.Converter;
import io.lancebeam.core.row.RowKeys;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.runner.ElementCoder;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionTuple;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TupleTag;
import org.apache.beam.sdk.values.TupleTagList;
import org.jspecify.annotations.Nullable;

/** An input from which the rows that cannot be read or shaped are taken out. */
final class Screened implements Input {
  /**
   * A row that was taken out.
   *
   * @param place its file and line, or for an element of a collection its text
   */
  record BadRow(String place, String cause) implements Serializable {
    String toJson() {
      return JsonNodeFactory.instance.objectNode().put("row", place).put("cause", cause).toString();
    }

    BadRecord toRecord() {
      return BadRecord.builder()
          .setRecord(BadRecord.Record.builder().setHumanReadableJsonRecord(toJson()).build())
          .setFailure(
              BadRecord.Failure.builder()
                  .setException(cause)
                  .setDescription("Cannot write " + place)
                  .build())
          .build();
    }
  }

  private final Input rows;
  private final List<String> required;
  private final String step;
  private @Nullable Flow<BadRow> bad;

  Screened(Input rows, List<String> required, String step) {
    this.rows = rows;
    this.required = required;
    this.step = step;
  }

  @Override
  public String name() {
    return rows.name();
  }

  @Override
  public List<Column> columns() {
    return rows.columns();
  }

  @Override
  public OptionalLong bytes() {
    return rows.bytes();
  }

  @Override
  public String identity() {
    return rows.identity();
  }

  /**
   * The rows that {@link #read} has taken out. Files are read a second time for them, unless the
   * runner keeps the first pass.
   */
  Flow<BadRow> bad() {
    return requireNonNull(bad);
  }

  @Override
  public Flow<byte[]> read(Shape shape) {
    if (!(rows instanceof Input.FromSource files)) {
      return filter((Input.FromRows) rows, shape).read(shape);
    }
    Flow<Serializable> all =
        Chunks.read(step, files.splits(requiring(shape)), files.location(), true);
    bad = only("KeepBadRows", all, BadRow.class);
    return only("KeepGoodRows", all, byte[].class);
  }

  private static <T> Flow<T> only(String name, Flow<Serializable> all, Class<T> kind) {
    return all.flatMap(
        name,
        (element, out) -> {
          if (kind.isInstance(element)) {
            out.accept(kind.cast(element));
          }
        });
  }

  private Shape requiring(Shape shape) {
    List<Column> columns = columns();
    List<Integer> places = RowKeys.places(columns, required);
    return () -> {
      Converter converter = shape.newConverter();
      int[] starts = new int[columns.size() + 1];
      return (in, out) -> {
        Cells.index(columns, in, starts, 0);
        for (int place : places) {
          if (in.array()[starts[place]] == Cells.NULL) {
            throw Errors.invalid(
                "Column %s is NULL, but the job needs it to place the row.",
                Errors.quote(columns.get(place).name()));
          }
        }
        converter.convert(in.at(in.array(), starts[0]), out);
      };
    };
  }

  /** The elements that can be packed in a shape. */
  Input.FromRows filter(Input.FromRows input, Shape shape) {
    return new Input.FromRows(
        filter(input.rows(), input.packer(requiring(shape))), input.columns(), input.keys());
  }

  private <T> PCollection<T> filter(PCollection<T> elements, Chunks.RowPacker packer) {
    TupleTag<T> good = new TupleTag<>("good");
    TupleTag<BadRow> refused = new TupleTag<>("bad");
    PCollectionTuple both =
        elements.apply(
            step,
            ParDo.of(new ScreenElements<>(elements.getToRowFunction(), packer, refused))
                .withOutputTags(good, TupleTagList.of(refused)));
    PCollection<BadRow> taken = both.get(refused).setCoder(new ElementCoder<>());
    bad = new BeamFlow<>(graph -> taken.apply("BadRowsInOneWindow", Chunks.inOneWindow()));
    return both.get(good).setCoder(elements.getCoder());
  }

  private static final class ScreenElements<T> extends DoFn<T, T> {
    private static final long serialVersionUID = 1L;
    private final SerializableFunction<T, Row> toRow;
    private final Chunks.RowPacker packer;
    private final TupleTag<BadRow> refused;
    private transient BiConsumer<Row, ByteWriter> writer;

    ScreenElements(
        SerializableFunction<T, Row> toRow, Chunks.RowPacker packer, TupleTag<BadRow> refused) {
      this.toRow = toRow;
      this.packer = packer;
      this.refused = refused;
    }

    @Setup
    public void setUp() {
      writer = packer.newWriter();
    }

    @ProcessElement
    public void process(ProcessContext context) {
      Row row = toRow.apply(context.element());
      try {
        writer.accept(row, new ByteWriter());
      } catch (InvalidInput e) {
        context.output(refused, new BadRow(row.toString(true), String.valueOf(e.getMessage())));
        return;
      }
      context.output(context.element());
    }
  }
}
