package io.lancebeam.evolve.internal.compute;

import java.io.Serializable;
import java.util.List;
import org.joda.time.Duration;

/**
 * The settings of the public {@code CallPolicy}.
 *
 * @param timeout zero for none
 * @param perSecond 0 for no limit
 */
public record CallLimits(
    List<Class<? extends Exception>> retried,
    int attempts,
    Duration firstBackoff,
    Duration maxBackoff,
    Duration timeout,
    int inFlight,
    double perSecond)
    implements Serializable {}
