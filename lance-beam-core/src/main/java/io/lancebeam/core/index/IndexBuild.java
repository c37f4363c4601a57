package io.lancebeam.core.index;

import com.google.common.collect.Sets;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.ReplaceSegments;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.Scanners;
import io.lancebeam.core.lance.VectorModel;
import io.lancebeam.core.lance.VectorSample;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.NewSegment;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Type;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.metrics.Metrics;

/**
 * The work on one index.
 *
 * @param segments the fragments of each new segment
 * @param found the index's segments in the pinned version
 * @param removed those of them that go
 * @param model the file of a model to share with segments that stay; empty to train one, if the
 *     index has any
 * @param addresses whether the new segments hold addresses in spite of stable row ids
 */
record IndexBuild(
    IndexDefinition index,
    List<List<Integer>> segments,
    long rows,
    Set<UUID> found,
    Set<UUID> removed,
    String model,
    boolean addresses)
    implements Serializable {
  /**
   * Enough to keep workers busy, and to rebuild little after a change. But a query reads each
   * segment.
   */
  private static final int USUAL_SEGMENTS = 8;

  private static final int MAX_SEGMENTS = 64;
  private static final long USUAL_SEGMENT_ROWS = 1 << 20;

  private static final int ROWS_PER_PARTITION = 4096;
  private static final int MAX_PARTITIONS = 8192;

  /** Builds an index of all fragments, in place of any with its name. */
  static IndexBuild whole(TableState table, IndexDefinition index) {
    Type type = table.field(index.column()).field().type();
    IndexDefinition complete = index;
    if (index.type().isVector() && index.partitions() == 0) {
      double rows = (double) table.rows();
      int most =
          (int) Math.min(MAX_PARTITIONS, Math.min(Math.sqrt(rows), rows / ROWS_PER_PARTITION));
      // Few of the rows may have a vector.
      complete = index.withPartitions(Math.max(1, vectors(table, index, Math.max(1, most))));
    }
    if (index.type() == IndexKind.IVF_PQ && index.subVectors() == 0) {
      complete =
          complete.withSubVectors(
              type.size()
                  / IntStream.of(16, 8, 4, 2, 1)
                      .filter(
                          part -> type.size() % part == 0 && (part == 1 || type.size() >= 8 * part))
                      .findFirst()
                      .orElseThrow());
    }
    return of(
        table,
        complete,
        table.fragments().keySet(),
        ReplaceSegments.segmentsOf(table, index.name()),
        "");
  }

  /** Rebuilds an index's stale segments, and covers the fragments that it lacks. */
  static IndexBuild refresh(TableState table, IndexDefinition index) {
    List<TableState.Index> all = table.segmentsOf(index.name());
    boolean anyUncovered = table.coverageOf(index.name()).size() < table.fragments().size();
    List<TableState.Index> kept = new ArrayList<>();
    String model = "";
    for (TableState.Index segment : all) {
      Optional<SegmentRecord> own = SegmentRecord.read(table.table(), segment.id());
      if (!covered(table, Stream.of(segment)).isEmpty()
          && !own.or(() -> SegmentRecord.infer(table, segment))
              .map(built -> built.isStale(table, segment, anyUncovered))
              .orElse(anyUncovered)) {
        kept.add(segment);
        model =
            own.isPresent() && index.type().isVector()
                ? SegmentRecord.modelUri(table.table(), segment.id())
                : model;
      }
    }
    // Each refresh after an append leaves a small segment.
    List<TableState.Index> small =
        kept.stream()
            .filter(
                segment ->
                    table.rowsIn(covered(table, Stream.of(segment))) < segmentRows(table) / 4)
            .toList();
    if (anyUncovered && small.size() >= USUAL_SEGMENTS) {
      kept.removeAll(small);
    }
    Set<Integer> lacking =
        Sets.difference(table.fragments().keySet(), covered(table, kept.stream()));
    if (index.type().isVector() && model.isEmpty() && !lacking.isEmpty()) {
      // Lance does not give out the model of an index.
      return whole(table, index);
    }
    return of(
        table,
        index,
        lacking,
        all.stream()
            .filter(segment -> !kept.contains(segment))
            .map(TableState.Index::id)
            .collect(Collectors.toSet()),
        model);
  }

  private static Set<Integer> covered(TableState table, Stream<TableState.Index> segments) {
    return segments
        .flatMap(segment -> segment.fragments().orElse(Set.of()).stream())
        .filter(table.fragments()::containsKey)
        .collect(Collectors.toSet());
  }

  /** With stable row ids, a compaction does not join the fragments of two segments. */
  private static long segmentRows(TableState table) {
    return Math.max(
        table.rows() / MAX_SEGMENTS,
        table.stableRowIds()
            ? USUAL_SEGMENT_ROWS
            : Math.min(USUAL_SEGMENT_ROWS, table.rows() / USUAL_SEGMENTS));
  }

  private static IndexBuild of(
      TableState table,
      IndexDefinition index,
      Set<Integer> fragments,
      Set<UUID> removed,
      String model) {
    Scanners.check(new Scan(table.snapshot(), List.of(table.field(index.column()).column()), null));
    long target = segmentRows(table);
    List<List<Integer>> segments = new ArrayList<>();
    long rows = Long.MAX_VALUE;
    for (int fragment : new TreeSet<>(fragments)) {
      if (rows >= target) {
        segments.add(new ArrayList<>());
        rows = 0;
      }
      segments.get(segments.size() - 1).add(fragment);
      rows += table.fragment(fragment).liveRows();
    }
    return new IndexBuild(
        index,
        segments,
        table.rowsIn(fragments),
        ReplaceSegments.segmentsOf(table, index.name()),
        removed,
        model,
        table.stableRowIds()
            && table.segmentsOf(index.name()).stream()
                .anyMatch(
                    segment ->
                        segment.type().equals(index.type().name())
                            && segment.entries() == TableState.Index.Entries.ADDRESSES));
  }

  private static int vectors(TableState table, IndexDefinition index, int most) {
    return new VectorSample(table, table.field(index.column())).count(most);
  }

  boolean isEmpty() {
    return segments.isEmpty() && removed.isEmpty();
  }

  private boolean trains() {
    return index.type().isVector() && model.isEmpty();
  }

  /** Why it cannot be built from this table, if so, and what to do. */
  Optional<String> obstacle(TableState table) {
    // Lance takes such a column for one that it has encoded already, and then aborts the JVM.
    if (index.type().isVector()
        && (index.column().matches("__.*|row_id")
            || (index.type() == IndexKind.IVF_FLAT && index.column().equals("flat")))) {
      return Optional.of(
          "Lance uses the name %s inside such an index. Rename the column first"
              .formatted(Errors.quote(index.column())));
    }
    if (table.rows() == 0) {
      return Optional.of("the table has no rows. Add rows first");
    }
    int needed = index.vectorsNeeded();
    int found = trains() ? vectors(table, index, needed) : needed;
    return found >= needed
        ? Optional.empty()
        : Optional.of(
            "training it takes at least %d vectors, and %s has %d. Add rows first, or use ivf_flat with few partitions; so small a table is also searched quickly with no index"
                .formatted(needed, Errors.quote(index.column()), found));
  }

  /** Trains the model, if there is to be a new one. */
  List<Work.Task<NewSegment>> tasks(JobContext job) {
    String file = trains() ? train(job) : model;
    IndexDefinition definition = index;
    boolean byAddress = addresses;
    return segments.stream()
        .<Work.Task<NewSegment>>map(
            fragments -> worker -> build(worker, definition, file, fragments, byAddress))
        .toList();
  }

  private String train(JobContext job) {
    byte[] trained = VectorModel.train(job.state(), index).toBytes();
    String file = job.staging().folder() + "/" + UUID.randomUUID() + ".model";
    job.table().storage().write(file, out -> out.write(trained));
    return file;
  }

  private static NewSegment build(
      JobContext job,
      IndexDefinition index,
      String modelFile,
      List<Integer> fragments,
      boolean addresses) {
    Storage storage = job.table().storage();
    Optional<byte[]> model =
        modelFile.isEmpty() ? Optional.empty() : storage.readIfExists(modelFile);
    if (model.isEmpty() && !modelFile.isEmpty()) {
      throw Errors.storage(
          "The file "
              + modelFile
              + " is missing; a cleanup may have removed it. Run the job again.");
    }
    NewSegment segment =
        Indexes.build(
            job.pin(),
            index,
            model.map(VectorModel::fromBytes).orElse(VectorModel.NONE),
            fragments,
            addresses);
    model.ifPresent(
        bytes ->
            storage.write(
                SegmentRecord.modelUri(job.table(), segment.id()), out -> out.write(bytes)));
    if (!segment.fragments().isEmpty()) {
      SegmentRecord.write(job.state(), segment);
    }
    Metrics.counter("lance-beam", "rowsRead").inc(job.state().rowsIn(fragments));
    Metrics.counter("lance-beam", "filesWritten").inc();
    return segment;
  }
}
