package io.lancebeam.evolve.internal.write;

import io.lancebeam.io.internal.job.JobHeader;
import io.lancebeam.io.internal.types.Column;
import java.io.Serializable;
import java.util.List;

/** The columns that a job writes into existing fragments, as the table types them. */
public record ColumnTarget(JobHeader job, List<Column> columns, Mode mode) implements Serializable {
  /** What becomes of the values that a fragment holds. */
  public enum Mode {
    /** There are none. A fragment that gets no value gets no file. */
    ADD,
    /** They are all replaced by values of a wider type. Every fragment gets a file. */
    RETYPE,
    /** They stay in the rows that get no value. */
    UPDATE,
    /** They stay wherever they are not NULL. */
    FILL
  }

  /** Whether the new file is a merge with the old values. */
  public boolean merges() {
    return mode == Mode.UPDATE || mode == Mode.FILL;
  }
}
