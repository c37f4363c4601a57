package io.lancebeam.evolve.internal.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.core.Parallel;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.lance.DataFiles;
import io.lancebeam.core.lance.DeletionFiles;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableColumn;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints.Earlier;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hasher;
import org.apache.beam.vendor.guava.v32_1_2_jre.com.google.common.hash.Hashing;

/**
 * Checkpoints in a folder. A checkpoint's name is a hash of all that its values depend on, so a
 * stale one is never found; its content has a checksum, so a torn one is ignored.
 *
 * @param folder this job's own folder below the user's location
 * @param inputs the table's columns that the values depend on
 * @param hashesRows whether a fragment's changes are part of its checkpoint's name too
 */
public record StoredCheckpoints(
    JobContext job, String folder, List<String> inputs, boolean hashesRows) implements Checkpoints {
  private static final int FORMAT = 3;

  /** Format 2 lacks the version that was read, and format 1 deletions too. */
  private static final Set<Integer> READABLE = Set.of(1, 2, FORMAT);

  private static final Pattern NAME = Pattern.compile("(?s).*/(\\d{1,9})-\\p{XDigit}+\\.json");
  private static final ObjectMapper JSON =
      new ObjectMapper().setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));

  /**
   * The checkpoints of a job.
   *
   * @param mode how the job writes its columns
   * @param checkpointKey every other setting that decides the values, in a text that is the same in
   *     each run
   */
  public static Checkpoints of(
      Request request,
      JobContext job,
      String mode,
      List<Column> written,
      Collection<String> reads,
      String checkpointKey) {
    Set<String> inputs = new TreeSet<>(reads);
    List<String> columns =
        written.stream()
            .map(column -> column.name() + ":" + column.type() + ":" + column.nullable())
            .toList();
    Format format = job.state().format();
    String name =
        hash(job.table().folder(), format, mode, columns, inputs, request.version(), checkpointKey);
    return new StoredCheckpoints(job, request.location() + "/" + name, List.copyOf(inputs), false);
  }

  @Override
  public Checkpoints byContent() {
    return new StoredCheckpoints(job, folder, inputs, true);
  }

  @Override
  public TaskResult write(int fragment, Supplier<SortedRows> rows, Supplier<TaskResult> write) {
    if (!hashesRows) {
      return Checkpoints.super.write(fragment, rows, write);
    }
    String part = hashOf(rows);
    return find(fragment, part)
        .map(StoredCheckpoints::reused)
        .orElseGet(() -> save(fragment, part, Checkpoint.of(write.get())))
        .result();
  }

  /** Sums a hash of each row, since those with one offset come in any order. */
  private static String hashOf(Supplier<SortedRows> changes) {
    long[] sum = new long[2];
    try (SortedRows rows = changes.get()) {
      while (rows.next()) {
        Hasher hasher = Hashing.murmur3_128().newHasher().putLong(rows.offset);
        ByteBuffer hash =
            ByteBuffer.wrap(hasher.putBytes(rows.bytes, rows.start, rows.length).hash().asBytes());
        sum[0] += hash.getLong();
        sum[1] += hash.getLong();
      }
    }
    return Arrays.toString(sum);
  }

  private static Checkpoint reused(Checkpoint found) {
    return Checkpoint.of(
        found.result().plus(Count.FRAGMENTS_REUSED, found.result().files().size()));
  }

  @Override
  public List<String> folders() {
    return List.of(folder);
  }

  @Override
  public String stagingFolder() {
    return folder + "/parts";
  }

  @Override
  public Map<Integer, Checkpoint> finishedFragments() {
    if (hashesRows) {
      return Map.of();
    }
    Set<String> present =
        storage().list(folder).stream().map(FileInfo::uri).collect(Collectors.toSet());
    Map<Integer, Checkpoint> finished = new ConcurrentHashMap<>();
    job.state().fragments().keySet().parallelStream()
        .filter(fragment -> present.contains(uri(job.state(), fragment, WHOLE)))
        .forEach(
            fragment ->
                find(fragment, WHOLE)
                    .filter(found -> found.badRows().isEmpty())
                    .map(StoredCheckpoints::reused)
                    .ifPresent(found -> finished.put(fragment, found)));
    return finished;
  }

  @Override
  public Optional<Checkpoint> find(int fragment, String part) {
    return read(uri(job.state(), fragment, part)).filter(this::hasAllFiles);
  }

  private Optional<Checkpoint> read(String uri) {
    return storage().readIfExists(uri).flatMap(StoredCheckpoints::decode);
  }

  private boolean hasAllFiles(Checkpoint found) {
    return found.result().files().stream().allMatch(file -> DataFiles.isWhole(job.table(), file))
        && DeletionFiles.missing(job.table(), found.result().deletions()).isEmpty()
        && found.runs().stream().allMatch(run -> run.isWhole(storage()));
  }

  @Override
  public Checkpoint save(int fragment, String part, Checkpoint finished) {
    Checkpoint stored =
        new Checkpoint(finished.result(), finished.runs(), finished.badRows(), nameOf(job.pin()));
    storage().write(uri(job.state(), fragment, part), out -> out.write(encode(stored)));
    return finished;
  }

  private static String nameOf(Snapshot version) {
    return version.version() + "@" + version.timestamp();
  }

  @Override
  public List<Earlier> ofChangedFragments() {
    Set<String> current =
        job.state().fragments().keySet().stream()
            .map(id -> uri(job.state(), id, WHOLE))
            .collect(Collectors.toSet());
    Map<String, Optional<Snapshot>> versions = new ConcurrentHashMap<>();
    List<Matcher> files =
        storage().list(folder).stream()
            .map(FileInfo::uri)
            .filter(uri -> !current.contains(uri))
            .map(NAME::matcher)
            .filter(Matcher::matches)
            .toList();
    return Parallel.map(files, file -> readEarlier(file, versions)).stream()
        .flatMap(Optional::stream)
        .filter(
            found ->
                !current.contains(uri(job.at(found.version()).state(), found.fragment(), WHOLE)))
        .toList();
  }

  /** The checkpoint in a file, with the version that it was computed from. */
  private Optional<Earlier> readEarlier(Matcher file, Map<String, Optional<Snapshot>> versions) {
    int fragment = Integer.parseInt(file.group(1));
    return read(file.group())
        .flatMap(
            found ->
                versions
                    .computeIfAbsent(found.read(), this::comparable)
                    .map(version -> new Earlier(version, fragment, found)));
  }

  /** The version of this name, if it is kept, and its inputs have the types that they have now. */
  private Optional<Snapshot> comparable(String name) {
    if (name.isEmpty()) {
      return Optional.empty();
    }
    long version = Long.parseLong(name.substring(0, name.indexOf('@')));
    try (OpenTable table = OpenTable.at(job.table(), version).orElse(null)) {
      return Optional.ofNullable(table)
          .filter(found -> nameOf(found.snapshot()).equals(name))
          .filter(found -> found.state().columns(inputs).equals(job.state().columns(inputs)))
          .map(OpenTable::snapshot);
    }
  }

  static byte[] encode(Checkpoint finished) {
    JsonNode body = JSON.valueToTree(finished);
    return JSON.createObjectNode()
        .put("format", FORMAT)
        .put("checksum", hash(body))
        .set("finished", body)
        .toString()
        .getBytes(UTF_8);
  }

  static Optional<Checkpoint> decode(byte[] bytes) {
    try {
      JsonNode json = JSON.readTree(bytes);
      boolean whole =
          READABLE.contains(json.path("format").asInt())
              && json.path("checksum").asText().equals(hash(json.path("finished")));
      return whole
          ? Optional.ofNullable(JSON.treeToValue(json.path("finished"), Checkpoint.class))
          : Optional.empty();
    } catch (IOException torn) {
      return Optional.empty();
    }
  }

  private String uri(TableState table, int id, String part) {
    FragmentState fragment = table.fragment(id);
    List<String> files = new ArrayList<>();
    for (String name : inputs) {
      TableColumn column = table.column(name);
      files.add(column.fieldIds() + ":" + column.column().type() + ":" + fragment.pathsOf(column));
    }
    // With no input file, any file tells this fragment from one that got its id later.
    if (inputs.stream().allMatch(name -> fragment.filesOf(table.column(name)).isEmpty())) {
      files.add(fragment.files().get(0).path());
    }
    String name = hash(fragment.physicalRows(), fragment.deletions(), files, part);
    return folder + "/" + id + "-" + name + ".json";
  }

  private Storage storage() {
    return job.table().storage();
  }

  private static String hash(Object... parts) {
    String text = Arrays.stream(parts).map(Object::toString).collect(Collectors.joining("\0"));
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32);
  }
}
