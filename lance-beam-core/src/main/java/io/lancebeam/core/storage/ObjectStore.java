package io.lancebeam.core.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.auth.oauth2.GoogleCredentials;
import io.lancebeam.core.Errors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A store that is reached through OpenDAL, with the options and variables that Lance reads for it.
 */
enum ObjectStore {
  AZURE("az", "azblob", "(azure_)?(storage_)?", "AZURE_") {
    @Override
    Map<String, String> configure(String container, Settings settings) {
      boolean emulator = settings.isTrue("use_emulator");
      String account = settings.find("account_name").orElse(emulator ? "devstoreaccount1" : "");
      Errors.require(
          !account.isEmpty(),
          "Cannot reach az://%s without its storage account. Set the storage option account_name, or AZURE_STORAGE_ACCOUNT_NAME.",
          container);
      Map<String, String> config =
          new HashMap<>(Map.of("container", container, "account_name", account));
      String azurite =
          System.getenv().getOrDefault("AZURITE_BLOB_STORAGE_URL", "http://127.0.0.1:10000");
      String usual =
          emulator ? azurite + "/" + account : "https://" + account + ".blob.core.windows.net";
      config.put("endpoint", settings.find("endpoint").orElse(usual));
      // Those that were given come before any in the environment.
      for (Settings source : List.of(settings.givenAlone(), settings)) {
        Optional<String> key = source.find("account_key", "access_key", "master_key");
        Optional<String> token = source.find("sas_key", "sas_token");
        if (key.isPresent()) {
          config.put("account_key", key.get());
          return config;
        } else if (token.isPresent()) {
          config.put("sas_token", token.get().replaceFirst("^\\?", ""));
          return config;
        }
      }
      Errors.require(
          !emulator
              && settings.givenAlone().find("client_secret", "bearer_token", "token").isEmpty(),
          "Cannot reach az://%s with these credentials. Give account_key or sas_token, or none to use the machine's own identity.",
          container);
      return config;
    }
  },

  GOOGLE("gs", "gcs", "(google_)?", "GOOGLE_") {
    @Override
    Map<String, String> configure(String bucket, Settings settings) throws IOException {
      Optional<String> file = settings.find("service_account", "service_account_path");
      String key =
          settings
              .find("service_account_key")
              .orElse(file.isEmpty() ? "" : Files.readString(Path.of(file.get())));
      JsonNode json = new ObjectMapper().readTree(key);
      Map<String, String> config =
          new HashMap<>(
              Map.of(
                  "bucket", bucket, "disable_vm_metadata", "true", "disable_config_load", "true"));
      settings
          .find("base_url")
          .or(() -> Optional.ofNullable(json.path("gcs_base_url").textValue()))
          .ifPresent(url -> config.put("endpoint", url));
      Optional<String> token = settings.find("storage_token");
      if (token.isPresent()) {
        config.put("token", token.get());
      } else if (json.path("disable_oauth").asBoolean()
          || settings.find("skip_signature").filter(Boolean::parseBoolean).isPresent()) {
        config.put("allow_anonymous", "true");
      } else {
        Optional<String> path = settings.givenAlone().find("application_credentials");
        config.put(
            "token",
            accessToken(
                key.isEmpty() && path.isPresent() ? Files.readString(Path.of(path.get())) : key));
      }
      return config;
    }
  };

  /** By the text of their key, which is empty for the machine's own. Each renews its token. */
  private static final LoadingCache<String, GoogleCredentials> GOOGLE_CREDENTIALS =
      Caffeine.newBuilder().maximumSize(16).build(ObjectStore::googleCredentials);

  final String scheme;

  /** OpenDAL's name for it. */
  final String service;

  private final String optionPrefix;
  private final String variablePrefix;

  ObjectStore(String scheme, String service, String optionPrefix, String variablePrefix) {
    this.scheme = scheme;
    this.service = service;
    this.optionPrefix = optionPrefix;
    this.variablePrefix = variablePrefix;
  }

  static Optional<ObjectStore> of(String uri) {
    return Stream.of(values()).filter(store -> uri.startsWith(store.scheme + "://")).findFirst();
  }

  /** OpenDAL's configuration, which changes when a credential does. */
  Map<String, String> configure(String bucket, Map<String, String> options) throws IOException {
    return configure(bucket, Settings.of(optionPrefix, options, variablePrefix));
  }

  abstract Map<String, String> configure(String bucket, Settings settings) throws IOException;

  /** Google's library gives it, since OpenDAL cannot use what {@code gcloud auth} leaves. */
  private static String accessToken(String key) throws IOException {
    GoogleCredentials credentials = GOOGLE_CREDENTIALS.get(key);
    credentials.refreshIfExpired();
    return credentials.getAccessToken().getTokenValue();
  }

  @SuppressWarnings("deprecation") // The key is the user's own, and may be of any kind.
  private static GoogleCredentials googleCredentials(String key) throws IOException {
    return (key.isEmpty()
            ? GoogleCredentials.getApplicationDefault()
            : GoogleCredentials.fromStream(new ByteArrayInputStream(key.getBytes(UTF_8))))
        .createScoped("https://www.googleapis.com/auth/devstorage.read_write");
  }
}
