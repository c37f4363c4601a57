package io.lancebeam.files.parquet;

import static java.util.Objects.requireNonNull;

import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Limits;
import io.lancebeam.core.Parallel;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.row.Split;
import io.lancebeam.core.source.NameMatcher;
import io.lancebeam.core.source.OpenSource;
import io.lancebeam.core.source.SourceRequest;
import io.lancebeam.core.types.Type;
import io.lancebeam.files.FileSource;
import io.lancebeam.files.SourceFile;
import io.lancebeam.files.SourceFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.BlockMetaData;

/** Opens Parquet files as one source, with a split for each row group. */
public final class ParquetSource {

  private ParquetSource() {}

  /**
   * Reads the footers and infers the columns.
   *
   * @throws InvalidInput if a file is not valid Parquet, a picked column is missing or cannot be
   *     read, or the files disagree on its type
   * @throws StorageFailure if the files cannot be reached
   */
  public static OpenSource open(SourceFiles files, SourceRequest request) {
    List<Footer> footers =
        Parallel.map(files.pinned(), file -> file.reading(() -> Footer.read(file)));
    FileSource source = new FileSource(files, request);
    Map<SourceFile, NameMatcher.Names> names = new HashMap<>();
    for (Footer footer : footers) {
      NameMatcher.Names own = source.addFile();
      footer.file().reading(() -> own.matchAll(footer.names()));
      names.put(footer.file(), own);
    }
    List<String> chosen = source.choose();
    Function<Footer, FileSource.Part> part =
        footer -> part(footer, chosen, requireNonNull(names.get(footer.file())), request.known());
    return source.open(
        Parallel.map(footers, footer -> footer.file().reading(() -> part.apply(footer))));
  }

  /** The chosen columns that the file has, and a split for each row group that has rows. */
  private static FileSource.Part part(
      Footer footer, List<String> chosen, NameMatcher.Names names, Map<String, Type> known) {
    List<Node> nodes = new ArrayList<>();
    for (String name : chosen) {
      names
          .nameOf(name)
          .map(stored -> NodeBuilder.build(footer, stored, known.get(name)))
          .ifPresent(node -> nodes.add(node.withColumn(node.column().withName(name))));
    }
    SizeEstimator sizes = new SizeEstimator(footer);
    List<Split> splits = new ArrayList<>();
    long firstRow = 0;
    for (BlockMetaData group : footer.groups()) {
      long rows = group.getRowCount();
      List<List<Chunk>> chunks =
          nodes.stream()
              .map(node -> node.leaves().map(leaf -> Chunk.of(leaf, group, footer.file())).toList())
              .toList();
      double estimate = nodes.stream().mapToDouble(node -> sizes.bytes(node, group)).sum();
      long bytes = Math.min((long) estimate, Math.min(rows, 1L << 24) * Limits.ROW_BYTES);
      splits.add(new RowGroupSplit(footer.file(), nodes, chunks, firstRow, rows, bytes));
      firstRow += rows;
    }
    return new FileSource.Part(footer.file(), nodes.stream().map(Node::column).toList(), splits);
  }
}
