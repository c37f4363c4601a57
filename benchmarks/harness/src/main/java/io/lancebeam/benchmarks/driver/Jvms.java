package io.lancebeam.benchmarks.driver;

import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.worker.Order;
import io.lancebeam.benchmarks.worker.Usage;
import java.io.IOException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The JVMs of a run: one for each system and workload. A quick run keeps one for each family of
 * systems throughout, with the fast compiler alone, so its times mean little.
 */
final class Jvms implements AutoCloseable {
  private final Map<Contender, Jvm> running = new EnumMap<>(Contender.class);
  private final Launcher launcher;
  private final Plan plan;

  Jvms(Launcher launcher, Plan plan) {
    this.launcher = launcher;
    this.plan = plan;
  }

  Usage execute(Order order) throws IOException {
    Contender key = plan.quick() ? order.system().family() : order.system();
    Jvm jvm = running.get(key);
    if (jvm == null) {
      List<String> flags = plan.quick() ? List.of("-XX:TieredStopAtLevel=1") : List.of();
      jvm = launcher.start(key, order.job(), plan.heap(), flags);
      running.put(key, jvm);
    }
    return jvm.execute(order);
  }

  /** Makes each system's next execution a cold one, unless the run is quick. */
  void cool() {
    if (!plan.quick()) {
      close();
    }
  }

  @Override
  public void close() {
    running.values().forEach(Jvm::close);
    running.clear();
  }
}
