package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.values.PInput;

/**
 * A transform that commits a change to a table's rows or columns.
 *
 * <pre>{@code rows.apply(LanceIO.write(items).withOperationId("load-2026-01-31"));}</pre>
 *
 * @param <InputT> what it is applied to
 * @param <T> the transform's own type, which each option returns
 */
public abstract class CommitTransform<InputT extends PInput, T extends CommitTransform<InputT, T>>
    extends TableTransform<InputT, T> {
  private static final long serialVersionUID = 1L;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  protected CommitTransform() {}

  /**
   * Makes reruns safe: if the table holds the work of this job under this id, the job only returns
   * its report. Another job under the same id is refused.
   */
  public T withOperationId(String id) {
    return withOptions(options().withOperationId(id));
  }

  /**
   * Whether indexes are brought up to date after the commit, in a version of their own. By default
   * all are after a compaction. After other jobs only those are that would otherwise be of no use
   * to a search.
   */
  public T withIndexRefresh(boolean refresh) {
    return withOptions(options().withIndexRefresh(refresh));
  }
}
