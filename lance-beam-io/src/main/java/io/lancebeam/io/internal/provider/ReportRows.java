package io.lancebeam.io.internal.provider;

import io.lancebeam.core.report.Count;
import io.lancebeam.io.WriteReport;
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
                      .filter(count -> count != Count.DUPLICATE_KEYS)
                      .map(Count::fieldName)),
              fields(FieldType.STRING.withNullable(true), Stream.of("join", "rewrite")),
              fields(
                  Provider.NAMES.withNullable(true),
                  Stream.of(
                      "indexesLosingCoverage", "indexesBuilt", "unmatchedSourceKeys", "notes")))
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
