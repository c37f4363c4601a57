package io.lancebeam.evolve.internal.compute;

import com.google.auto.value.AutoBuilder;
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
    implements Serializable {

  public Builder toBuilder() {
    return new AutoBuilder_CallLimits_Builder(this);
  }

  /** Changes the settings. */
  @AutoBuilder
  public interface Builder {
    Builder retried(List<Class<? extends Exception>> types);

    Builder attempts(int attempts);

    Builder firstBackoff(Duration wait);

    Builder maxBackoff(Duration wait);

    Builder timeout(Duration timeout);

    Builder inFlight(int calls);

    Builder perSecond(double attempts);

    CallLimits build();
  }
}
