package io.lancebeam.runnertests.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.lancebeam.testing.Surroundings;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;

/**
 * The server that {@code .ci/azure} starts, with the account and the made-up key that it sets up.
 */
public final class Azure {
  private static final String ACCOUNT = "lancebeam";
  private static final byte[] KEY = "test-account-key".getBytes(UTF_8);
  private static boolean hasContainer;

  private Azure() {}

  private static String endpoint() {
    return Surroundings.variable("LANCE_BEAM_AZURE_ENDPOINT", "run the build under .ci/azure");
  }

  public static synchronized String newFolder() {
    if (!hasContainer) {
      HttpRequest create =
          HttpRequest.newBuilder(
                  URI.create(
                      endpoint()
                          + "/tables?restype=container&"
                          + signature(Instant.now().plusSeconds(60))))
              .PUT(HttpRequest.BodyPublishers.noBody())
              .version(HttpClient.Version.HTTP_1_1)
              .build();
      assertThat(
              HttpClient.newHttpClient()
                  .sendAsync(create, HttpResponse.BodyHandlers.discarding())
                  .join()
                  .statusCode())
          .isIn(201, 409);
      hasContainer = true;
    }
    return "az://tables/" + UUID.randomUUID();
  }

  public static Map<String, String> options() {
    return options("account_key", Base64.getEncoder().encodeToString(KEY));
  }

  static Map<String, String> options(String credential, String value) {
    return Map.of(
        "azure_storage_account_name",
        ACCOUNT,
        "azure_storage_endpoint",
        endpoint(),
        "allow_http",
        "true",
        "azure_storage_" + credential,
        value);
  }

  /** A shared access signature for the account, which the server refuses once it has expired. */
  static String signature(Instant expiry) {
    String end = expiry.truncatedTo(ChronoUnit.SECONDS).toString();
    String signed =
        String.join("\n", ACCOUNT, "rwdlac", "b", "sco", "", end, "", "", "2019-12-12", "");
    return "sv=2019-12-12&ss=b&srt=sco&sp=rwdlac&se="
        + URLEncoder.encode(end, UTF_8)
        + "&sig="
        + URLEncoder.encode(
            Base64.getEncoder()
                .encodeToString(Hashing.hmacSha256(KEY).hashString(signed, UTF_8).asBytes()),
            UTF_8);
  }
}
