package io.lancebeam.core.index;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.FieldPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Makes all indexes cover all rows with their present values, and brings back those that went with
 * a job of an earlier release.
 */
public record RefreshIndexes() implements Maintenance {
  /** The job's name in its report. */
  public static final String OPERATION = "refresh-indexes";

  /** How many versions are searched for an index that was dropped. */
  private static final int MAX_VERSIONS = 1000;

  @Override
  public Work<?> plan(JobContext job) {
    return plan(job.state(), job.state().indexNames(), droppedEarlier(job.state()));
  }

  /**
   * Refreshes some of a table's indexes, and builds again those of the lost ones that it still
   * lacks.
   */
  static IndexWork plan(TableState table, Collection<String> names, List<IndexDefinition> lost) {
    List<IndexBuild> builds = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (String name : names) {
      Optional<IndexDefinition> index = Indexes.definition(table, name);
      index.ifPresent(found -> builds.add(IndexBuild.refresh(table, found)));
      if (index.isEmpty() && table.coverageOf(name).size() < table.fragments().size()) {
        notes.add(
            "The index %s lacks rows, but is of a kind that lance-beam cannot build. Bring it up to date with Lance's optimize_indices."
                .formatted(Errors.quote(name)));
      }
    }
    lost.stream()
        .filter(index -> table.segmentsOf(index.name()).isEmpty() && suits(table, index))
        .forEach(index -> builds.add(IndexBuild.whole(table, index)));
    builds.removeIf(IndexBuild::isEmpty);
    builds.removeIf(
        build -> {
          Optional<String> obstacle = build.obstacle(table);
          obstacle.ifPresent(
              reason ->
                  notes.add(
                      "The index %s was not rebuilt: %s. Then refresh it; or drop it."
                          .formatted(Errors.quote(build.index().name()), reason)));
          return obstacle.isPresent();
        });
    return new IndexWork(builds, notes);
  }

  private static boolean suits(TableState table, IndexDefinition index) {
    return table
        .find(FieldPath.columnOf(index.column()))
        .flatMap(column -> FieldPath.find(column.column(), index.column()))
        .map(field -> field.field().type())
        .filter(
            type ->
                index.type().refusal(type).isEmpty()
                    && type.size() % Math.max(1, index.subVectors()) == 0)
        .isPresent();
  }

  /** The vector indexes that went with a commit of an earlier release, which its report holds. */
  private static List<IndexDefinition> dropped(String report) {
    return Streams.stream(Reports.parse(report).path("droppedIndexes"))
        .map(json -> new ObjectMapper().convertValue(json, IndexDefinition.class))
        .toList();
  }

  /** The indexes that such commits dropped, and that nobody has built again since. */
  private static List<IndexDefinition> droppedEarlier(TableState table) {
    OpenTable newest = OpenTable.shared(table.snapshot());
    long last = table.snapshot().version();
    Map<String, IndexDefinition> lost = new TreeMap<>();
    for (Transactions.Entry entry :
        Transactions.history(table.table(), last - MAX_VERSIONS + 1, last)) {
      Transactions.Transaction commit = entry.transaction();
      if (Set.of("Overwrite", "Restore").contains(commit.operation())) {
        lost.clear();
      } else if (commit.operation().equals("CreateIndex") && !lost.isEmpty()) {
        try (OpenTable then = newest.checkout(entry.snapshot().version()).orElse(null)) {
          (then == null ? List.<String>of() : then.state().indexNames()).forEach(lost::remove);
        }
      }
      CommitProperties.of(commit)
          .ifPresent(job -> dropped(job.report()).forEach(index -> lost.put(index.name(), index)));
    }
    return List.copyOf(lost.values());
  }
}
