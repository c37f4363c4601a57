package io.lancebeam.io;

import org.apache.beam.sdk.annotations.Internal;

/**
 * A function of the user's threw, or ran out of time, and no retry was left. The table is left as
 * it was. Unlike other invalid input it may pass, as when a service is down.
 *
 * <p>From {@link WriteResult#runAndWait} its cause is what the function threw, wherever the runner
 * passes a worker's exception on. The message always names that.
 */
public final class FunctionException extends InvalidInputException {
  private static final long serialVersionUID = 1L;

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public FunctionException(String message) {
    super(message);
  }
}
