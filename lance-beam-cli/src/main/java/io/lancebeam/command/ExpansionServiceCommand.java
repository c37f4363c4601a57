package io.lancebeam.command;

import io.lancebeam.expansion.LoopbackServer;
import java.io.IOException;
import org.apache.beam.sdk.options.PipelineOptions;

/** Serves the schema transforms until the process is stopped. */
final class ExpansionServiceCommand {
  private ExpansionServiceCommand() {}

  static void run(Invocation call) throws InterruptedException {
    long port = call.find("--port", Long.class).orElse(8097L);
    if (port < 0 || port > 65_535) {
      throw new UsageException("--port must be from 0 to 65535.");
    }
    PipelineOptions options = BeamFlags.options(call.beamFlags(), "DirectRunner");
    try {
      call.println("Listening on " + LoopbackServer.start(options, (int) port));
    } catch (IOException e) {
      throw new UsageException(
          "Cannot listen on port " + port + ". Choose another with --port.", e);
    }
    call.out().flush();
    Thread.currentThread().join();
  }
}
