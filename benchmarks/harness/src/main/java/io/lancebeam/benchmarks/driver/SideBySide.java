package io.lancebeam.benchmarks.driver;

import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.data.Folders;
import io.lancebeam.benchmarks.data.Workload;
import io.lancebeam.benchmarks.files.FinishedColumns;
import io.lancebeam.benchmarks.files.LanceCheck;
import io.lancebeam.benchmarks.files.UpkeepCheck;
import io.lancebeam.benchmarks.report.Json;
import io.lancebeam.benchmarks.report.Result;
import io.lancebeam.benchmarks.worker.Order;
import io.lancebeam.benchmarks.worker.Usage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs each workload on each system, one execution at a time and in turns. */
public final class SideBySide {
  private final Launcher launcher;
  private final Plan plan;
  private final Jvms jvms;
  private final Inputs inputs;
  private final List<Result> results = new ArrayList<>();
  private int copies;

  public SideBySide(Launcher launcher, Plan plan) {
    this.launcher = launcher;
    this.plan = plan;
    this.jvms = new Jvms(launcher, plan);
    this.inputs = new Inputs(launcher.work(), plan.rows(), jvms);
  }

  /** Rewrites {@code out} after each workload, so that a run cut short keeps its results. */
  public List<Result> run(Path out) throws Exception {
    Folders.delete(launcher.scratch());
    try (jvms) {
      for (Workload workload : plan.workloads()) {
        measure(workload);
        Json.write(out, results);
      }
    } finally {
      Folders.delete(launcher.scratch());
    }
    return results;
  }

  private void measure(Workload workload) throws Exception {
    List<Order> turns = new ArrayList<>();
    Map<Contender, Result> measured = new EnumMap<>(Contender.class);
    for (Contender system : plan.systems()) {
      Optional<Result> same = Result.find(results, workload.plain(), system);
      if (same.isPresent() && !system.isClose()) {
        measured.put(system, same.get().as(workload));
      } else if (system.runs(workload)) {
        turns.add(inputs.prepare(workload, system));
      }
    }
    Map<Order, List<Result.Sample>> cold = new HashMap<>();
    Map<Order, List<Result.Sample>> warm = new HashMap<>();
    for (int round = 1; round <= plan.coldRuns() && !plan.quick(); round++) {
      jvms.cool();
      for (Order turn : turns) {
        if (turn.system().isClose() || round == plan.coldRuns()) {
          cold.computeIfAbsent(turn, any -> new ArrayList<>()).add(execute(turn, true));
        }
      }
    }
    for (int round = 1; round <= plan.runs(); round++) {
      for (Order turn : turns) {
        warm.computeIfAbsent(turn, any -> new ArrayList<>()).add(execute(turn, false));
      }
      // The first system of a round tends to be slower, so the order alternates.
      Collections.reverse(turns);
    }
    jvms.cool();
    warm.forEach(
        (turn, samples) ->
            measured.put(
                turn.system(), Result.of(turn, cold.getOrDefault(turn, List.of()), samples)));
    results.addAll(measured.values());
  }

  private Result.Sample execute(Order original, boolean cold) throws Exception {
    boolean delta = original.system().family() == Contender.DELTA;
    // A new name each time, so that no system finds the table in a cache.
    Path table = launcher.scratch().resolve("copy" + copies++ + "." + (delta ? "delta" : "lance"));
    Folders.link(original.table(), table);
    Order order =
        new Order(
            original.action(),
            original.system(),
            original.job(),
            original.size(),
            table,
            original.source());
    Usage usage = jvms.execute(order);
    long written = Folders.size(table) - Folders.size(original.table());
    System.err.printf(
        "%-18s %-18s %-7s %7.2f s%n",
        order.job(),
        order.system().label(),
        cold ? "cold" : "warm",
        cold ? usage.secondsSinceJvmStart() : usage.wallSeconds());
    switch (order.system().family()) {
      case DELTA -> jvms.execute(order.withAction(Order.Action.CHECK));
      case FLOOR -> FinishedColumns.check(table, order.change());
      default -> LanceCheck.check(table, order.change());
    }
    if (order.workload().isUpkeep()) {
      UpkeepCheck.check(table, order.workload(), order.change().tableRows());
    }
    Folders.delete(table);
    return new Result.Sample(usage, written);
  }
}
