package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;

/**
 * The job's data is committed, but the refresh of indexes that was to follow failed. Until {@code
 * lance-beam index --refresh}, or {@code LanceMaintain.refreshIndexes}, has run, a search may be
 * slow.
 */
public final class IndexRefreshException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long version;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public IndexRefreshException(long version, String message) {
    super(message);
    this.version = version;
  }

  /** The version that holds the job's data. */
  public long getVersion() {
    return version;
  }
}
