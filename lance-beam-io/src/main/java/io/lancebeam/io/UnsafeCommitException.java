package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;

/**
 * The job did commit, but between its last check and its commit something happened that a
 * compare-and-swap cannot prevent: the table was deleted and made again, or the job's files were
 * removed. The message says which. Inspect the table, and restore the version before {@link
 * #getCommittedVersion} to undo the job.
 */
public final class UnsafeCommitException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long committedVersion;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public UnsafeCommitException(long committedVersion, String message) {
    super(message);
    this.committedVersion = committedVersion;
  }

  /** The version that the job made. */
  public long getCommittedVersion() {
    return committedVersion;
  }
}
