package io.lancebeam.core.commit;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.lancebeam.core.lance.workaround.Transactions;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What a job writes into its commit's properties. This is a stored format: later releases must go
 * on reading it.
 *
 * @param checkedVersion the newest version that the job had validated when it committed
 * @param report the job's report as JSON
 * @param checkedTime when the checked version was made; empty in the commits of release 0.1.0
 * @param digest see {@link JobId}; empty in the commits of releases that kept no {@link
 *     OperationIds}
 */
public record CommitProperties(
    String operationId, long checkedVersion, String report, String checkedTime, String digest) {
  private static final String FORMAT = "lance-beam.format";
  private static final String OPERATION_ID = "lance-beam.operation-id";
  private static final String CHECKED_VERSION = "lance-beam.checked-version";
  private static final String REPORT = "lance-beam.report";

  private static final String CHECKED_TIME = "lance-beam.checked-time";
  private static final String DIGEST = "lance-beam.job-digest";

  public CommitProperties(String operationId, long checkedVersion, String report) {
    this(operationId, checkedVersion, report, "", "");
  }

  /** The job's name in its report; empty if that is damaged. */
  String operation() {
    return field("operation").asText();
  }

  /** Whether the report says that the job's new fragments hold only new rows. */
  boolean movedNoRows() {
    return field("rowsMoved").asLong(-1) == 0;
  }

  private JsonNode field(String name) {
    try {
      return new ObjectMapper().readTree(report).path(name);
    } catch (JsonProcessingException damaged) {
      return MissingNode.getInstance();
    }
  }

  Map<String, String> toProperties() {
    Map<String, String> properties =
        new HashMap<>(Map.of(CHECKED_TIME, checkedTime, DIGEST, digest));
    properties.values().removeIf(String::isEmpty);
    properties.put(FORMAT, "1");
    properties.put(OPERATION_ID, operationId);
    properties.put(CHECKED_VERSION, Long.toString(checkedVersion));
    properties.put(REPORT, report);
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
                    properties.getOrDefault(DIGEST, "")));
  }
}
