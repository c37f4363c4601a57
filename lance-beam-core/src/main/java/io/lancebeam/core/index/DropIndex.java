package io.lancebeam.core.index;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.ReplaceSegments;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Removes an index. Earlier versions keep it. */
public record DropIndex(String name) implements Maintenance {

  @Override
  public Work<?> plan(JobContext job) {
    List<String> names = job.state().indexNames();
    Errors.require(
        names.contains(name),
        "There is no index %s in %s. Its indexes are [%s].",
        Errors.quote(name),
        job.table(),
        Errors.quote(names));
    Set<UUID> segments = ReplaceSegments.segmentsOf(job.state(), name);
    return Work.committing(
        "the index " + Errors.quote(name) + " is dropped",
        any -> new ReplaceSegments(List.of(), segments, Set.of(), Map.of(name, segments)));
  }
}
