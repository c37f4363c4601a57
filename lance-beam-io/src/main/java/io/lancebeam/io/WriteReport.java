package io.lancebeam.io;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.Errors;
import io.lancebeam.core.report.Count;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a job did. Its counts come from the data that was committed, so retries do not inflate them.
 * A count that a job cannot know, or that does not apply to it, is absent.
 */
public final class WriteReport implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ObjectNode json;

  private WriteReport(ObjectNode json) {
    this.json = json;
  }

  /** Reads what {@link #toJson} wrote, in this release or an earlier one. */
  public static WriteReport fromJson(String json) {
    try {
      if (new ObjectMapper().readTree(json) instanceof ObjectNode report) {
        return new WriteReport(report);
      }
    } catch (JsonProcessingException e) {
      // Refused below.
    }
    throw Errors.invalid("%s is not a report.", Errors.quote(json));
  }

  /** One JSON object on one line, with a field for each getter that has a value. */
  public String toJson() {
    return json.toString();
  }

  /** The table's location. */
  public String getTable() {
    return json.path("table").asText();
  }

  /**
   * One of {@code create}, {@code append}, {@code overwrite}, {@code add-columns}, {@code
   * update-columns}, {@code upsert}, {@code merge}, {@code delete}, {@code compute} and {@code
   * alter}; or of {@code LanceMaintain}: {@code index}, {@code refresh-indexes}, {@code
   * drop-index}, {@code compact}, {@code restore}, {@code undo} and {@code export}.
   */
  public String getOperation() {
    return json.path("operation").asText();
  }

  /** The user's operation id, or else a random one. */
  public String getOperationId() {
    return json.path("operationId").asText();
  }

  /** Whether a version holds the job's work. False for a dry run, and if nothing changed. */
  public boolean isCommitted() {
    return json.path("committed").asBoolean();
  }

  /** Whether this run did nothing, and the report is an earlier run's under the same id. */
  public boolean isAlreadyCommitted() {
    return json.path("alreadyCommitted").asBoolean();
  }

  /** Whether the job only counted and checked. */
  public boolean isDryRun() {
    return json.path("dryRun").asBoolean();
  }

  /** The version that the job pinned; 0 if there was no table. */
  public long getVersionRead() {
    return json.path("versionRead").asLong();
  }

  /** The version that the commit followed: later than the one read if the job rebased. */
  public long getVersionBefore() {
    return json.path("versionBefore").asLong();
  }

  /** The version that the job made, or the one before if it made none. */
  public long getVersionAfter() {
    return json.path("versionAfter").asLong();
  }

  /**
   * How the job found its rows: {@code index}, {@code filter}, {@code broadcast}, {@code
   * keys-first}, {@code lookup}, {@code buckets} or {@code addresses}. Later releases may add
   * names.
   */
  public Optional<String> getJoin() {
    return Optional.ofNullable(json.path("join").textValue());
  }

  /**
   * How the job wrote changes to the table's rows: {@code columns}, {@code rows}, {@code auto}, or
   * {@code deletions} if it only deletes.
   */
  public Optional<String> getRewrite() {
    return Optional.ofNullable(json.path("rewrite").textValue());
  }

  /** The table's rows that a source row matched, or that were computed or deleted by a filter. */
  public OptionalLong getRowsMatched() {
    return count(Count.ROWS_MATCHED);
  }

  /** The matched rows that now differ from before. Absent in a dry run of a user's function. */
  public OptionalLong getRowsChanged() {
    return count(Count.ROWS_CHANGED);
  }

  /** The table's other rows. */
  public OptionalLong getRowsUnmatchedInTable() {
    return count(Count.ROWS_UNMATCHED_IN_TABLE);
  }

  /** The source's rows that matched no row, inserted ones and those with a NULL key included. */
  public OptionalLong getRowsUnmatchedInSource() {
    return count(Count.ROWS_UNMATCHED_IN_SOURCE);
  }

  /** All of the source's rows. */
  public OptionalLong getRowsInSource() {
    return count(Count.ROWS_IN_SOURCE);
  }

  /** The table's rows with NULL in a part of their key. */
  public OptionalLong getNullKeysInTable() {
    return count(Count.NULL_KEYS_IN_TABLE);
  }

  /** The source's rows with NULL in a part of their key. */
  public OptionalLong getNullKeysInSource() {
    return count(Count.NULL_KEYS_IN_SOURCE);
  }

  /** The rows on which a computing function failed. */
  public OptionalLong getBadRows() {
    return count(Count.BAD_ROWS);
  }

  /**
   * The rows that a rerun would compute: those over the row limit, bad rows, and those that were
   * skipped or left stale. It is present if the job computes only stale or NULL rows, or has a row
   * limit.
   */
  public OptionalLong getRowsRemaining() {
    return count(Count.ROWS_REMAINING);
  }

  /** With {@code skipConflicts}, the fragments in which rows kept the values of another writer. */
  public long getFragmentsSkipped() {
    return count(Count.FRAGMENTS_SKIPPED).orElse(0);
  }

  /**
   * The rows whose values followed them to where other writers had moved them. A row that moved
   * twice counts twice.
   */
  public long getRowsCarriedOver() {
    return count(Count.ROWS_CARRIED_OVER).orElse(0);
  }

  /**
   * At most so many rows did not get their value, since another writer changed their key or inputs
   * while the job ran. Run the job again for them.
   */
  public long getRowsLeftStale() {
    return count(Count.ROWS_LEFT_STALE).orElse(0);
  }

  /** The new rows. */
  public long getRowsInserted() {
    return count(Count.ROWS_INSERTED).orElse(0);
  }

  /** The deleted rows. Moved rows are not among them. */
  public long getRowsDeleted() {
    return count(Count.ROWS_DELETED).orElse(0);
  }

  /** The changed rows that were written anew, whole, and so have another address now. */
  public long getRowsMoved() {
    return count(Count.ROWS_MOVED).orElse(0);
  }

  /**
   * Up to ten of the source's keys that matched no row, as text. A commit does not store them, so a
   * report from the history has none.
   */
  public List<String> getUnmatchedSourceKeys() {
    return texts("unmatchedSourceKeys");
  }

  /** The rows that other writers appended while the job ran, and that it left alone. */
  public long getRowsAppendedMeanwhile() {
    return count(Count.ROWS_APPENDED_MEANWHILE).orElse(0);
  }

  /** The fragments for which this run wrote a file. */
  public long getFragmentsWritten() {
    return count(Count.FRAGMENTS_WRITTEN).orElse(0);
  }

  /** The fragments whose file came from a checkpoint. */
  public long getFragmentsReused() {
    return count(Count.FRAGMENTS_REUSED).orElse(0);
  }

  /**
   * The size of the new data and deletion files, without the large blobs that Lance keeps beside
   * them.
   */
  public long getBytesWritten() {
    return count(Count.BYTES_WRITTEN).orElse(0);
  }

  /**
   * The indexes that no longer cover the rewritten fragments, or that went with a dropped column.
   * Unless {@link #getIndexRefresh} has rebuilt them, queries get slower.
   */
  public List<String> getIndexesLosingCoverage() {
    return texts("indexesLosingCoverage");
  }

  /**
   * The report of the refresh of indexes that followed the job, if it had anything to do or to say.
   */
  public Optional<WriteReport> getIndexRefresh() {
    return json.path("indexRefresh") instanceof ObjectNode refresh
        ? Optional.of(new WriteReport(refresh))
        : Optional.empty();
  }

  /** The indexes that the job built, in whole or in part. */
  public List<String> getIndexesBuilt() {
    return texts("indexesBuilt");
  }

  /** The rows that went into new segments of indexes; a row counts once for each index. */
  public OptionalLong getRowsIndexed() {
    return count(Count.ROWS_INDEXED);
  }

  /** The fragments that a compaction replaced. */
  public OptionalLong getFragmentsRemoved() {
    return count(Count.FRAGMENTS_REMOVED);
  }

  /** The rows that an export wrote. */
  public OptionalLong getRowsExported() {
    return count(Count.ROWS_EXPORTED);
  }

  /** The files of rows that an export wrote. */
  public OptionalLong getFilesWritten() {
    return count(Count.FILES_WRITTEN);
  }

  /** What a job of {@code LanceMaintain} left alone and why, a sentence each. */
  public List<String> getNotes() {
    return texts("notes");
  }

  private List<String> texts(String field) {
    List<String> texts = new ArrayList<>();
    json.path(field).forEach(text -> texts.add(text.asText()));
    return List.copyOf(texts);
  }

  private OptionalLong count(Count count) {
    JsonNode value = json.path(count.fieldName());
    return value.isNumber() ? OptionalLong.of(value.asLong()) : OptionalLong.empty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WriteReport that && json.equals(that.json);
  }

  @Override
  public int hashCode() {
    return json.hashCode();
  }

  @Override
  public String toString() {
    return toJson();
  }
}
