package io.lancebeam.evolve;

import io.lancebeam.evolve.internal.merge.SourceJob;

/**
 * A keyed transform that writes the source's values, as all but a delete do.
 *
 * <pre>{@code events.apply(LanceEvolve.upsert(stock).matchingOn("sku").withSchemaEvolution());}
 * </pre>
 *
 * @param <T> the transform's own type, which each option returns
 */
public abstract class KeyedWriteTransform<T extends KeyedWriteTransform<T>>
    extends KeyedTransform<T> {
  private static final long serialVersionUID = 1L;

  KeyedWriteTransform(SourceJob job) {
    super(job);
  }

  /**
   * Also computes columns, in the same commit, for the rows that are inserted and those whose
   * inputs change. So no version has a text with the vector of another text.
   *
   * <pre>{@code
   * edits.apply(LanceEvolve.upsert(docs).matchingOn("id").recomputing(
   *     LanceEvolve.computeColumns(docs, embed).withInputs("text").withOutput("vec", vector(384))));
   * }</pre>
   *
   * @param columns they must exist. A row on which their function fails ends the job
   */
  public T recomputing(LanceEvolve.ComputeColumns columns) {
    return with(job.withRecomputation(columns.inMergeInto(options().table())));
  }

  /**
   * Adds the source's columns that the table lacks, in the job's own commit. They are NULL in the
   * other rows.
   */
  public T withSchemaEvolution() {
    return with(job.withSchemaEvolution());
  }

  /**
   * Writes NULL where a file, a JSON object or a struct lacks a column or field that is updated.
   * Otherwise that fails the job, since it may also mean that the stored value stays.
   */
  public T withAbsentAsNull() {
    return with(job.withAbsentAsNull());
  }
}
