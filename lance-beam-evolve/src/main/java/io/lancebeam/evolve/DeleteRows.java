package io.lancebeam.evolve;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.merge.Clause;
import io.lancebeam.evolve.internal.merge.DeleteWhere;
import io.lancebeam.evolve.internal.merge.Merge;
import io.lancebeam.evolve.internal.merge.SourceJob;
import java.util.List;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.jspecify.annotations.Nullable;

/**
 * Deletes rows in one commit: those that meet a condition, or those whose key a source has.
 *
 * <pre>{@code
 * p.apply(LanceEvolve.delete(stock).where("price < 0"));
 * keys.apply(LanceEvolve.delete(stock).matchingOn("sku"));
 * }</pre>
 *
 * <p>It writes only deletion files, and earlier versions keep the rows. If it finds none, nothing
 * is committed.
 */
public final class DeleteRows extends KeyedTransform<DeleteRows> {
  private static final long serialVersionUID = 1L;

  private final @Nullable SqlText filter;

  DeleteRows(SourceJob job, @Nullable SqlText filter) {
    super(job);
    this.filter = filter;
  }

  /**
   * Deletes the rows for which this SQL filter is true. Apply the transform to the pipeline then.
   */
  public DeleteRows where(String filter) {
    return new DeleteRows(job, new SqlText(filter));
  }

  @Override
  protected JobResult plan(JobInput input) {
    if (filter != null) {
      Errors.require(
          input.rows().isEmpty()
              && !job.hasSourceOptions()
              && options().triggeringFrequency() == null,
          "The delete from table %s has both a filter (`where`) and a source, or options for one. Give one of them, or use a merge, whose delete clause has a condition.",
          options().table());
      return Job.expand(
          input, "delete", options().describedBy(filter.text()), new DeleteWhere(filter)::expand);
    }
    Errors.require(
        !job.matching().tableKeys().isEmpty(),
        "The delete from table %s has neither a filter (`where`) nor a source with a key (`from` and `matchingOn`). To delete every row, give the filter true.",
        options().table());
    List<Clause> clauses = List.of(Clause.of(Clause.Action.DELETE, Clause.ALWAYS));
    return job.expand(
        input, new Merge("delete", clauses, ColumnTarget.Mode.UPDATE, RewriteMode.COLUMNS));
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    job.populate(display);
    display
        .add(DisplayData.item("operation", "delete"))
        .addIfNotNull(DisplayData.item("filter", filter == null ? null : filter.text()));
  }

  @Override
  DeleteRows with(SourceJob changed) {
    return new DeleteRows(changed, filter);
  }
}
