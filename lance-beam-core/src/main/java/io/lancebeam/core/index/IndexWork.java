package io.lancebeam.core.index;

import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.ReplaceSegments;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.NewSegment;
import io.lancebeam.core.types.FieldPath;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the segments of some indexes, and commits them all at once.
 *
 * @param notes sentences on the indexes that it leaves alone
 */
record IndexWork(List<IndexBuild> builds, List<String> notes) implements Work<NewSegment> {
  @Override
  public Plan.Step describe() {
    return new Plan.Step(
        Plan.Stage.WRITE,
        "segments",
        builds.isEmpty()
            ? "no index needs any"
            : builds.stream()
                .map(
                    build ->
                        "%d of the %s index %s, for %d rows"
                            .formatted(
                                build.segments().size(),
                                build.index().type().label(),
                                Errors.quote(build.index().name()),
                                build.rows()))
                .collect(Collectors.joining("; ")));
  }

  @Override
  public List<Task<NewSegment>> tasks(JobContext job) {
    return job.isDryRun()
        ? List.of()
        : builds.stream().flatMap(build -> build.tasks(job).stream()).toList();
  }

  @Override
  public TaskResult count(List<NewSegment> segments) {
    return TaskResult.of(Count.ROWS_INDEXED, builds.stream().mapToLong(IndexBuild::rows).sum())
        .plus(Count.BYTES_WRITTEN, segments.stream().mapToLong(NewSegment::bytes).sum());
  }

  @Override
  public Map<String, List<String>> details(List<NewSegment> segments) {
    return Map.of(
        "indexesBuilt",
        builds.stream().map(build -> build.index().name()).toList(),
        "notes",
        Stream.concat(
                notes.stream(),
                segments.stream()
                    .filter(segment -> segment.fragments().isEmpty())
                    .map(
                        segment ->
                            "The index %s leaves out some fragments, which hold no word."
                                .formatted(Errors.quote(segment.name())))
                    .distinct())
            .toList());
  }

  @Override
  public Operation operation(JobContext job, List<NewSegment> segments) {
    List<NewSegment> built =
        segments.stream().filter(segment -> !segment.fragments().isEmpty()).toList();
    for (IndexBuild build : builds) {
      IndexDefinition index = build.index();
      Errors.require(
          !build.found().isEmpty()
              || built.stream().anyMatch(segment -> segment.name().equals(index.name())),
          "Cannot build the index %s of %s: column %s holds no word. Fill it first.",
          Errors.quote(index.name()),
          job.table(),
          Errors.quote(index.column()));
    }
    return new ReplaceSegments(
        built,
        builds.stream().flatMap(build -> build.removed().stream()).collect(Collectors.toSet()),
        builds.stream()
            .map(build -> FieldPath.columnOf(build.index().column()))
            .collect(Collectors.toSet()),
        builds.stream()
            .collect(Collectors.toMap(build -> build.index().name(), IndexBuild::found)));
  }
}
