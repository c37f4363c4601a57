package io.lancebeam.io.internal.provider;

import io.lancebeam.io.WriteReport;
import io.lancebeam.io.internal.report.Count;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.util.RowJson;
import org.apache.beam.sdk.util.RowJsonUtils;
import org.apache.beam.sdk.values.Row;

/** A report as a row, with the fields of its JSON. An absent count is NULL. */
final class ReportRows {
  static final Schema SCHEMA =
      Stream.of(
              fields(FieldType.STRING, Stream.of("table", "operation", "operationId")),
              fields(FieldType.BOOLEAN, Stream.of("committed", "alreadyCommitted", "dryRun")),
              fields(FieldType.INT64, Stream.of("versionRead", "versionBefore", "versionAfter")),
              fields(
                  FieldType.INT64.withNullable(true),
                  Arrays.stream(Count.values())
                      .filter(count -> count.compareTo(Count.BYTES_WRITTEN) <= 0)
                      .map(Count::fieldName)),
              fields(Option.NAMES, Stream.of("indexesLosingCoverage")),
              fields(FieldType.STRING.withNullable(true), Stream.of("join", "rewrite")),
              // New fields go last, since programs may know the others by their places.
              fields(
                  FieldType.INT64.withNullable(true),
                  Stream.of(Count.ROWS_DELETED, Count.ROWS_MOVED).map(Count::fieldName)),
              fields(Option.NAMES.withNullable(true), Stream.of("unmatchedSourceKeys")),
              fields(
                  FieldType.INT64.withNullable(true),
                  Stream.of(
                          Count.ROWS_REMAINING,
                          Count.FRAGMENTS_SKIPPED,
                          Count.ROWS_INDEXED,
                          Count.FRAGMENTS_REMOVED,
                          Count.ROWS_EXPORTED,
                          Count.FILES_WRITTEN)
                      .map(Count::fieldName)),
              fields(Option.NAMES.withNullable(true), Stream.of("indexesBuilt", "notes")))
          .flatMap(fields -> fields)
          .collect(Schema.toSchema());

  private ReportRows() {}

  private static Stream<Schema.Field> fields(FieldType type, Stream<String> names) {
    return names.map(name -> Schema.Field.of(name, type));
  }

  static Row of(WriteReport report) {
    return RowJsonUtils.jsonToRow(
        RowJsonUtils.newObjectMapperWith(RowJson.RowJsonDeserializer.forSchema(SCHEMA)),
        report.toJson());
  }
}
