package io.lancebeam.maintain;

import io.lancebeam.core.job.DeferredJob;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.io.TableTransform;
import io.lancebeam.maintain.internal.export.ExportRows;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.apache.beam.sdk.values.PInput;
import org.jspecify.annotations.Nullable;

/**
 * Writes one version of a table as files, in parallel, with the table's storage options. Their
 * names keep the order of the rows, and {@code _SUCCESS} is written last. It makes no version.
 *
 * <pre>{@code p.apply(LanceMaintain.export(items, "out").withFilter("price < 10"));}</pre>
 */
public final class Export extends TableTransform<PInput, Export> {
  private static final long serialVersionUID = 1L;

  private final JobOptions options;
  private final ExportRows rows;

  Export(JobOptions options, ExportRows rows) {
    this.options = options;
    this.rows = rows;
  }

  /** {@link ExportFormat#PARQUET} by default. */
  public Export withFormat(ExportFormat format) {
    return with(ExportRows.Format.valueOf(format.name()), rows.columns(), rows.filter());
  }

  /** Writes these columns, in this order. */
  public Export withColumns(String... columns) {
    List<String> names = Column.checkNames(Arrays.asList(columns), "the columns to export");
    return with(rows.format(), names, rows.filter());
  }

  /** Writes the rows for which a SQL condition holds. */
  public Export withFilter(String condition) {
    return with(rows.format(), rows.columns(), new SqlText(condition));
  }

  private Export with(ExportRows.Format format, List<String> columns, @Nullable SqlText filter) {
    return new Export(options, new ExportRows(rows.folder(), format, columns, filter));
  }

  @Override
  protected JobResult plan(JobInput input) {
    return DeferredJob.expand(input, "export", options, rows);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    options.populate(display);
    display
        .add(DisplayData.item("folder", rows.folder()))
        .add(DisplayData.item("format", rows.format().name()));
  }

  @Override
  protected JobOptions options() {
    return options;
  }

  @Override
  protected Export withOptions(JobOptions options) {
    return new Export(options, rows);
  }
}
