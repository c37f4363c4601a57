package io.lancebeam.io.internal.commit;

import io.lancebeam.io.internal.table.Edit;
import io.lancebeam.io.internal.table.NewFile;
import io.lancebeam.io.internal.table.Snapshot;
import io.lancebeam.io.internal.table.TableState;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A job's finished work.
 *
 * @param reads the columns whose values the work depends on
 */
public record Plan(
    Snapshot pin, String operationId, Edit edit, Set<String> reads, List<NewFile> files) {
  /** The fragments that get new column files. */
  public Set<Integer> fragments() {
    return files.stream()
        .filter(file -> !file.isNewFragment())
        .map(NewFile::fragment)
        .collect(Collectors.toSet());
  }

  boolean inserts() {
    return edit instanceof Edit.Rewrite && files.stream().anyMatch(NewFile::isNewFragment);
  }

  /** The key that inserted rows must not share with rows added meanwhile; empty if any may. */
  List<String> uniqueKey() {
    return inserts() ? ((Edit.Rewrite) edit).uniqueKey() : List.of();
  }

  /** The indexes that the commit takes fragments out of, or removes. */
  public List<String> indexesLosingCoverage(TableState base) {
    Set<Integer> ours = fragments();
    Stream<TableState.Index> indexes = Stream.empty();
    if (edit instanceof Edit.Replace) {
      indexes = base.indexes().stream();
    } else if (edit instanceof Edit.Reshape reshape) {
      indexes =
          reshape.dropped().stream().flatMap(name -> base.indexesOn(base.column(name)).stream());
    } else if (edit instanceof Edit.Rewrite rewrite) {
      indexes =
          rewrite.updated().stream()
              .flatMap(column -> base.indexesOn(base.column(column.name())).stream())
              .filter(index -> !Collections.disjoint(index.fragments().orElse(ours), ours));
    }
    return indexes.map(TableState.Index::name).distinct().sorted().toList();
  }
}
