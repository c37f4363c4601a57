package io.lancebeam.io.internal.job;

import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.catalog.TableName;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PInput;
import org.joda.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The options that every writing transform has.
 *
 * @param baseVersion the version to work on, or 0 for the pipeline's pin
 * @param triggeringFrequency how long a stream's rows wait for their commit
 */
public record JobOptions(
    TableName table,
    @Nullable String operationId,
    Execution execution,
    long baseVersion,
    RefreshMode indexRefresh,
    @Nullable Duration triggeringFrequency)
    implements Serializable {
  public static JobOptions of(TableName table) {
    Errors.require(
        !table.isReadOnly(),
        "Cannot write to %s: a table at a version or tag is read-only. Leave the version or tag out.",
        table);
    return reading(table);
  }

  /** For a job that leaves its table as it is, and so may be on any version. */
  public static JobOptions reading(TableName table) {
    return new JobOptions(table, null, Execution.COMMIT, 0, RefreshMode.WHERE_NEEDED, null);
  }

  public JobOptions withIndexRefresh(boolean refresh) {
    return new JobOptions(
        table,
        operationId,
        execution,
        baseVersion,
        refresh ? RefreshMode.ALL : RefreshMode.NEVER,
        triggeringFrequency);
  }

  public JobOptions withOperationId(String id) {
    Errors.require(
        id != null && !id.isBlank() && id.length() <= 1024,
        "An operation id must have 1 to 1024 characters.");
    return new JobOptions(table, id, execution, baseVersion, indexRefresh, triggeringFrequency);
  }

  public JobOptions withDryRun() {
    return new JobOptions(
        table, operationId, Execution.DRY_RUN, baseVersion, indexRefresh, triggeringFrequency);
  }

  public JobOptions withBaseVersion(long version) {
    Errors.require(version >= 1, "A version must be 1 or more, but is %s.", version);
    return new JobOptions(
        table, operationId, execution, version, indexRefresh, triggeringFrequency);
  }

  public JobOptions withTriggeringFrequency(Duration frequency) {
    Errors.require(
        frequency.getMillis() > 0,
        "The triggering frequency must be 1 ms or more, but is %s.",
        frequency);
    return new JobOptions(table, operationId, execution, baseVersion, indexRefresh, frequency);
  }

  /** Whether a job on this input commits in batches. A bounded input makes one commit. */
  public boolean streams(PInput input) {
    return triggeringFrequency != null
        && input instanceof PCollection<?> rows
        && rows.isBounded() == PCollection.IsBounded.UNBOUNDED;
  }

  public void populate(DisplayData.Builder display) {
    display
        .add(DisplayData.item("table", table.toString()).withLabel("Lance table"))
        .addIfNotNull(DisplayData.item("operationId", operationId))
        .addIfNotNull(DisplayData.item("triggeringFrequency", triggeringFrequency))
        .addIfNotDefault(DisplayData.item("dryRun", execution == Execution.DRY_RUN), false);
  }
}
