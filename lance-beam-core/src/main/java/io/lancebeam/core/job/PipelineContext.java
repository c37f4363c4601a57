package io.lancebeam.core.job;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.lancebeam.core.Errors;
import io.lancebeam.core.Vocabulary;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.report.Launcher;
import io.lancebeam.core.report.Outcomes;
import io.lancebeam.core.runner.BeamGraph;
import io.lancebeam.core.runner.Runners;
import io.lancebeam.core.source.Source;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.values.PInput;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** What one pipeline knows about its tables while it is being built. */
public final class PipelineContext implements Source.Tables {
  private static final Cache<Pipeline, PipelineContext> BY_PIPELINE =
      Caffeine.newBuilder().weakKeys().build();

  private final String id = UUID.randomUUID().toString();
  private final Instant now = Instant.now();

  /** Null if all options have their defaults. */
  private final @Nullable PipelineOptions options;

  private final boolean isStandalone;
  private final Map<String, Snapshot> pins = new HashMap<>();
  private final Set<String> written = new HashSet<>();
  private final Map<String, Set<String>> reads = new HashMap<>();
  private final Set<String> addressed = new TreeSet<>();

  /** Reaches the report location. It is the written table's, never a source's. */
  private Storage storage = Storage.AMBIENT;

  private @Nullable Launcher launcher;
  private final Set<String> notes = new LinkedHashSet<>();
  private long bytesScanned;
  private boolean ran;
  private @Nullable RuntimeException runFailure;
  private Vocabulary vocabulary = Vocabulary.JAVA;

  private PipelineContext(@Nullable PipelineOptions options, boolean isStandalone) {
    this.isStandalone = isStandalone;
    this.options = options;
  }

  public static PipelineContext of(Pipeline pipeline) {
    return BY_PIPELINE.get(
        pipeline,
        key -> {
          Runners.check(pipeline.getOptions());
          return new PipelineContext(pipeline.getOptions(), false);
        });
  }

  /** Runs the pipeline and waits for it, unless that has been done. Gives what it failed with. */
  public synchronized Optional<RuntimeException> runOnce(Pipeline pipeline) {
    if (!ran) {
      ran = true;
      try {
        PipelineResult.State state = pipeline.run().waitUntilFinish();
        if (state != PipelineResult.State.DONE) {
          runFailure = new IllegalStateException("The pipeline ended in the state " + state + ".");
        }
      } catch (RuntimeException e) {
        runFailure = e;
      }
    }
    return Optional.ofNullable(runFailure);
  }

  /** Refuses a job that would never run. */
  public synchronized void checkNotRun() {
    Errors.require(!ran, "This pipeline has run already. Create a new one for a further job.");
  }

  /** Pins for work that stays in this process, outside any pipeline. */
  public static PipelineContext standalone() {
    return standalone(null);
  }

  /** The same with a user's options. */
  public static PipelineContext standalone(@Nullable PipelineOptions options) {
    return new PipelineContext(options, true);
  }

  /** Adds flows to the transform that was applied to this input. */
  public static BeamGraph graph(PInput input) {
    return new BeamGraph(input, of(input.getPipeline()).outcomes());
  }

  /**
   * Whether a shuffle's group is known to reach its reducer without all being on the heap at once.
   */
  public boolean streamsGroups() {
    return isStandalone || Runners.isSparkRunner(requireNonNull(options));
  }

  /** Whether any table that it has pinned is in an object store. */
  public boolean pinsRemoteTable() {
    return pins.values().stream().anyMatch(pin -> !Storage.isLocal(pin.table().uri()));
  }

  /** The number of fragments in all the versions that it has pinned. */
  public long fragmentsPinned() {
    return pins.values().stream()
        .filter(Snapshot::exists)
        .mapToLong(pin -> existing(pin).fragments().size())
        .sum();
  }

  /** The version to read: the one that the user named, or else this pipeline's pin. */
  @Override
  public TableState read(TableName name) {
    reach(name);
    TableRef ref = name.locate();
    Snapshot snapshot = name.namedVersion(ref).orElseGet(() -> pin(ref));

    return existing(snapshot);
  }

  /** Keeps credentials out of a job's graph, which a cluster stores and shows to its users. */
  @Override
  public void reach(TableName table) {
    if (!isStandalone) {
      checkSecrets(requireNonNull(options), table.storage(), table);
      Optional.ofNullable(table.namespace())
          .ifPresent(
              namespace -> checkSecrets(requireNonNull(options), namespace.properties(), table));
    }
  }

  private static void checkSecrets(PipelineOptions options, Storage storage, TableName owner) {
    List<String> secrets = storage.literalSecrets();
    Errors.require(
        secrets.isEmpty()
            || Runners.isLocal(options)
            || options.as(JobSettings.class).getLanceAllowSecretsInJob(),
        "The options %s of %s hold secrets, which the runner would store with the job's graph. Give each as env:NAME, and set that environment variable for the launcher and the workers. To send them anyway, set --lanceAllowSecretsInJob.",
        Errors.quote(secrets),
        owner);
  }

