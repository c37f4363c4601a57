package io.lancebeam.evolve.internal.compute;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The outcome of a fragment, or of one part of it. */
record FinishedPart(int fragment, Checkpoint outcome) implements Serializable {
  /** Writes its bad rows into the folder, if there is one, and returns its files and counts. */
  TaskResult report(@Nullable String folder, JobContext job) {
    List<Checkpoint.BadRow> bad = outcome.badRows();
    BadRowPolicy.write(bad.stream().map(FinishedPart::toJson), folder, job);
    return outcome
        .result()
        .plus(Count.BAD_ROWS, bad.size())
        .plus(TaskResult.ofExamples(bad.stream().limit(1).map(BadRowLimit::example).toList()));
  }

  private static String toJson(Checkpoint.BadRow row) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().set("row", Reports.parse(row.input()));
    return json.put("cause", row.cause()).toString();
  }
}
