package io.lancebeam.command;

import java.io.IOException;
import org.apache.beam.sdk.expansion.service.ExpansionServer;
import org.apache.beam.sdk.expansion.service.ExpansionService;

/** Serves the schema transforms to Beam YAML and Python pipelines. */
final class Expansions {
  /** Beam's own entry point listens on every interface, and serves files to whoever asks. */
  private static final String HOST = "127.0.0.1";

  private Expansions() {}

  /** Runs until the process is stopped. */
  static void serve(Invocation call) {
    int port = call.options().getPort();
    if (port < 0 || port > 65_535) {
      throw new UsageException("--port must be from 0 to 65535.");
    }
    try {
      ExpansionServer server =
          ExpansionServer.create(new ExpansionService(call.options()), HOST, port);
      call.out().println("Listening on " + HOST + ":" + server.getPort());
      call.out().flush();
      Thread.currentThread().join();
    } catch (IOException e) {
      throw new UsageException("Cannot listen on port " + port + ". Choose another with --port.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
