package io.lancebeam.core.job;

import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** The tasks of a {@link Maintenance} job, and what it makes of their results. */
public interface Work<R extends Serializable> extends Serializable {
  /** What one worker does. It may be run more than once. */
  @FunctionalInterface
  interface Task<R> extends Serializable {
    R run(JobContext job);
  }

  /** Work that has no tasks, and only commits an operation. */
  static Work<String> committing(String description, Task<Operation> operation) {
    return new Work<>() {
      @Override
      public Plan.Step describe() {
        return new Plan.Step(Plan.Stage.WRITE, "nothing", description);
      }

      @Override
      public Operation operation(JobContext job, List<String> none) {
        return operation.run(job);
      }
    };
  }

  Plan.Step describe();

  /** Prepares the tasks, which may take long. A dry run's write nothing. */
  default List<Task<R>> tasks(JobContext job) {
    return List.of();
  }

  /** The counts and new files for the report. */
  default TaskResult count(List<R> results) {
    return TaskResult.EMPTY;
  }

  /** Lists for the report, by their fields' names. */
  default Map<String, List<String>> details(List<R> results) {
    return Map.of();
  }

  /** What to commit, given the results in the order of their tasks. A dry run does not ask. */
  Operation operation(JobContext job, List<R> results);
}
