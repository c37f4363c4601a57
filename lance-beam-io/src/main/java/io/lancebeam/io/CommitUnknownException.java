package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;

/**
 * The job may or may not have committed. Run it again under {@link #getOperationId}: it then
 * commits only if this run did not.
 */
public final class CommitUnknownException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String operationId;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public CommitUnknownException(String operationId, String message) {
    super(message);
    this.operationId = operationId;
  }

  /** The id that the commit carries, if it landed. */
  public String getOperationId() {
    return operationId;
  }
}