  /** The context of a new job in this pipeline. */
  JobContext newJob(Snapshot pin, String operation, JobOptions job) {
    Storage.checkScheme(outcomes().folder());
    String run = UUID.randomUUID().toString();
    return new JobContext(
        pin,
        operation,
        Objects.requireNonNullElse(job.operationId(), run),
        run,
        job.execution(),
        outcomes(),
        memoryBudget(),
        job.parameters(),
        now,
        List.of());
  }

  static TableState existing(Snapshot snapshot) {
    if (!snapshot.exists()) {
      throw OpenTable.missing(snapshot.table());
    }
    return OpenTable.shared(snapshot).state();
  }

  /** The table's newest version at the time this pipeline first asked. It may be absent. */
  Snapshot pin(TableRef table) {
    return pins.computeIfAbsent(identity(table), key -> OpenTable.pin(table));
  }

  /** Pins a table that has no location yet. */
  void pinAbsent(TableRef table) {
    pins.put(identity(table), Snapshot.absent(table));
  }

  /** Pins an earlier version, unless the pipeline has read another. */
  void pinAt(TableRef table, long version) {
    Snapshot pin = pins.computeIfAbsent(identity(table), key -> TableName.version(table, version));
    Errors.require(
        pin.version() == version,
        "The addresses are from version %s of %s, but this pipeline reads version %s. Read the table at version %s (`atVersion`), or in another pipeline.",
        version,
        table,
        pin.version(),
        version);
  }

  void claim(TableRef table) {
    Errors.require(
        written.add(identity(table)),
        "This pipeline already writes to %s. A job is one commit: write several columns in one transform, or run a second pipeline afterwards.",
        table);
    storage = table.storage();
  }

  /**
   * Reaches the report location with a table's options, unless a job that writes has given its own.
   */
  void reportThrough(TableRef table) {
    storage = written.isEmpty() ? table.storage() : storage;
  }

  /** A local table may be reached through links, under several paths. */
  private static String identity(TableRef table) {
    try {
      return Storage.isLocal(table.uri())
          ? new File(table.folder()).getCanonicalPath()
          : table.folder();
    } catch (IOException e) {
      return table.folder();
    }
  }

  /** Notes what a scan reads, since the job's values may depend on it. */
  @Override
  public void record(Scan scan) {
    String snapshot = scan.snapshot().toString();
    TableState table = existing(scan.snapshot());
    reads.computeIfAbsent(snapshot, key -> new TreeSet<>()).addAll(scan.reads(table));
    bytesScanned +=
        table.rows()
            * scan.columns().stream().mapToLong(column -> column.type().estimatedBytes()).sum();
    if (scan.columns().contains(Addresses.ROW_ADDRESS)) {
      addressed.add(snapshot);
      // Addresses are read to write to their table, by a transform that comes later.
      storage = written.isEmpty() ? scan.snapshot().table().storage() : storage;
    }
  }

  /** The columns that the pipeline has read from a snapshot. */
  public Set<String> reads(Snapshot snapshot) {
    return reads.getOrDefault(snapshot.toString(), Set.of());
  }

  /**
   * About how many bytes the pipeline's scans give: a guess at the size of what is made of them.
   */
  public long bytesScanned() {
    return bytesScanned;
  }

  /** The snapshots from which the pipeline has read row addresses. */
  public Set<String> addressed() {
    return Collections.unmodifiableSet(addressed);
  }

  /** Tells the user of something that was decided for them, such as an inferred type. */
  @Override
  public void note(String sentence) {
    if (notes.add(sentence)) {
      LoggerFactory.getLogger(PipelineContext.class).info("{}", sentence);
    }
  }

  /** Tells the user of something that the job will do, and that they may not have meant. */
  public void warn(String sentence) {
    if (notes.add("Warning: " + sentence)) {
      LoggerFactory.getLogger(PipelineContext.class).warn("{}", sentence);
    }
  }

  @Override
  public Instant now() {
    return now;
  }

  /** The notes and warnings so far. */
  public List<String> notes() {
    return List.copyOf(notes);
  }

  /** The bytes that each worker thread may hold. */
  public long memoryBudget() {
    int mebibytes =
        options == null
            ? JobSettings.DEFAULT_MEMORY_MB
            : options.as(JobSettings.class).getLanceMemoryMb();
    Errors.require(
        mebibytes >= 1 && mebibytes <= 1024,
        "--lanceMemoryMb must be from 1 to 1024, but is %s.",
        mebibytes);
    return (long) mebibytes << 20;
  }

  /** Where this pipeline's outcomes go. */
  public Outcomes outcomes() {
    String stated = options == null ? null : options.as(JobSettings.class).getLanceReportLocation();
    String base =
        stated != null
            ? stated
            : options != null && options.getTempLocation() != null
                ? options.getTempLocation()
                : System.getProperty("java.io.tmpdir");
    String folder = Storage.normalize(base) + "/lance-beam-" + id;
    if (launcher == null) {
      launcher = Launcher.register(folder, stated == null);
    }
    return new Outcomes(folder, storage, vocabulary);
  }

  /** Builds stages whose errors, now and on workers, are in these words. */
  public <T> T speaking(Vocabulary words, Supplier<T> stages) {
    vocabulary = words;
    try {
      return stages.get();
    } catch (RuntimeException e) {
      throw words.translate(e);
    } finally {
      vocabulary = Vocabulary.JAVA;
    }
  }
}
