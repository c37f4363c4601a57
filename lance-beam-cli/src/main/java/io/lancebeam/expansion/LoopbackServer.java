package io.lancebeam.expansion;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import org.apache.beam.fn.harness.ExternalWorkerService;
import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionRequest;
import org.apache.beam.model.expansion.v1.ExpansionApi.ExpansionResponse;
import org.apache.beam.runners.fnexecution.artifact.ArtifactRetrievalService;
import org.apache.beam.sdk.expansion.service.ExpansionService;
import org.apache.beam.sdk.expansion.service.ExpansionServiceOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.netty.NettyServerBuilder;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.stub.StreamObserver;

/**
 * Beam's expansion service, on loopback alone: Beam's own entry point listens on every interface,
 * and serves files to whoever asks. It is the main class of the expansion jar.
 */
public final class LoopbackServer {
  private static final String PARENT = "--endWithProcess=";
  private static final String HOST = "127.0.0.1";

  /** Beam's worker never shuts its channels down, and gRPC logs a stack trace for each. */
  private static final java.util.logging.Logger ORPHANS =
      java.util.logging.Logger.getLogger(
          NettyServerBuilder.class
              .getName()
              .replace("netty.NettyServerBuilder", "internal.ManagedChannelOrphanWrapper"));

  private LoopbackServer() {}

  /** Takes a port and then Beam's flags, as Beam's SDKs start an expansion jar. */
  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length == 0 || !args[0].matches("\\d{1,5}")) {
      System.err.println(
          "Usage: java -jar lance-beam-expansion.jar PORT [--alsoStartLoopbackWorker]");
      System.exit(2);
    }
    System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    List<String> beamFlags = new ArrayList<>();
    for (String flag : List.of(args).subList(1, args.length)) {
      if (flag.startsWith(PARENT)) {
        // Python names its own process, which a signal may end before it can stop this one.
        var unused =
            ProcessHandle.of(Long.parseLong(flag.substring(PARENT.length())))
                .map(parent -> parent.onExit().thenRun(() -> System.exit(0)));
      } else {
        beamFlags.add(flag);
      }
    }
    ORPHANS.setFilter(record -> false);
    PipelineOptionsFactory.register(ExpansionServiceOptions.class);
    PipelineOptions options =
        PipelineOptionsFactory.fromArgs(beamFlags.toArray(String[]::new)).create();
    System.out.println("Listening on " + start(options, Integer.parseInt(args[0])));
    Thread.currentThread().join();
  }

  /**
   * Starts to serve, and returns the address. With {@code --alsoStartLoopbackWorker} it also runs
   * the pipeline's Java steps, so that a local runner needs no Docker.
   *
   * @param port 0 for a free one
   */
  public static String start(PipelineOptions options, int port) throws IOException {
    int chosen = port;
    if (port == 0) {
      // The service must know its address before it starts.
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        chosen = free.getLocalPort();
      }
    }
    String address = HOST + ":" + chosen;
    NettyServerBuilder server =
        NettyServerBuilder.forAddress(
                new InetSocketAddress(InetAddress.getAllByName(HOST)[0], chosen))
            .addService(new Service(options, address))
            .addService(new ArtifactRetrievalService());
    if (options.as(ExpansionServiceOptions.class).getAlsoStartLoopbackWorker()) {
      server.addService(new ExternalWorkerService(options));
    }
    server.build().start();
    return address;
  }

  /** Gives our own errors without a stack trace. Python tells their kind by the class's name. */
  private static final class Service extends ExpansionService {
    Service(PipelineOptions options, String address) {
      super(options, address);
    }

    @Override
    public void expand(ExpansionRequest request, StreamObserver<ExpansionResponse> caller) {
      super.expand(
          request,
          new StreamObserver<>() {
            @Override
            public void onNext(ExpansionResponse response) {
              String error = response.getError();
              int trace = error.indexOf("\n\tat ");
              caller.onNext(
                  error.startsWith("io.lancebeam.io.") && trace >= 0
                      ? response.toBuilder().setError(error.substring(0, trace)).build()
                      : response);
            }

            @Override
            public void onError(Throwable error) {
              caller.onError(error);
            }

            @Override
            public void onCompleted() {
              caller.onCompleted();
            }
          });
    }
  }
}
