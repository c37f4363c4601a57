package io.lancebeam.core.lance;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.workaround.BatchReader;
import io.lancebeam.core.lance.workaround.FileContents;
import io.lancebeam.core.lance.workaround.ListEncodings;
import io.lancebeam.core.row.ByteWriter;
import io.lancebeam.core.row.VectorReader;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.lance.Dataset;
import org.lance.file.LanceFileReader;
import org.lance.fragment.DataFile;
import org.lance.ipc.ScanOptions;

/** Checks data files that no version names yet. */
public final class DataFiles {
  private static final long WINDOW_BYTES = 32 << 20;

  private DataFiles() {}

  /** A file as Lance lists it. Its size is 0 if that does not tell. */
  static NewFile describe(DataFile data, int fragment, long order, long rows) {
    return new NewFile(
        fragment,
        order,
        data.getPath(),
        rows,
        Objects.requireNonNullElse(data.getFileSizeBytes(), 0L),
        Arrays.stream(data.getFields()).boxed().toList(),
        Arrays.stream(data.getColumnIndices()).boxed().toList(),
        data.getFileMajorVersion(),
        data.getFileMinorVersion());
  }

  /**
   * Those of a version's data files that pass a test, and lie in its own folder and not in a parent
   * branch's.
   */
  public static List<NewFile> own(Snapshot snapshot, Predicate<String> names) {
    return OpenTable.shared(snapshot).fragments().stream()
        .flatMap(
            fragment ->
                fragment.getFiles().stream()
                    .filter(file -> file.getBaseId().isEmpty() && names.test(file.getPath()))
                    .map(file -> describe(file, fragment.getId(), 0, fragment.getPhysicalRows())))
        .toList();
  }

  /** The files that are not there at their full size. */
  public static List<NewFile> missing(TableRef table, List<NewFile> files) {
    Map<String, Long> sizes =
        table.storage().sizes(files.stream().map(file -> table.dataFile(file.name())).toList());
    return files.stream()
        .filter(
            file -> {
              Long size = sizes.get(table.dataFile(file.name()));
              return size == null || (file.bytes() != 0 && size != file.bytes());
            })
        .toList();
  }

  /** Whether the file exists, and Lance finds all its rows in it. */
  public static boolean isWhole(TableRef table, NewFile file) {
    if (!missing(table, List.of(file)).isEmpty()) {
      return false;
    }
    try (LanceFileReader reader =
        LanceFileReader.open(
            table.dataFile(file.name()), table.storage().current(), Native.allocator())) {
      return reader.numRows() == file.rows();
    } catch (Exception damaged) {
      return false;
    }
  }

  /** Deletes a file, and the folder in which Lance keeps its large blobs. */
  public static void delete(TableRef table, NewFile file) {
    table.storage().deleteQuietly(table.dataFile(file.name()));
    table.storage().deleteFolderQuietly(table.dataFile(file.name().replaceFirst("\\.lance$", "")));
  }

  /** Whether the test holds for the cells of any row, in the given columns. */
  public static boolean anyRow(
      TableRef table, NewFile file, List<Column> columns, Predicate<ByteWriter> test) {
    ByteWriter row = new ByteWriter();
    try (Dataset only = open(table, file, Column.names(columns));
        BatchReader batches = new BatchReader(only, new ScanOptions.Builder().batchSize(8192))) {
      while (batches.next()) {
        VectorReader cells = batches.cells(columns);
        for (int i = 0; i < batches.root().getRowCount(); i++) {
          row.clear();
          cells.write(i, row);
          if (test.test(row)) {
            return true;
          }
        }
      }
      return false;
    } catch (Exception e) {
      throw table.storage().failure("read", table.dataFile(file.name()), e);
    }
  }

  /**
   * Lance can write lists that it cannot read, so such a file is read once before it counts.
   *
   * @param nullElements the columns that may have a page of vectors with only NULL elements, which
   *     it cannot read either
   */
  static void readBackLists(
      TableRef table, NewFile file, List<Column> columns, Set<String> nullElements) {
    List<String> lists =
        columns.stream()
            .filter(
                column ->
                    column.type().contains(Type::isRepeated)
                        || nullElements.contains(column.name()))
            .map(Column::name)
            .toList();
    if (lists.isEmpty()) {
      return;
    }
    long window = Math.max(1, WINDOW_BYTES / Math.max(32, file.bytes() / file.rows()));
    try (Dataset only = open(table, file, lists)) {
      for (long start = 0; start < file.rows(); start += window) {
        long rows = Math.min(window, file.rows() - start);
        ScanOptions.Builder options =
            new ScanOptions.Builder().offset(start).limit(rows).batchSize(8191);
        if (BatchReader.countRows(only, options) != rows) {
          throw new IOException("Rows are missing");
        }
      }
    } catch (Exception e) {
      delete(table, file);
      Errors.require(
          nullElements.isEmpty(),
          "Cannot write %s to %s: all elements of a fragment's vectors are NULL, which Lance could not read back. Make such a vector NULL as a whole.",
          Errors.quote(List.copyOf(nullElements)),
          table);
      Errors.require(
          !LanceError.DECODING.matches(e),
          "Lance cannot read back the lists in %s that it wrote to %s. Lists of lists may take at most %s MiB in a fragment: use smaller fragments, or format 2.0.",
          Errors.quote(lists),
          table,
          ListEncodings.ONE_PAGE_BYTES >> 20);
      String action = "read back the columns " + Errors.quote(lists) + " just written to";
      throw table.storage().failure(action, table.uri(), e);
    }
  }

  private static Dataset open(TableRef table, NewFile file, List<String> columns) {
    return OpenTable.onManifest(table, FileContents.manifestOf(table, file, columns));
  }
}
