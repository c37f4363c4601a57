package io.lancebeam.evolve.internal.compute;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.ValueDecoder;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import io.lancebeam.evolve.internal.fragment.LiveRows;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.roaringbitmap.RoaringBitmap;

/** Gives each row on which a function failed to an error handler. */
final class ToBadRecords extends DoFn<FinishedPart, BadRecord> {
  private final String task;
  private final JobContext job;
  private final List<Column> named;

  /** Each record also gets the named columns, which are read for the bad rows alone. */
  ToBadRecords(ComputeSpec spec, List<Column> named) {
    this.task = spec.cannotCompute();
    this.job = spec.job();
    this.named = named;
  }

  /** The same parts, whose bad rows also go to the handler. */
  Flow<FinishedPart> sendTo(ErrorHandler<BadRecord, ?> handler, Flow<FinishedPart> finished) {
    return new BeamFlow<>(
        graph -> {
          PCollection<FinishedPart> parts = graph.add(finished);
          handler.addErrorCollection(
              parts
                  .apply("BadRecords", ParDo.of(this))
                  .setCoder(BadRecord.getCoder(parts.getPipeline())));
          return parts;
        });
  }

  @ProcessElement
  public void process(@Element FinishedPart fragment, OutputReceiver<BadRecord> out) {
    List<BadRow> rows =
        fragment.outcome().badRows().stream()
            .sorted(Comparator.comparingLong(BadRow::address))
            .toList();
    if (rows.isEmpty()) {
      return;
    }
    RoaringBitmap offsets = new RoaringBitmap();
    rows.forEach(row -> offsets.add((int) Addresses.offset(row.address())));
    try (LiveRows stored =
        LiveRows.at(job.state(), job.state().fragment(fragment.fragment()), named, offsets)) {
      for (BadRow row : rows) {
        String json = named.isEmpty() ? row.input() : withNamed(row, stored);
        BadRecord.Record record =
            BadRecord.Record.builder().setHumanReadableJsonRecord(json).build();
        BadRecord.Failure failure =
            BadRecord.Failure.builder()
                .setException(row.cause())
                .setDescription(task + " at address " + Addresses.show(row.address()))
                .build();
        out.output(BadRecord.builder().setRecord(record).setFailure(failure).build());
      }
    }
  }

  private String withNamed(BadRow row, LiveRows stored) {
    ByteWriter cells = new ByteWriter();
    stored.seek(Addresses.offset(row.address()));
    stored.cursor().write(0, named.size(), cells);
    ByteReader in = new ByteReader(cells.array());
    ObjectNode json = Reports.parse(row.input());
    for (Column column : named) {
      Object value = ValueDecoder.of(column.type()).read(in);
      boolean isJson =
          value instanceof Number || value instanceof Boolean || value instanceof byte[];
      json.putPOJO(column.name(), value == null || isJson ? value : value.toString());
    }
    return json.toString();
  }
}
