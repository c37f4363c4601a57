package io.lancebeam.core.commit;

import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.lance.Operations;
import io.lancebeam.core.table.Format;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.util.List;
import java.util.Map;

/**
 * Makes a table of new fragments, in place of any that was there.
 *
 * @param metadata that of its schema
 */
public record ReplaceTable(
    List<Column> columns,
    Map<String, String> metadata,
    Format format,
    boolean stableRowIds,
    List<NewFile> files)
    implements Operation {

  public static Factory with(
      List<Column> columns, Map<String, String> metadata, Format format, boolean stableRowIds) {
    return written -> new ReplaceTable(columns, metadata, format, stableRowIds, written.files());
  }

  @Override
  public Footprint footprint() {
    return Footprint.builder().wholeTable(true).build();
  }

  @Override
  public LanceOperation build(TableState base) {
    return Operations.overwrite(
        base, columns, metadata, format, stableRowIds || base.stableRowIds(), files);
  }

  @Override
  public List<String> indexesLosingCoverage(TableState base) {
    return TableState.Index.names(base.indexes().stream());
  }
}
