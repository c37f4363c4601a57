package io.lancebeam.core.commit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Parallel;
import io.lancebeam.core.lance.workaround.Manifests;
import io.lancebeam.core.lance.workaround.TableFiles;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The operation ids of the commits that a version descends from. They are JSON in the table's
 * metadata, a stored format. Every writer carries that on, so a cleanup loses no id, and a restore
 * forgets those of the versions that it takes back.
 *
 * @param version the version that this record was written for; other writers made those after it
 * @param unsearched the first and last version of each run that other writers made, and in which an
 *     earlier release of lance-beam may therefore have left an id
 * @param ids the latest entries, by a hash of their ids
 * @param file the path of a file that holds the older entries, if there are any
 */
public record OperationIds(
    int format, long version, List<List<Long>> unsearched, Map<String, Entry> ids, String file) {
  private static final int FORMAT = 1;
  private static final int MAX_IN_MANIFEST = 64;
  private static final int MAX_RUNS = 16;

  /** For more versions than this, a listing tells which are left sooner than reading them all. */
  private static final int MAX_UNLISTED = 16;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final OperationIds NONE = new OperationIds(FORMAT, 0, List.of(), Map.of(), "");

  /** A job searches when it is planned, and again when it commits. */
  private static final Cache<Snapshot, Search> SEARCHES =
      Caffeine.newBuilder().maximumSize(4).build();

  /** By their paths, which are unique. */
  private static final Cache<String, OperationIds> FILES =
      Caffeine.newBuilder().maximumSize(4).build();

  /**
   * A commit under an id. See {@link JobId}.
   *
   * @param version 0 if an undo has taken it back
   */
  @JsonFormat(shape = JsonFormat.Shape.ARRAY)
  @JsonPropertyOrder({"version", "operation", "digest"})
  public record Entry(long version, String operation, String digest) {
    static final Entry UNDONE = new Entry(0, "", "");
  }

  /** What a search of the versions of other writers found, up to a version. */
  record Search(long through, Map<String, Entry> found) {
    static final Search NONE = new Search(0, Map.of());
  }

  /** The commit under a job's id that a version descends from. Another job's is refused. */
  public static Optional<Entry> find(Snapshot snapshot, JobId job) {
    Optional<Entry> found =
        of(snapshot)
            .entry(snapshot, key(job.id()))
            .or(() -> Optional.ofNullable(search(snapshot, job).found().get(key(job.id()))))
            .filter(entry -> entry.version() > 0);
    found.ifPresent(
        entry ->
            job.checkSameAs(entry.operation(), entry.digest(), entry.version(), snapshot.table()));
    return found;
  }

  /** The entry of an id, with no search and whatever its job. */
  public static Optional<Entry> recorded(Snapshot snapshot, String id) {
    return of(snapshot).entry(snapshot, key(id));
  }

  static String key(String id) {
    return JobId.hash(id, 15);
  }

  /** The record of a version, with the versions after its writing as unsearched. */
  private static OperationIds of(Snapshot snapshot) {
    OperationIds stored =
        Manifests.metadata(snapshot, TableFiles.OPERATION_IDS)
            .map(json -> parse(json.getBytes(UTF_8), snapshot))
            .orElse(NONE);
    List<List<Long>> runs = new ArrayList<>(stored.unsearched);
    if (stored.version < snapshot.version()) {
      runs.add(List.of(stored.version + 1, snapshot.version()));
    }
    return new OperationIds(FORMAT, snapshot.version(), runs, stored.ids, stored.file);
  }

  private static OperationIds parse(byte[] json, Snapshot snapshot) {
    try {
      JsonNode tree = JSON.readTree(json);
      if (tree.path("format").asInt() == FORMAT) {
        return JSON.readerFor(OperationIds.class)
            .with(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
            .readValue(tree);
      }
    } catch (IOException damaged) {
      // Refused below.
    }
    throw Errors.invalid(
        "Cannot read the operation ids of %s: they are damaged, or of a newer release of lance-beam. Use that release, or remove the table metadata %s to forget them.",
        snapshot.table(), TableFiles.OPERATION_IDS);
  }

  private Optional<Entry> entry(Snapshot snapshot, String key) {
    return Optional.ofNullable(ids.get(key))
        .or(() -> Optional.ofNullable(older(snapshot).get(key)));
  }

  private Map<String, Entry> older(Snapshot snapshot) {
    return file.isEmpty() ? Map.of() : FILES.get(file, any -> readFile(snapshot)).ids;
  }

  private OperationIds readFile(Snapshot snapshot) {
    return TableFiles.locations(snapshot, file)
        .flatMap(uri -> snapshot.table().storage().readIfExists(uri).stream())
        .map(json -> parse(json, snapshot))
        .findFirst()
        .orElseThrow(
            () ->
                Errors.invalid(
                    "The file %s of %s is missing. It holds older operation ids: put it back, or remove the table metadata %s to forget them.",
                    file, snapshot.table(), TableFiles.OPERATION_IDS));
  }

  /** Reads the ids that earlier releases left in commit properties, if the job may have one. */
  static Search search(Snapshot snapshot, JobId job) {
    return job.isUsers() ? SEARCHES.get(snapshot, OperationIds::search) : Search.NONE;
  }

  private static Search search(Snapshot snapshot) {
    TableRef table = snapshot.table();
    List<List<Long>> runs = of(snapshot).unsearched;
    Stream<Long> candidates =
        runs.stream().mapToLong(run -> run.get(1) - run.get(0) + 1).sum() <= MAX_UNLISTED
            ? runs.stream().flatMap(run -> LongStream.rangeClosed(run.get(0), run.get(1)).boxed())
            : Manifests.list(table).keySet().stream()
                .filter(
                    number ->
                        runs.stream()
                            .anyMatch(run -> run.get(0) <= number && number <= run.get(1)));
    List<Long> versions = candidates.sorted(Comparator.reverseOrder()).toList();
    List<Transactions.Transaction> commits =
        Parallel.map(versions, number -> Transactions.read(table, number));
    Map<String, Entry> found = new HashMap<>();
    long newest = snapshot.version();
    for (int i = 0; i < versions.size(); i++) {
      long number = versions.get(i);
      if (number <= newest) {
        CommitProperties commit = CommitProperties.of(commits.get(i)).orElse(null);
        if (commit != null
            && commit.digest().isEmpty()
            && JobId.batchOf(commit.operationId()).isEmpty()) {
          found.putIfAbsent(key(commit.operationId()), new Entry(number, commit.operation(), ""));
        }
        // The versions between a restore and the version that it restored are taken back.
        newest = commits.get(i).restored() > 0 ? commits.get(i).restored() : newest;
      }
    }
    return new Search(snapshot.version(), found);
  }

  /**
   * The table metadata of a commit. It may write a new file of the older entries.
   *
   * @param origin the version that the commit derives from
   * @param next the version that it makes
   * @param added the entries that it sets, by their keys
   */
  static Map<String, String> after(
      Snapshot origin, long next, Search search, Map<String, Entry> added) {
    OperationIds before = of(origin);
    List<List<Long>> runs =
        before.unsearched.stream()
            .filter(run -> run.get(1) > search.through())
            .map(run -> List.of(Math.max(run.get(0), search.through() + 1), run.get(1)))
            .toList();
    if (runs.size() > MAX_RUNS) {
      runs = List.of(List.of(runs.get(0).get(0), runs.get(runs.size() - 1).get(1)));
    }
    Map<String, Entry> ids = new TreeMap<>(search.found());
    ids.putAll(before.ids);
    ids.putAll(added);
    String file = before.file;
    if (ids.size() > MAX_IN_MANIFEST) {
      Map<String, Entry> all = new TreeMap<>(before.older(origin));
      all.putAll(ids);
      file = TableFiles.newOperationIdsFile();
      OperationIds older = new OperationIds(FORMAT, next, List.of(), all, "");
      TableRef table = origin.table();
      table
          .storage()
          .write(table.uri() + "/" + file, out -> out.write(JSON.writeValueAsBytes(older)));
      ids = added;
    }
    return Map.of(
        TableFiles.OPERATION_IDS,
        JSON.valueToTree(new OperationIds(FORMAT, next, runs, ids, file)).toString());
  }
}
