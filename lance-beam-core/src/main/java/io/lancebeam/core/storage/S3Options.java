package io.lancebeam.core.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpConfigurationOption;
import software.amazon.awssdk.http.urlconnection.ProxyConfiguration;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.DefaultRetryStrategy;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.endpoints.S3EndpointProvider;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.utils.AttributeMap;
import software.amazon.awssdk.utils.Md5Utils;

/** Gives our S3 client the options and environment variables that Lance's own client reads. */
record S3Options(Settings settings) {
  S3Client newClient() {
    BackoffStrategy backoff =
        BackoffStrategy.exponentialDelay(Duration.ofMillis(100), Duration.ofSeconds(3));
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(httpClient())
            .overrideConfiguration(
                config -> {
                  config
                      .apiCallTimeout(Duration.ofMinutes(10))
                      .retryStrategy(
                          AwsRetryStrategy.configure(DefaultRetryStrategy.standardStrategyBuilder())
                              .maxAttempts(8)
                              .circuitBreakerEnabled(false)
                              .backoffStrategy(backoff)
                              .throttlingBackoffStrategy(backoff)
                              .build());
                  if (settings.isTrue("request_payer")) {
                    config.putHeader("x-amz-request-payer", "requester");
                  }
                })
            // Many S3-compatible servers do not know the optional checksums.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .region(Region.of(settings.find("region", "default_region").orElse("us-east-1")));
    settings
        .find("endpoint", "endpoint_url")
        .map(URI::create)
        .ifPresentOrElse(
            endpoint -> pointAt(endpoint, builder), () -> builder.crossRegionAccessEnabled(true));
    Optional<String> key = settings.givenAlone().find("access_key_id");
    Optional<String> secret = settings.givenAlone().find("secret_access_key");
    Optional<String> token = settings.givenAlone().find("session_token", "token");
    if (settings.isTrue("skip_signature")) {
      builder.credentialsProvider(AnonymousCredentialsProvider.create());
    } else if (key.isPresent() && secret.isPresent()) {
      builder.credentialsProvider(
          StaticCredentialsProvider.create(
              token.isPresent()
                  ? AwsSessionCredentials.create(key.get(), secret.get(), token.get())
                  : AwsBasicCredentials.create(key.get(), secret.get())));
    }
    return builder.build();
  }

  private void pointAt(URI endpoint, S3ClientBuilder builder) {
    builder.endpointOverride(endpoint).forcePathStyle(true);
    if (settings.isTrue("virtual_hosted_style_request")) {
      // For Lance, such an endpoint names the bucket already. The SDK would add it again.
      S3EndpointProvider standard = S3EndpointProvider.defaultProvider();
      builder.endpointProvider(
          request ->
              standard
                  .resolveEndpoint(request)
                  .thenApply(found -> found.toBuilder().url(endpoint).build()));
    }
  }

  private SdkHttpClient httpClient() {
    UrlConnectionHttpClient.Builder http =
        UrlConnectionHttpClient.builder()
            .connectionTimeout(Duration.ofSeconds(3))
            .socketTimeout(Duration.ofSeconds(20));
    settings.find("proxy_url").map(this::proxy).ifPresent(http::proxyConfiguration);
    boolean trustsAll = settings.isTrue("allow_invalid_certificates");
    settings
        .find("proxy_ca_certificate")
        .filter(any -> !trustsAll)
        .map(S3Options::alsoTrusting)
        .ifPresent(trust -> http.tlsTrustManagersProvider(() -> trust));
    return http.buildWithDefaults(
        AttributeMap.builder()
            .put(SdkHttpConfigurationOption.TRUST_ALL_CERTIFICATES, trustsAll)
            .build());
  }

  private ProxyConfiguration proxy(String url) {
    URI uri = URI.create(url.contains("://") ? url : "http://" + url);
    int port = uri.getPort() < 0 ? 80 : uri.getPort();
    ProxyConfiguration.Builder proxy =
        ProxyConfiguration.builder()
            .useSystemPropertyValues(false)
            .useEnvironmentVariablesValues(false)
            .endpoint(URI.create(uri.getScheme() + "://" + uri.getHost() + ":" + port));
    if (uri.getUserInfo() != null) {
      String[] user = uri.getUserInfo().split(":", 2);
      proxy.username(user[0]).password(user.length > 1 ? user[1] : "");
    }
    // A domain stands for its subdomains too. The SDK takes regular expressions.
    settings.find("proxy_excludes").stream()
        .flatMap(Pattern.compile(",")::splitAsStream)
        .map(host -> host.strip().toLowerCase(Locale.ROOT).replaceFirst("^\\.", ""))
        .forEach(
            host ->
                proxy.addNonProxyHost(host.equals("*") ? ".*" : "(.*\\.)?" + Pattern.quote(host)));
    return proxy.build();
  }

  private static TrustManager[] alsoTrusting(String pem) {
    try {
      List<Certificate> roots =
          new ArrayList<>(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8))));
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init((KeyStore) null);
      roots.addAll(List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate root : roots) {
        store.setCertificateEntry(Integer.toString(store.size()), root);
      }
      trust.init(store);
      return trust.getTrustManagers();
    } catch (GeneralSecurityException | IOException e) {
      throw Errors.invalid(
          "The storage option proxy_ca_certificate must hold a certificate in PEM form: %s.",
          e.getMessage());
    }
  }

  /**
   * The headers without which an object that is encrypted with the user's own key cannot be read.
   */
  AwsRequestOverrideConfiguration.Builder reading() {
    AwsRequestOverrideConfiguration.Builder request = AwsRequestOverrideConfiguration.builder();
    String header = "x-amz-server-side-encryption-customer-";
    settings
        .find("sse_customer_key_base64")
        .filter(any -> hasCustomerKey())
        .ifPresent(
            key ->
                request
                    .putHeader(header + "algorithm", "AES256")
                    .putHeader(header + "key", key)
                    .putHeader(
                        header + "key-MD5", Md5Utils.md5AsBase64(Base64.getDecoder().decode(key))));
    return request;
  }

  /** Encrypted as Lance's own files are, which a bucket's policy may demand. */
  PutObjectRequest.Builder writing() {
    PutObjectRequest.Builder put =
        PutObjectRequest.builder().overrideConfiguration(reading().build());
    if (!hasCustomerKey()) {
      settings.find("server_side_encryption").ifPresent(put::serverSideEncryption);
      settings.find("sse_kms_key_id").ifPresent(put::ssekmsKeyId);
      settings
          .find("sse_bucket_key_enabled")
          .ifPresent(any -> put.bucketKeyEnabled(settings.isTrue("sse_bucket_key_enabled")));
    }
    return put;
  }

  private boolean hasCustomerKey() {
    return settings.find("server_side_encryption").filter("sse-c"::equals).isPresent();
  }
}
