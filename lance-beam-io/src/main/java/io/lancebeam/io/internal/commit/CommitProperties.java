package io.lancebeam.io.internal.commit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.io.internal.lance.OpenTable;
import io.lancebeam.io.internal.lance.workaround.Transactions;
import io.lancebeam.io.internal.table.Snapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a job writes into its commit's properties. This is a stored format: later releases must go
 * on reading it.
 *
 * @param checkedVersion the newest version that the job had validated when it committed
 * @param report the job's report as JSON
 * @param checkedTime when the checked version was made; empty in the commits of release 0.1.0
 * @param footprint the job's footprint as JSON, where Lance may rebase the commit; otherwise empty
 */
public record CommitProperties(
    String operationId, long checkedVersion, String report, String checkedTime, String footprint) {
  private static final String FORMAT = "lance-beam.format";
  private static final String OPERATION_ID = "lance-beam.operation-id";
  private static final String CHECKED_VERSION = "lance-beam.checked-version";
  private static final String REPORT = "lance-beam.report";

  private static final String CHECKED_TIME = "lance-beam.checked-time";
  private static final String FOOTPRINT = "lance-beam.footprint";

  public CommitProperties(String operationId, long checkedVersion, String report) {
    this(operationId, checkedVersion, report, "", "");
  }

  /** The id under which an operation's {@link Operation#prerequisite} is committed. */
  public static String prerequisiteId(String operationId) {
    return operationId + "/schema";
  }

  /** Whether the report says that the job's new fragments hold only new rows. */
  boolean movedNoRows() {
    try {
      return new ObjectMapper().readTree(report).path("rowsMoved").asLong(-1) == 0;
    } catch (JsonProcessingException damaged) {
      return false;
    }
  }

  Map<String, String> toProperties() {
    Map<String, String> properties =
        new HashMap<>(Map.of(CHECKED_TIME, checkedTime, FOOTPRINT, footprint));
    properties.values().removeIf(String::isEmpty);
    properties.putAll(
        Map.of(
            FORMAT,
            "1",
            OPERATION_ID,
            operationId,
            CHECKED_VERSION,
            Long.toString(checkedVersion),
            REPORT,
            report));
    return properties;
  }

  /** The properties of a commit that one of our jobs made. */
  public static Optional<CommitProperties> of(Transactions.Transaction transaction) {
    Map<String, String> properties = transaction.properties();
    String checked = properties.getOrDefault(CHECKED_VERSION, "");
    return Optional.ofNullable(properties.get(OPERATION_ID))
        .filter(id -> checked.matches("[0-9]{1,18}"))
        .map(
            id ->
                new CommitProperties(
                    id,
                    Long.parseLong(checked),
                    properties.getOrDefault(REPORT, "{}"),
                    properties.getOrDefault(CHECKED_TIME, ""),
                    properties.getOrDefault(FOOTPRINT, "")));
  }

  /** Looks for an operation in all retained history, from the newest version back. */
  public static Optional<Committed> find(OpenTable latest, String operationId) {
    List<Snapshot> versions = new ArrayList<>(latest.versions());
    Collections.reverse(versions);
    return versions.stream()
        .flatMap(
            version ->
                of(Transactions.read(version.table(), version.version()))
                    .filter(found -> found.operationId.equals(operationId))
                    .map(found -> new Committed(version.version(), found))
                    .stream())
        .findFirst();
  }
}
