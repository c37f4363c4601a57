package io.lancebeam.core.report;

import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.base.CaseFormat;

/** What a job counts. Each is a field of its report, under its name in camel case. */
public enum Count {
  ROWS_MATCHED,
  ROWS_CHANGED,
  ROWS_UNMATCHED_IN_TABLE,
  ROWS_UNMATCHED_IN_SOURCE,
  ROWS_IN_SOURCE,
  NULL_KEYS_IN_TABLE,
  NULL_KEYS_IN_SOURCE,
  ROWS_INSERTED,
  BAD_ROWS,
  ROWS_APPENDED_MEANWHILE,
  FRAGMENTS_WRITTEN,
  FRAGMENTS_REUSED,
  BYTES_WRITTEN,
  ROWS_DELETED,
  ROWS_MOVED,
  ROWS_INDEXED,
  ROWS_EXPORTED,
  FRAGMENTS_REMOVED,
  FILES_WRITTEN,
  ROWS_REMAINING,
  FRAGMENTS_SKIPPED,
  ROWS_CARRIED_OVER,
  ROWS_LEFT_STALE,
  /** Duplicate source keys whose rows differ. A job that counts any fails. */
  DUPLICATE_KEYS;

  public String fieldName() {
    return CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.LOWER_CAMEL, name());
  }
}
