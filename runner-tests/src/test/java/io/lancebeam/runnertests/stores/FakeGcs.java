package io.lancebeam.runnertests.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/**
 * As much of Google Cloud Storage as small jobs use, on loopback: the token endpoint, the JSON API
 * that OpenDAL calls, and the XML API that Lance calls. It follows their documentation.
 */
final class FakeGcs implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TOKEN = "made-up-access-token";
  private static final String TIME = "2026-01-01T00:00:00.000Z";

  private final HttpServer server;
  private final NavigableMap<String, byte[]> objects = new TreeMap<>();
  private final Map<String, String> options;
  final AtomicInteger conditionalUploads = new AtomicInteger();

  FakeGcs() throws IOException, GeneralSecurityException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::handle);
    server.start();
    String url = "http://127.0.0.1:" + server.getAddress().getPort();
    KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
    keys.initialize(2048);
    String pem =
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder(64, new byte[] {'\n'})
                .encodeToString(keys.generateKeyPair().getPrivate().getEncoded())
            + "\n-----END PRIVATE KEY-----\n";
    options =
        Map.of(
            "allow_http",
            "true",
            "google_service_account_key",
            JSON.writeValueAsString(
                Map.of(
                    "type",
                    "service_account",
                    "client_id",
                    "1",
                    "client_email",
                    "tests@example.org",
                    "private_key_id",
                    "1",
                    "private_key",
                    pem,
                    "token_uri",
                    url + "/token",
                    "gcs_base_url",
                    url)));
  }

  Map<String, String> options() {
    return options;
  }

  private void handle(HttpExchange call) throws IOException {
    String path = call.getRequestURI().getPath();
    Map<String, String> query = new HashMap<>();
    for (String pair : Objects.toString(call.getRequestURI().getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      query.put(parts[0], URLDecoder.decode(parts[parts.length - 1], UTF_8));
    }
    byte[] body = call.getRequestBody().readAllBytes();
    boolean json = path.contains("/storage/v1/");
    String name = path.replaceFirst(json ? "^.*?/b/bucket/o/?" : "^/bucket/?", "");
    String prefix = query.getOrDefault("prefix", "");
    if (path.equals("/token")) {
      reply(
          call,
          200,
          JSON.writeValueAsBytes(
              Map.of("access_token", TOKEN, "expires_in", 3600, "token_type", "Bearer")));
    } else if (json
        && !("Bearer " + TOKEN).equals(call.getRequestHeaders().getFirst("Authorization"))) {
      reply(call, 401, new byte[0]);
    } else if (Set.of("POST", "PUT").contains(call.getRequestMethod())) {
      put(
          call,
          json ? query.get("name") : name,
          body,
          "0"
              .equals(
                  json
                      ? query.get("ifGenerationMatch")
                      : call.getRequestHeaders().getFirst("x-goog-if-generation-match")));
    } else if (name.isEmpty()) {
      List<String> names =
          objects.tailMap(prefix).keySet().stream()
              .takeWhile(key -> key.startsWith(prefix))
              .filter(key -> key.compareTo(query.getOrDefault("start-after", "")) > 0)
              .toList();
      reply(
          call,
          200,
          json
              ? JSON.writeValueAsBytes(Map.of("items", names.stream().map(this::describe).toList()))
              : asXml(names));
    } else if (!objects.containsKey(name)) {
      reply(call, 404, new byte[0]);
    } else if (call.getRequestMethod().equals("DELETE")) {
      objects.remove(name);
      reply(call, 204, new byte[0]);
    } else if (json && !query.containsKey("alt")) {
      reply(call, 200, JSON.writeValueAsBytes(describe(name)));
    } else {
      get(call, name);
    }
  }

  private String etag(String name) {
    return Integer.toHexString(Arrays.hashCode(objects.get(name)));
  }

  private Map<String, String> describe(String name) {
    return Map.of(
        "name",
        name,
        "size",
        Integer.toString(objects.get(name).length),
        "etag",
        etag(name),
        "updated",
        TIME,
        "md5Hash",
        "",
        "contentType",
        "application/octet-stream",
        "generation",
        "1");
  }

  private byte[] asXml(List<String> names) {
    return names.stream()
        .map(
            name ->
                "<Contents><Key>%s</Key><Size>%d</Size><LastModified>%s</LastModified><ETag>%s</ETag></Contents>"
                    .formatted(name, objects.get(name).length, TIME, etag(name)))
        .collect(Collectors.joining("", "<ListBucketResult>", "</ListBucketResult>"))
        .getBytes(UTF_8);
  }

  private void put(HttpExchange call, String name, byte[] body, boolean ifAbsent)
      throws IOException {
    conditionalUploads.addAndGet(ifAbsent && call.getRequestMethod().equals("POST") ? 1 : 0);
    if (ifAbsent && objects.containsKey(name)) {
      reply(call, 412, new byte[0]);
      return;
    }
    objects.put(name, body);
    call.getResponseHeaders().add("ETag", etag(name));
    reply(call, 200, JSON.writeValueAsBytes(describe(name)));
  }

  private void get(HttpExchange call, String name) throws IOException {
    byte[] content = objects.get(name);
    call.getResponseHeaders().add("ETag", etag(name));
    call.getResponseHeaders().add("Last-Modified", "Thu, 01 Jan 2026 00:00:00 GMT");
    String range = call.getRequestHeaders().getFirst("Range");
    if (call.getRequestMethod().equals("HEAD")) {
      call.getResponseHeaders().add("Content-Length", Integer.toString(content.length));
      reply(call, 200, new byte[0]);
    } else if (range == null) {
      reply(call, 200, content);
    } else {
      String[] ends = range.substring("bytes=".length()).split("-", 2);
      int from =
          ends[0].isEmpty()
              ? Math.max(0, content.length - Integer.parseInt(ends[1]))
              : Integer.parseInt(ends[0]);
      int to =
          ends[0].isEmpty() || ends[1].isEmpty()
              ? content.length
              : Math.min(content.length, Integer.parseInt(ends[1]) + 1);
      call.getResponseHeaders()
          .add("Content-Range", "bytes %d-%d/%d".formatted(from, to - 1, content.length));
      reply(call, 206, Arrays.copyOfRange(content, from, to));
    }
  }

  /** Closing each connection spares a reply the wait for a delayed acknowledgement. */
  private static void reply(HttpExchange call, int status, byte[] body) throws IOException {
    call.getResponseHeaders().add("Connection", "close");
    call.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
    if (body.length > 0) {
      call.getResponseBody().write(body);
    }
    call.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
