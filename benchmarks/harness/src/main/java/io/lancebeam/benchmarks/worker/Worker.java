package io.lancebeam.benchmarks.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;

/** Reads orders from standard input until it ends, and answers each with what it cost. */
public final class Worker {
  private Worker() {}

  /** Takes the engine's class, so that only that engine's libraries are loaded. */
  public static void main(String[] args) {
    int status = 1;
    try {
      Engine engine =
          Class.forName(args[0]).asSubclass(Engine.class).getConstructor().newInstance();
      BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = orders.readLine(); line != null; line = orders.readLine()) {
        Usage usage = measure(engine, Order.parse(line));
        System.gc(); // Now, and not during the next system's turn.
        System.out.println(usage.line());
      }
      status = 0;
    } catch (Throwable failure) {
      failure.printStackTrace(System.err);
    } finally {
      System.exit(status); // Spark's threads would keep the JVM alive.
    }
  }

  private static Usage measure(Engine engine, Order order) throws Exception {
    OperatingSystemMXBean process =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    ResidentMemory.resetPeak();
    long cpuBefore = process.getProcessCpuTime();
    long start = System.nanoTime();
    engine.execute(order);
    double wall = (System.nanoTime() - start) / 1e9;
    double uptime = ManagementFactory.getRuntimeMXBean().getUptime() / 1e3;
    double cpu = (process.getProcessCpuTime() - cpuBefore) / 1e9;
    return new Usage(wall, uptime, cpu, ResidentMemory.peakBytes(), engine.settle());
  }
}
