package io.lancebeam.runnertests;

import static io.lancebeam.testing.TestTable.row;
import static io.lancebeam.testing.TestTable.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lancebeam.runnertests.commit.Child;
import io.lancebeam.testing.Inputs;
import io.lancebeam.testing.TestTable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.beam.model.expansion.v1.ExpansionApi;
import org.apache.beam.model.expansion.v1.ExpansionServiceGrpc;
import org.apache.beam.model.pipeline.v1.ExternalTransforms;
import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.runners.flink.FlinkPipelineRunner;
import org.apache.beam.runners.fnexecution.provisioning.JobInfo;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.RowCoder;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.SchemaTranslation;
import org.apache.beam.sdk.util.CoderUtils;
import org.apache.beam.sdk.util.construction.BeamUrns;
import org.apache.beam.sdk.util.construction.External;
import org.apache.beam.sdk.util.construction.PipelineOptionsTranslation;
import org.apache.beam.sdk.util.construction.PipelineTranslation;
import org.apache.beam.sdk.values.Row;
import org.apache.beam.vendor.grpc.v1p69p0.com.google.protobuf.ByteString;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.ManagedChannel;
import org.apache.beam.vendor.grpc.v1p69p0.io.grpc.ManagedChannelBuilder;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command's expansion service, used as another language's SDK uses it. */
@Tag("slow")
class ExpansionServiceTest {
  private static final String PREFIX = "beam:schematransform:io.lancebeam:";

  @TempDir Path folder;

  @Test
  void offersTheTransformsAndAddsAColumnOnAPortableRunner() throws Exception {
    TestTable items =
        TestTable.in(folder, "items")
            .fragmentRows(2)
            .create("k: string", rows(3, i -> row("k" + i)));
    // The runner's workers are in this JVM, so they need no files staged.
    String[] embedded = {
      "--defaultEnvironmentType=EMBEDDED",
      "--filesToStage=" + Files.writeString(folder.resolve("nothing.txt"), "-")
    };
    try (Child service =
        new Child(
            folder,
            "warn",
            io.lancebeam.command.Main.class,
            "expansion-service",
            "--port=0",
            embedded[0],
            embedded[1])) {
      String address = service.nextLine().replace("Listening on ", "");
      Map<String, ExpansionApi.SchemaTransformConfig> offered = discover(address);
      assertThat(
              offered.keySet().stream()
                  .filter(id -> id.startsWith(PREFIX))
                  .map(id -> id.substring(PREFIX.length())))
          .contains(
              "merge:v1",
              "compact:v1",
              "read:v1",
              "write:v1",
              "add_columns:v1",
              "update_columns:v1",
              "upsert:v1");

      String add = PREFIX + "add_columns:v1";
      Schema schema = SchemaTranslation.schemaFromProto(offered.get(add).getConfigSchema());
      Row configuration =
          Row.withSchema(schema)
              .withFieldValues(
                  Map.of(
                      "table",
                      items.uri(),
                      "key",
                      List.of("k"),
                      "columns",
                      List.of("tag"),
                      "source_size_hint",
                      1L << 24))
              .build();
      byte[] payload =
          ExternalTransforms.SchemaTransformPayload.newBuilder()
              .setIdentifier(add)
              .setConfigurationSchema(offered.get(add).getConfigSchema())
              .setConfigurationRow(
                  ByteString.copyFrom(
                      CoderUtils.encodeToByteArray(RowCoder.of(schema), configuration)))
              .build()
              .toByteArray();

      Pipeline p = Runner.FLINK.pipeline(embedded[0], embedded[1], "--experiments=beam_fn_api");
      Inputs.collection(
              p, "k: string, tag: string", List.of(row("k2", "b"), row("k0", "a"), row("k9", "z")))
          .apply(
              External.of(
                  BeamUrns.getUrn(ExternalTransforms.ExpansionMethods.Enum.SCHEMA_TRANSFORM),
                  payload,
                  address));
      runPortably(p);
    }
    assertThat(items.read()).containsExactly(row("k0", "a"), row("k1", null), row("k2", "b"));
    assertThat(items.version()).isEqualTo(2);
  }

  private static Map<String, ExpansionApi.SchemaTransformConfig> discover(String address) {
    ManagedChannel channel = ManagedChannelBuilder.forTarget(address).usePlaintext().build();
    try {
      return ExpansionServiceGrpc.newBlockingStub(channel)
          .discoverSchemaTransform(ExpansionApi.DiscoverSchemaTransformRequest.getDefaultInstance())
          .getSchemaTransformConfigsMap();
    } finally {
      channel.shutdownNow();
    }
  }

  /** As Flink's job server does. */
  private static void runPortably(Pipeline p) throws Exception {
    new FlinkPipelineRunner(
            p.getOptions().as(FlinkPipelineOptions.class),
            p.getOptions().as(FlinkPipelineOptions.class).getFlinkConfDir(),
            List.of())
        .run(
            PipelineTranslation.toProto(p),
            JobInfo.create(
                "job", "job", "token", PipelineOptionsTranslation.toProto(p.getOptions())))
        .waitUntilFinish();
  }
}
