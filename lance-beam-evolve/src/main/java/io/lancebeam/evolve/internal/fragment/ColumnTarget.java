package io.lancebeam.evolve.internal.fragment;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.Schemas;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import io.lancebeam.evolve.internal.checkpoint.StoredCheckpoints;
import java.io.Serializable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The columns that a job writes into existing fragments, as the table types them. */
public record ColumnTarget(JobContext job, List<Column> columns, Mode mode)
    implements Serializable {
  /** What becomes of the values that a fragment holds. The names go into those of checkpoints. */
  public enum Mode {
    /** There are none. A fragment that gets no value gets no file. */
    ADD,
    /** They take another type, or their structs get new fields. Every fragment gets a file. */
    RETYPE,
    /** They stay in the rows that get no value. */
    UPDATE,
    /** They stay wherever they are not NULL. */
    FILL
  }

  /** Refuses existing columns that Lance cannot read, or new ones that it cannot store. */
  public void validate() {
    if (merges()) {
      Scanners.check(new Scan(job.pin(), columns, null));
    } else {
      Schemas.check(columns, job.state().format(), job.table());
    }
  }

  /** The writer of all these columns. It makes one pass over the rows. */
  public FragmentWriter writer() {
    return merges()
        ? (fragment, rows) -> UpdatedColumnFile.write(this, fragment, rows.get())
        : new NewColumns(this);
  }

  /**
   * The job's checkpoints. A dry run has none.
   *
   * @param checkpointKey every other setting that decides the values, in a text that is the same in
   *     each run
   */
  public Checkpoints checkpoints(
      Optional<Checkpoints.Request> request, Collection<String> reads, String checkpointKey) {
    List<String> inputs =
        Stream.concat(reads.stream(), merges() ? Column.names(columns).stream() : Stream.empty())
            .filter(name -> job.state().find(name).isPresent())
            .toList();
    return request
        .filter(any -> !job.isDryRun())
        .map(given -> StoredCheckpoints.of(given, job, mode.name(), columns, inputs, checkpointKey))
        .orElseGet(() -> new Checkpoints.None(job));
  }

  public Plan.Step describe() {
    return new Plan.Step(
        Plan.Stage.WRITE,
        "columns",
        "a file of %s for each fragment that changes"
            .formatted(Errors.quote(Column.names(columns))));
  }

  /** Renumbers the fields of files that hold only a part of these columns, as if they held all. */
  TaskResult numbered(TaskResult written, List<Column> part) {
    TableState table = job.state();
    List<Integer> places;
    if (merges()
        && part.stream().allMatch(column -> table.column(column.name()).column().equals(column))) {
      Map<Integer, Integer> placeOfId = new HashMap<>();
      table.fieldIds(columns).forEach(id -> placeOfId.put(id, placeOfId.size()));
      places = table.fieldIds(part).stream().map(id -> requireNonNull(placeOfId.get(id))).toList();
    } else {
      places = Schemas.places(columns, part, table.format());
    }
    return written.withFiles(
        written.files().stream().map(file -> file.renumbered(places::get)).toList());
  }

  /** Whether the new file is a merge with the old values. */
  private boolean merges() {
    return mode == Mode.UPDATE || mode == Mode.FILL;
  }
}
