package io.lancebeam.evolve;

import com.google.auto.value.AutoValue;
import io.lancebeam.core.Errors;
import io.lancebeam.evolve.internal.compute.CallLimits;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.joda.time.Duration;

/**
 * How a function that calls a service is called: several calls at once, each with a time limit and
 * retries. A call is one row of a {@link RowFunction}, or one batch of a {@link BatchFunction}.
 * Each call in flight has a copy of the function of its own.
 *
 * <pre>{@code
 * embed.withCallPolicy(
 *     CallPolicy.create()
 *         .retryingOn(IOException.class)
 *         .withTimeout(Duration.standardSeconds(30))
 *         .withCallsInFlight(32));
 * }</pre>
 */
@AutoValue
public abstract class CallPolicy implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int MAX_IN_FLIGHT = 1024;

  CallPolicy() {}

  /** One call at a time on each worker, with no time limit, no rate limit and nothing retried. */
  public static CallPolicy create() {
    Duration greatest = Duration.standardSeconds(30);
    return new AutoValue_CallPolicy(
        new CallLimits(List.of(), 8, Duration.millis(100), greatest, Duration.ZERO, 1, 0));
  }

  /** Also retries a call that throws this type, or an exception with it among its causes. */
  public CallPolicy retryingOn(Class<? extends Exception> type) {
    List<Class<? extends Exception>> types = new ArrayList<>(limits().retried());
    types.add(type);
    return with(limits().toBuilder().retried(List.copyOf(types)));
  }

  /** How often a call is tried in all before its rows are bad: 8 by default. */
  public CallPolicy withMaxAttempts(int attempts) {
    Errors.require(attempts >= 1, "The attempts must be 1 or more, but are %s.", attempts);
    return with(limits().toBuilder().attempts(attempts));
  }

  /**
   * The wait before the first retry, which doubles for each further one up to a greatest: 100 ms
   * and 30 s by default. Each wait varies at random by up to half.
   */
  public CallPolicy withBackoff(Duration first, Duration greatest) {
    Errors.require(
        first.getMillis() > 0 && !greatest.isShorterThan(first),
        "The backoff must be 1 ms or more, and no more than its greatest, but is %s and %s.",
        first,
        greatest);
    return with(limits().toBuilder().firstBackoff(first).maxBackoff(greatest));
  }

  /**
   * Interrupts an attempt that takes longer, and retries the call without waiting for it to end.
   */
  public CallPolicy withTimeout(Duration timeout) {
    Errors.require(
        timeout.getMillis() > 0, "The time limit must be 1 ms or more, but is %s.", timeout);
    return with(limits().toBuilder().timeout(timeout));
  }

  /** The most calls at once in one worker's JVM, over all its threads: 1 to 1,024. */
  public CallPolicy withCallsInFlight(int calls) {
    Errors.require(
        calls >= 1 && calls <= MAX_IN_FLIGHT,
        "The calls in flight must be from 1 to %s, but are %s.",
        MAX_IN_FLIGHT,
        calls);
    return with(limits().toBuilder().inFlight(calls));
  }

  /** The most attempts in a second in one worker's JVM. Divide a service's quota by the workers. */
  public CallPolicy withRateLimit(double perSecond) {
    Errors.require(perSecond > 0, "The rate limit must be above 0, but is %s.", perSecond);
    return with(limits().toBuilder().perSecond(perSecond));
  }

  private static CallPolicy with(CallLimits.Builder limits) {
    return new AutoValue_CallPolicy(limits.build());
  }

  abstract CallLimits limits();
}
