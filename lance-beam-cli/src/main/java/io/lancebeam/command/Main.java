package io.lancebeam.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.lancebeam.display.Display;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.AutoComplete;

/** The entry point, for the {@code lance-beam} script and for {@code spark-submit}. */
public final class Main {
  private Main() {}

  /** Runs a command. It exits with the status of a failure, and otherwise returns. */
  public static void main(String[] args) {

    System.setProperty(
        "org.slf4j.simpleLogger.defaultLogLevel", isVerbose(List.of(args)) ? "info" : "off");
    // The command prints a job's notes itself.
    System.setProperty("org.slf4j.simpleLogger.log.io.lancebeam.core.job.PipelineContext", "off");
    // Or else picocli opens every jar of the classpath, in search of Groovy.
    System.setProperty("picocli.disable.closures", "true");
    PrintStream out =
        new PrintStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, UTF_8);
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    if (!isVerbose(List.of(args)) && System.getProperty("spark.master") == null) {
      // Libraries print stack traces past the log, as do threads that die of an interrupt.
      System.setErr(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8));
    }
    Interrupt interrupt = new Interrupt();
    interrupt.install(err);
    int status = run(Arrays.asList(args), out, err, interrupt);
    out.flush();
    // YARN takes any exit for a failure, and would run the job again.
    if (status != 0) {
      System.exit(status);
    }
    exitAfterMainThread();
  }

  /**
   * Threads of Lance and of runners would keep the JVM alive. A host that calls us on a thread of
   * its own ends the JVM itself.
   */
  private static void exitAfterMainThread() {
    Thread caller = Thread.currentThread();
    if (caller.getName().equals("main")) {
      Thread exit =
          new Thread(
              () -> {
                try {
                  caller.join();
                  System.exit(0);
                } catch (InterruptedException e) {
                  Thread.currentThread().interrupt();
                }
              },
              "lance-beam-exit");
      exit.setDaemon(true);
      exit.start();
    }
  }

  /** Runs a command, and returns its status: 0 done, 2 bad input or usage, 3 conflict, 1 else. */
  static int run(List<String> args, PrintStream out, PrintStream err) {
    return run(args, out, err, new Interrupt());
  }

  private static int run(List<String> args, PrintStream out, PrintStream err, Interrupt interrupt) {
    if (args.isEmpty()) {
      err.print(HelpPage.of(""));
      return 2;
    }
    // Help wins over any mistake in the line. "--help=NAME" is Beam's, for a runner's flags.
    if (args.contains("--help") || args.contains("-h") || args.get(0).equals("help")) {
      out.print(
          HelpPage.of(
              args.stream().filter(word -> !word.matches("help|-.*")).findFirst().orElse("")));
      return 0;
    }
    try {
      dispatch(Parser.parse(args, out, err, interrupt));
      interrupt.end(out::flush);
      return 0;
    } catch (Throwable e) {
      // Spark throws checked exceptions undeclared, and a library that cannot be unpacked throws an
      // Error.
      Throwable cause = Failures.cause(e);
      String message =
          "lance-beam: "
              + Display.printable(Failures.describe(cause))
              + (cause instanceof UsageException ? seeHelp(args.get(0)) : "");
      interrupt.end(
          () -> {
            if (isVerbose(args)) {
              printStackTrace(e, err);
            }
            err.println(message);
          });
      return Failures.status(cause);
    }
  }

  private static void dispatch(Invocation call) throws IOException, InterruptedException {
    switch (call.command().name()) {
      case "demo" -> DemoCommand.run(call);
      case "show" -> RowCommands.show(call);
      case "diff" -> RowCommands.diff(call);
      case "describe" -> TableCommands.describe(call);
      case "history" -> TableCommands.history(call);
      case "tag", "branch" -> TableCommands.names(call);
      case "cleanup" -> TableCommands.cleanup(call);
      case "expansion-service" -> ExpansionServiceCommand.run(call);
      case "completion" -> call.out().print(AutoComplete.bash("lance-beam", Commands.root()));
      default -> Jobs.run(call);
    }
  }

  /** A message in the trace may hold users' data. Only the tabs are left as they are. */
  private static void printStackTrace(Throwable error, PrintStream err) {
    for (String line : Throwables.getStackTraceAsString(error).lines().toList()) {
      Stream<String> parts = Stream.of(line.split("\t", -1));
      err.println(parts.map(Display::printable).collect(Collectors.joining("\t")));
    }
  }

  private static boolean isVerbose(List<String> args) {
    return args.contains("--verbose") || args.contains("--verbose=true");
  }

  private static String seeHelp(String command) {
    boolean known = Commands.named(command).isPresent();
    return " See lance-beam " + (known ? command + " " : "") + "--help.";
  }
}
