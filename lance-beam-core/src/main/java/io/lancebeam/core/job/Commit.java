package io.lancebeam.core.job;

import io.lancebeam.core.commit.Footprint;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.report.TaskResult;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * What a job commits, and on which terms.
 *
 * @param reads the columns that the job's values depend on, beyond the pipeline's recorded scans
 * @param checkpoints folders that let a rerun reuse the job's files; deleted once it has committed
 */
public record Commit(
    Operation.Factory operation,
    Set<String> reads,
    Validation validation,
    List<String> checkpoints,
    CatchUp catchUp)
    implements Serializable {
  public static Commit of(Operation.Factory operation) {
    return new Commit(operation, Set.of(), Validation.NONE, List.of(), CatchUp.NONE);
  }

  public Commit reading(Collection<String> columns) {
    Set<String> all = new TreeSet<>(reads);
    all.addAll(columns);
    return new Commit(operation, all, validation, checkpoints, catchUp);
  }

  /** Adds a validation after the others. */
  public Commit validating(Validation next) {
    return new Commit(operation, reads, validation.andThen(next), checkpoints, catchUp);
  }

  public Commit changing(UnaryOperator<Operation.Factory> change) {
    return new Commit(change.apply(operation), reads, validation, checkpoints, catchUp);
  }

  public Commit withCheckpoints(List<String> folders) {
    return new Commit(operation, reads, validation, folders, catchUp);
  }

  public Commit with(CatchUp policy) {
    return new Commit(operation, reads, validation, checkpoints, policy);
  }

  /** What the commit of these files reads and writes. */
  public Footprint footprint(TaskResult total) {
    return catchUp.narrow(operation.of(total.written()).footprint().alsoReading(reads));
  }
}
