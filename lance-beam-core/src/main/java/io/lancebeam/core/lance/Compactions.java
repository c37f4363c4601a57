package io.lancebeam.core.lance;

import com.google.common.collect.Iterables;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.lance.workaround.IndexCoverage;
import io.lancebeam.core.lance.workaround.RowVersions;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.UInt8Vector;
import org.lance.FragmentMetadata;
import org.lance.compaction.CompactionOptions;
import org.lance.compaction.CompactionTask;
import org.lance.compaction.TaskData;
import org.lance.fragment.DataFile;
import org.lance.fragment.RowIdMeta;
import org.lance.ipc.ScanOptions;
import org.lance.operation.Rewrite;
import org.lance.operation.RewriteGroup;

/** Rewrites groups of fragments as one each, and builds the commit that swaps them in. */
public final class Compactions {
  private static final long BATCH_BYTES = 4 << 20;

  /** A new fragment, and those whose live rows it holds. */
  public record Rewritten(List<FragmentMetadata> old, FragmentMetadata fresh)
      implements Serializable {
    public Rewritten {
      long rows = old.stream().mapToLong(FragmentMetadata::getNumRows).sum();
      if (fresh.getPhysicalRows() != rows) {
        throw new IllegalStateException(
            "Expected a fragment of " + rows + " rows, but got " + fresh);
      }
    }

    public List<Integer> replaced() {
      return old.stream().map(FragmentMetadata::getId).toList();
    }

    public List<NewFile> files() {
      return fresh.getFiles().stream()
          .map(file -> DataFiles.describe(file, NewFile.MOVED_ROWS, 0, fresh.getPhysicalRows()))
          .toList();
    }
  }

  private Compactions() {}

  /**
   * Has Lance copy the rows, which is fastest. It damages blobs, and can write lists that it cannot
   * read.
   */
  public static Rewritten byLance(Snapshot snapshot, List<Integer> fragments) {
    OpenTable table = OpenTable.shared(snapshot);
    TableState state = table.state();
    Scan all = new Scan(snapshot, state.columns(), null);
    long rowBytes =
        fragments.stream()
            .mapToLong(id -> all.rowBytes(state, state.fragment(id), false))
            .max()
            .orElseThrow();
    CompactionOptions options =
        CompactionOptions.builder()
            .withTargetRowsPerFragment(Integer.MAX_VALUE)
            .withMaxBytesPerFile(Long.MAX_VALUE)
            .withBatchSize(Math.max(1, Math.min(8192, BATCH_BYTES / rowBytes)))
            .build();
    List<FragmentMetadata> old = table.fragments(fragments);
    CompactionTask task = new CompactionTask(new TaskData(old), snapshot.version(), options);
    return new Rewritten(
        old,
        table.call(() -> Iterables.getOnlyElement(task.execute(table.dataset).getNewFragments())));
  }

  /**
   * The fragment of a file that holds the live rows of others, in their order, and these columns.
   */
  public static Rewritten ofFile(
      Snapshot snapshot, List<Integer> fragments, NewFile file, List<Column> columns) {
    OpenTable table = OpenTable.shared(snapshot);
    List<DataFile> files = List.of(Operations.dataFile(file, table.state().fieldIds(columns)));
    boolean stable = table.state().stableRowIds();
    return new Rewritten(
        table.fragments(fragments),
        new FragmentMetadata(
            0,
            files,
            file.rows(),
            null,
            stable
                ? RowIdMeta.fromRowIds(numbers(table, fragments, Addresses.ROW_ID.name()))
                : null,
            stable ? RowVersions.of(numbers(table, fragments, RowVersions.CREATED)) : null,
            stable ? RowVersions.of(numbers(table, fragments, RowVersions.UPDATED)) : null));
  }

  /** One of Lance's own columns, for all live rows of the fragments. */
  private static long[] numbers(OpenTable table, List<Integer> fragments, String column) {
    return table.call(
        () -> {
          LongStream.Builder numbers = LongStream.builder();
          for (int fragment : fragments) {
            ScanOptions.Builder options =
                new ScanOptions.Builder().fragmentIds(List.of(fragment)).columns(List.of(column));
            try (BatchReader batches = new BatchReader(table.dataset, options)) {
              while (batches.next()) {
                UInt8Vector values = batches.numbers(column);
                IntStream.range(0, values.getValueCount()).mapToLong(values::get).forEach(numbers);
              }
            }
          }
          return numbers.build().toArray();
        });
  }

  /** Swaps the fragments. Lance numbers the new ones. */
  public static LanceOperation rewrite(List<Rewritten> groups) {
    List<RewriteGroup> swaps = new ArrayList<>();
    Map<String, Set<Integer>> moved = new HashMap<>();
    for (Rewritten group : groups) {
      FragmentMetadata fresh = group.fresh;
      FragmentMetadata unnumbered =
          new FragmentMetadata(
              0,
              fresh.getFiles(),
              fresh.getPhysicalRows(),
              null,
              fresh.getRowIdMeta(),
              fresh.getCreatedAtVersionMeta(),
              fresh.getLastUpdatedAtVersionMeta());
      swaps.add(
          RewriteGroup.builder().oldFragments(group.old).newFragments(List.of(unnumbered)).build());
      moved.put(fresh.getFiles().get(0).getPath(), Set.copyOf(group.replaced()));
    }
    return new LanceOperation(Rewrite.builder().groups(swaps).build())
        .with(new IndexCoverage(Set.of(), moved, Set.of()));
  }
}
