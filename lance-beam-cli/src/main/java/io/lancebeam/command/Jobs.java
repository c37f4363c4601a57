package io.lancebeam.command;

import io.lancebeam.display.Display;
import io.lancebeam.io.TableTransform;
import io.lancebeam.io.WriteReport;
import io.lancebeam.io.internal.provider.Options;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.beam.sdk.values.PBegin;

/** Runs the transforms of a writing command, and prints the last one's report. */
final class Jobs {
  private Jobs() {}

  static void run(Invocation call) {
    List<TableTransform<? super PBegin, ?>> transforms = Transforms.of(call);
    boolean dryRun = call.isOn("--dryRun");
    boolean json = call.isOn("--json");
    call.interrupt().expectJobs();

    // Building a job validates it, so bad input to a later one leaves the table as it was.
    transforms.stream().skip(1).forEach(later -> PreparedJob.of(call, later));

    List<PreparedJob> jobs = new ArrayList<>();
    List<WriteReport> reports = new ArrayList<>();
    Set<String> told = new HashSet<>();
    for (TableTransform<? super PBegin, ?> transform : transforms) {
      PreparedJob job = PreparedJob.of(call, transform);
      jobs.add(job);

      call.interrupt()
          .watch(
              () -> job.cancel().get().map(WriteReport::getVersionAfter), job.embedded() || dryRun);
      job.notes().stream()
          .filter(told::add)
          .map(Options::inFlags)
          .map(Display::printable)
          .forEach(call.err()::println);
      reports.add(Progress.follow(call, job));
    }
    if (dryRun) {
      // With --json, standard output holds the report alone.
      PrintStream plans = json ? call.err() : call.out();
      jobs.stream()
          .flatMap(job -> job.plan().lines())
          .map(Display::printable)
          .forEach(plans::println);
    }
    WriteReport report = reports.get(reports.size() - 1);
    call.out().println(json ? Display.printable(report.toJson()) : Display.report(report));
  }
}
