package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.job.PipelineContext;
import io.lancebeam.core.lance.ArrowStreams;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Keyed;
import io.lancebeam.core.row.BatchBuilder;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.runner.ElementCoder;
import io.lancebeam.core.table.Addresses;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.util.SerializableUtils;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;

/**
 * A compute job in two halves, between which another SDK's workers call the function. The first
 * half gives the rows to compute as Arrow batches. The second takes an {@link Answer} for each, or
 * several where a batch was halved, and goes on as any compute job does.
 */
public record ExternalCalls(ComputeJob definition) {
  /**
   * The elements between the halves. Those at the position -1 describe a part, and pass unchanged.
   */
  public static final Schema ELEMENT =
      Schema.builder()
          .addInt64Field("part")
          .addInt64Field("position")
          .addByteArrayField("data")
          .build();

  /** A worker holds all the results of a part. */
  private static final long PART_ROWS = 1 << 16;

  @SuppressWarnings("ArrayRecordComponent") // Elements are never compared.
  private record Call(long part, long position, byte[] data) implements Serializable {
    static Call of(Row row) {
      return new Call(
          requireNonNull(row.getInt64(0)),
          requireNonNull(row.getInt64(1)),
          requireNonNull(row.getBytes(2)));
    }

    Row toRow(Schema schema) {
      return Row.withSchema(schema).addValues(part, position, data).build();
    }
  }

  public ExternalCalls {
    if (definition.partRows() == 0) {
      definition = definition.toBuilder().partRows(PART_ROWS).build();
    }
  }

  /** The first half. Its schema has the pinned version as an option. */
  public PCollection<Row> requests(PBegin begin) {
    List<Flow<Call>> steps = new ArrayList<>();
    long[] version = {0};
    JobResult unused =
        ComputePlanner.expand(
            JobInput.of(begin),
            definition,
            planner -> {
              ComputeSpec spec = planner.spec();
              version[0] = spec.job().pin().version();
              if (!spec.onlyCounts()) {
                Flow<Part> parts = ComputeStep.handOut(spec, spec.parts());
                steps.add(parts.flatMap("ReadInputs", (part, out) -> request(spec, part, out)));
              }
              return planner.commitNothing();
            });
    Schema schema =
        ELEMENT.withOptions(
            Schema.Options.builder()
                .setOption("lance:version", Schema.FieldType.STRING, Long.toString(version[0])));
    return PipelineContext.graph(begin)
        .add(Flow.union("NoInputs", steps))
        .apply("ToRows", MapElements.into(TypeDescriptors.rows()).via(call -> call.toRow(schema)))
        .setRowSchema(schema);
  }

  private static void request(ComputeSpec spec, Part part, Consumer<Call> out) {
    long id = Addresses.of(part.fragment(), part.start());
    out.accept(new Call(id, -1, SerializableUtils.serializeToByteArray(part)));
    ComputePart task = new ComputePart(spec, part);
    if (task.isFinished()) {
      return;
    }
    BatchBuilder batch = ArrowStreams.newBuilder(spec.inputs());
    ByteWriter cells = new ByteWriter();
    try (ChosenRows rows = task.chooseRows()) {
      long position = 0;
      for (boolean more = rows.advance(); more; cells.clear()) {
        rows.cursor().write(0, spec.inputs().size(), cells);
        batch.append(new ByteReader(cells.array()));
        more = rows.advance();
        if (!more
            || batch.rows() == spec.batchRows()
            || batch.bytes() >= ComputedRows.BATCH_BYTES) {
          out.accept(new Call(id, position++, ArrowStreams.write(spec.inputs(), batch)));
        }
      }
    }
  }

  /**
   * The second half.
   *
   * @param version the one that the first half pinned; 0 if it found the job committed
   */
  public JobResult finish(PCollection<Row> answers, long version) {
    JobOptions options =
        version == 0 ? definition.options() : definition.options().withBaseVersion(version);
    return ComputePlanner.expand(
        JobInput.of(answers),
        definition.toBuilder().options(options).build(),
        planner -> planner.commit(spec -> write(spec, answers)));
  }

  private static Flow<FinishedPart> write(ComputeSpec spec, PCollection<Row> answers) {
    MapElements<Row, Call> toCalls = MapElements.into(TypeDescriptor.of(Call.class)).via(Call::of);
    Flow<FinishedPart> written =
        Flow.<Call, FinishedPart>group(
            "WriteResults",
            new BeamFlow<>(
                graph -> answers.apply("FromRows", toCalls).setCoder(new ElementCoder<>())),
            Call.class,
            Call::part,
            (all, out) -> out.accept(writePart(spec, all)));
    return ComputeStep.assembled(spec, spec.parts(), written);
  }

  private static FinishedPart writePart(ComputeSpec spec, List<Call> elements) {
    elements.sort(Comparator.comparingLong(Call::position));
    List<Answer> answers = new ArrayList<>();
    for (Call element : elements.subList(1, elements.size())) {
      try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(element.data()))) {
        while (in.available() > 0) {
          answers.add(Answer.read(in));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Part part = Keyed.deserialize(elements.get(0).data(), Part.class);
    return new ComputePart(spec, part).replay(answers);
  }
}
