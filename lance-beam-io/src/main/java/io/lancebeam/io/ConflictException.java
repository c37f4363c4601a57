package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;

/**
 * Another writer changed the table in a way that this job's work does not survive. The job
 * committed nothing; run it again on the latest version.
 */
public final class ConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final long version;
  private final String operation;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public ConflictException(long version, String operation, String message) {
    super(message);
    this.version = version;
    this.operation = operation;
  }

  /** The version in the way. */
  public long getVersion() {
    return version;
  }

  /** Lance's name for the operation that made that version, or {@code Unknown}. */
  public String getOperation() {
    return operation;
  }
}
