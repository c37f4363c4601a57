package io.lancebeam.maintain.internal.purge;

import com.fasterxml.jackson.databind.JsonNode;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.commit.Operation;
import io.lancebeam.core.commit.ReplaceSegments;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Refs;
import io.lancebeam.core.lance.workaround.ManifestFiles;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.maintain.internal.cleanup.Sweep;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The last step of a purge: it removes every version but the newest, and all files that were
 * written before the purge and that the newest does not need.
 *
 * @param soFar the report of the steps before
 */
record RemoveVersions(String soFar) implements Maintenance, Work<Integer> {

  /**
   * Refuses a table on which a tag or a branch would keep what is to be erased.
   *
   * @param kept the paths of the data files and index files that stay
   */
  static void checkNames(TableState table, Stream<String> kept) {
    Set<String> keys =
        kept.flatMap(path -> TableFiles.key(path).stream()).collect(Collectors.toSet());
    TableRef ref = table.table();
    List<String> holders = new ArrayList<>();
    for (Refs kind : Refs.values()) {
      for (Refs.Named name : kind.list(ref)) {
        if (name.branch().isEmpty() && holdsMore(ref, name.version(), keys)) {
          holders.add(
              "the " + kind.name().toLowerCase(Locale.ROOT) + " " + Errors.quote(name.name()));
        }
      }
    }
    Errors.require(
        holders.isEmpty(),
        "Cannot purge %s: rows, values or indexes that are to be erased are still held by %s. Delete those (lance-beam tag --delete, branch --delete), and purge again.",
        ref,
        String.join(", ", holders));
  }

  private static boolean holdsMore(TableRef table, long version, Set<String> kept) {
    Transactions.Transaction commit = Transactions.read(table, version);
    // Lance keeps the filter of a delete, and earlier releases of lance-beam kept unmatched keys.
    return commit.operation().equals("Delete")
        || CommitProperties.of(commit)
            .filter(job -> !Reports.parse(job.report()).path(Reports.UNMATCHED_KEYS).isEmpty())
            .isPresent()
        || Manifests.locate(table, version).stream()
            .flatMap(file -> ManifestFiles.read(table, file).files().stream())
            .anyMatch(key -> holdsValues(key) && !kept.contains(key));
  }

  private static boolean holdsValues(String path) {
    return path.startsWith("data/") || path.startsWith("_indices/");
  }

  @Override
  public Work<?> plan(JobContext job) {
    return this;
  }

  @Override
  public Plan.Step describe() {
    return new Plan.Step(Plan.Stage.WRITE, "nothing", "all earlier versions are removed");
  }

  @Override
  public List<Task<Integer>> tasks(JobContext job) {
    return List.of(this::remove);
  }

  private Integer remove(JobContext job) {
    TableRef table = job.table();
    JsonNode report = Reports.parse(soFar);
    long first = report.path("versionAfter").asLong();
    long last = report.path("indexRefresh").path("versionAfter").asLong(first);
    // The store's own clock tells which files are older than the purge.
    Instant began =
        Manifests.locate(table, first)
            .or(() -> Manifests.locate(table, job.pin().version()))
            .map(file -> file.modified().plusMillis(1))
            .orElseThrow();
    int removed = Sweep.plan(table, Instant.MAX, began).run(files -> {}).versions().size();

    // A tag, a branch or a restore may have come in between, and other tools name files as they
    // like.
    Set<String> needed = new HashSet<>();
    Manifests.list(table)
        .tailMap(last)
        .values()
        .forEach(file -> needed.addAll(ManifestFiles.read(table, file).files()));
    Set<String> present = job.state().dataFiles();
    List<String> left =
        table.storage().list(table.folder()).stream()
            .filter(file -> file.modified().isBefore(began))
            .map(file -> file.uri().substring(table.folder().length() + 1))
            .filter(
                path ->
                    holdsValues(path)
                        && TableFiles.key(path)
                            .map(key -> !needed.contains(key))
                            .orElse(
                                path.endsWith(".lance")
                                    && !present.contains(path.substring("data/".length()))))
            .toList();
    Errors.require(
        left.isEmpty(),
        "The purge of %s is not complete: the files %s may still hold erased values. A tag or a branch that was made meanwhile keeps them, or their names are not Lance's. Delete that, or them, and purge again.",
        table,
        Errors.quote(left));
    return removed;
  }

  @Override
  public Map<String, List<String>> details(List<Integer> removed) {
    return Map.of("notes", List.of("The purge removed " + removed.get(0) + " earlier versions."));
  }

  @Override
  public Operation operation(JobContext job, List<Integer> removed) {
    return new ReplaceSegments(List.of(), Set.of(), Set.of(), Map.of());
  }

  @Override
  public String report(String own) {
    return Reports.parse(soFar).set("notes", Reports.parse(own).path("notes")).toString();
  }
}
