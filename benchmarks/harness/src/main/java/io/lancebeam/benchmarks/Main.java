package io.lancebeam.benchmarks;

import static java.util.Objects.requireNonNull;

import io.lancebeam.benchmarks.current.KeepingCurrent;
import io.lancebeam.benchmarks.data.Contender;
import io.lancebeam.benchmarks.data.ScaleCase;
import io.lancebeam.benchmarks.data.Workload;
import io.lancebeam.benchmarks.driver.AtScale;
import io.lancebeam.benchmarks.driver.Launcher;
import io.lancebeam.benchmarks.driver.Plan;
import io.lancebeam.benchmarks.driver.SideBySide;
import io.lancebeam.benchmarks.report.Chart;
import io.lancebeam.benchmarks.report.Json;
import io.lancebeam.benchmarks.report.Result;
import io.lancebeam.benchmarks.report.ScaleResult;
import io.lancebeam.benchmarks.report.Tables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/** The command behind {@code benchmarks/run}. */
public final class Main {
  private static final int QUICK_ROWS = 10_000;
  private static final String USAGE =
      """
      benchmarks/run --out=FILE.json [--rows=16000000] [--runs=3] [--workloads=A,B] [--systems=A,B]
                     [--coldRuns=3] [--heap=4g] [--quick=true|false] [--peerJvmFlags='FLAG ...']
      benchmarks/run --scale --out=FILE.json [--cases=A,B] [--shrink=1]
      benchmarks/run --scale=current --out=FILE.json [--cases=A,B] [--shrink=1]
      benchmarks/run --chart=FILE.json --out=FILE.svg

        --work=DIR               keeps generated data and logs (default: benchmarks/target/work)
        --baseline=DIR           adds the system baseline: the lance-beam of that checkout, in which
                                 benchmarks/run has built it
        --jvmFlags='FLAG ...'    go to lance-beam's JVM, for a profiler or a -Dspark.* setting
        --quick                  checks values fast: shared JVMs, no cold runs, and times that mean
                                 little (the default up to 10000 rows)
      """;

  private Main() {}

  public static void main(String[] args) throws Exception {
    int status;
    try {
      status =
          run(
              new Flags(
                  args,
                  Set.of(
                      "out",
                      "rows",
                      "runs",
                      "coldRuns",
                      "workloads",
                      "systems",
                      "heap",
                      "quick",
                      "peerJvmFlags",
                      "scale",
                      "cases",
                      "shrink",
                      "chart",
                      "work",
                      "baseline",
                      "jvmFlags",
                      "help")));
    } catch (IllegalArgumentException | IllegalStateException failure) {
      System.err.println("benchmarks: " + failure.getMessage());
      status = failure instanceof IllegalArgumentException ? 2 : 1;
    }
    System.exit(status);
  }

  private static int run(Flags flags) throws Exception {
    if (flags.has("help")) {
      System.out.print(USAGE);
      return 0;
    }
    Path out = flags.path("out");
    Files.createDirectories(requireNonNull(out.getParent()));
    if (flags.has("chart")) {
      Files.writeString(out, Chart.svg(Json.read(flags.path("chart"))));
      return 0;
    }
    Path home = Path.of(System.getProperty("benchmarks.home"));
    Path work = flags.has("work") ? flags.path("work") : home.resolve("target/work");
    Launcher launcher =
        new Launcher(
            home,
            flags.has("baseline") ? flags.path("baseline").resolve("benchmarks") : home,
            work,
            flags.words("jvmFlags"),
            flags.words("peerJvmFlags"));
    if (flags.text("scale", "").equals("current")) {
      List<KeepingCurrent.Figure> figures =
          KeepingCurrent.run(
              flags.choices("cases", KeepingCurrent.Case.values()),
              work.resolve("scratch"),
              flags.number("shrink", 1, 1));
      Json.write(out, figures);
      figures.forEach(
          figure ->
              System.out.printf(
                  "%s, %s: %.2f%n", figure.workload(), figure.measure(), figure.value()));
      return 0;
    } else if (flags.has("scale")) {
      List<ScaleResult> results =
          new AtScale(launcher, flags.number("shrink", 1, 1))
              .run(flags.choices("cases", ScaleCase.values()), out);
      System.out.print(Tables.scale(results));
      return results.stream().allMatch(result -> result.error() == null) ? 0 : 1;
    }
    List<Result> results = new SideBySide(launcher, plan(flags)).run(out);
    System.out.print(Tables.figures(results) + "\n" + Tables.targets(results));
    return 0;
  }

  private static Plan plan(Flags flags) {
    int rows = flags.number("rows", 16_000_000, 1000);
    return new Plan(
        rows,
        flags.number("runs", 3, 1),
        flags.number("coldRuns", 3, 1),
        flags.choices("workloads", Workload.values()),
        flags.choices("systems", Contender.values()).stream()
            .filter(system -> system != Contender.BASELINE || flags.has("baseline"))
            .toList(),
        flags.text("heap", "4g"),
        Boolean.parseBoolean(flags.text("quick", String.valueOf(rows <= QUICK_ROWS))));
  }
}
