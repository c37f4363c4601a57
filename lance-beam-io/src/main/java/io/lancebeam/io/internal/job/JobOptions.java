package io.lancebeam.io.internal.job;

import io.lancebeam.io.LanceTable;
import io.lancebeam.io.internal.Errors;
import java.io.Serializable;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.jspecify.annotations.Nullable;

/** The options that every writing transform has. */
public record JobOptions(LanceTable table, @Nullable String operationId, boolean dryRun)
    implements Serializable {
  public static JobOptions of(LanceTable table) {
    Errors.require(
        !table.name().isReadOnly(),
        "Cannot write to %s: a table at a version or tag is read-only. Leave the version or tag out.",
        table);
    return new JobOptions(table, null, false);
  }

  public JobOptions withOperationId(String id) {
    Errors.require(
        id != null && !id.isBlank() && id.length() <= 1024,
        "An operation id must have 1 to 1024 characters.");
    return new JobOptions(table, id, dryRun);
  }

  public JobOptions withDryRun() {
    return new JobOptions(table, operationId, true);
  }

  public void populate(DisplayData.Builder display) {
    display
        .add(DisplayData.item("table", table.toString()).withLabel("Lance table"))
        .addIfNotNull(DisplayData.item("operationId", operationId))
        .addIfNotDefault(DisplayData.item("dryRun", dryRun), false);
  }
}
