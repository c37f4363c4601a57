package io.lancebeam.core.storage;

import static io.lancebeam.core.storage.Locations.bucket;
import static io.lancebeam.core.storage.Locations.key;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.common.collect.Lists;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** S3, set up from the same options and environment variables that Lance reads. */
final class S3Backend implements Backend {
  /**
   * Vended credentials make new options again and again. An evicted client holds nothing to close.
   */
  private static final LoadingCache<Map<String, String>, S3Backend> SHARED =
      Caffeine.newBuilder().maximumSize(64).build(S3Backend::new);

  private static final int MAX_RESUMES = 5;
  private static final int MAX_KEYS_DELETED = 1000;

  /** For small requests, which are every job's first: a silent server is given up on soon. */
  private static final Duration QUICK = Duration.ofSeconds(25);

  private final S3Client client;
  private final S3Options options;

  static S3Backend of(Map<String, String> options) {
    return SHARED.get(options);
  }

  private S3Backend(Map<String, String> options) {
    this.options = new S3Options(Settings.of("(aws_)?", options, "AWS_"));
    this.client = this.options.newClient();
  }

  @Override
  public Optional<FileInfo> stat(String uri) {
    if (key(uri).isEmpty()) {
      return Optional.empty();
    }
    try {
      HeadObjectResponse head =
          client.headObject(
              get ->
                  get.bucket(bucket(uri))
                      .key(key(uri))
                      .overrideConfiguration(options.reading().apiCallTimeout(QUICK).build()));
      return Optional.of(new FileInfo(uri, head.contentLength(), head.eTag(), head.lastModified()));
    } catch (S3Exception e) {
      if (e.statusCode() == 404) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Optional<byte[]> readIfExists(String uri) {
    try {
      return Optional.of(client.getObjectAsBytes(get(uri).build()).asByteArrayUnsafe());
    } catch (NoSuchKeyException absent) {
      return Optional.empty();
    }
  }

  /** Each page of the listing is requested only when the stream reaches it. */
  @Override
  public Stream<FileInfo> list(String folder) {
    return client
        .listObjectsV2Paginator(
            list ->
                list.bucket(bucket(folder))
                    .prefix(key(folder + "/"))
                    .overrideConfiguration(request -> request.apiCallTimeout(QUICK)))
        .contents()
        .stream()
        .filter(object -> !object.key().endsWith("/"))
        .map(
            object ->
                new FileInfo(
                    "s3://" + bucket(folder) + "/" + object.key(),
                    object.size(),
                    object.eTag(),
                    object.lastModified()));
  }

  @Override
  public InputStream read(String uri, long offset, long length) {
    return new Download(uri, offset, offset + length);
  }

  @Override
  public long write(String uri, Storage.Content content) {
    try (SpillFile draft = new SpillFile()) {
      draft.append(content);
      client.putObject(
          put(uri).build(),
          RequestBody.fromContentProvider(
              () -> draft.read(0, draft.size()), draft.size(), "application/octet-stream"));
      return draft.size();
    }
  }

  @Override
  public boolean createIfAbsent(String target, byte[] content) {
    try {
      client.putObject(put(target).ifNoneMatch("*").build(), RequestBody.fromBytes(content));
      return true;
    } catch (S3Exception e) {
      // 409 means that another conditional write of this key is under way.
      if (e.statusCode() == 412 || e.statusCode() == 409) {
        return false;
      }
      throw e;
    }
  }

  private PutObjectRequest.Builder put(String uri) {
    return options.writing().bucket(bucket(uri)).key(key(uri));
  }

  private GetObjectRequest.Builder get(String uri) {
    return GetObjectRequest.builder()
        .bucket(bucket(uri))
        .key(key(uri))
        .overrideConfiguration(options.reading().build());
  }

  @Override
  public void delete(String uri) {
    client.deleteObject(delete -> delete.bucket(bucket(uri)).key(key(uri)));
  }

  @Override
  public void delete(List<String> uris) {
    for (List<String> some : Lists.partition(uris, MAX_KEYS_DELETED)) {
      List<ObjectIdentifier> objects =
          some.stream().map(uri -> ObjectIdentifier.builder().key(key(uri)).build()).toList();
      try {
        // Many S3-compatible servers need an MD5 checksum on this request, as Lance sends one.
        if (client
            .deleteObjects(
                request ->
                    request
                        .bucket(bucket(some.get(0)))
                        .delete(delete -> delete.objects(objects).quiet(true))
                        .overrideConfiguration(
                            config -> config.addPlugin(LegacyMd5Plugin.create())))
            .errors()
            .isEmpty()) {
          continue;
        }
      } catch (S3Exception refused) {
        // Some servers, such as Google's, have no such request.
      }
      // One by one, the files are deleted or the error names the cause.
      Backend.super.delete(some);
    }
  }

  /** A range of an object. Where the connection breaks, it asks again for the rest. */
  private final class Download extends InputStream {
    private final String uri;
    private final long end;
    private long position;
    private @Nullable InputStream body;

    Download(String uri, long position, long end) {
      this.uri = uri;
      this.position = position;
      this.end = end;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int start, int length) throws IOException {
      for (int resumes = 0; position < end; resumes++) {
        try {
          if (body == null) {
            String range = "bytes=" + position + "-" + (end - 1);
            body = client.getObject(get(uri).range(range).build());
          }
          int count = body.read(target, start, length);
          if (count < 0) {
            throw new EOFException("The download ended early");
          }
          position += count;
          return count;
        } catch (IOException e) {
          close();
          if (resumes == MAX_RESUMES) {
            throw e;
          }
        }
      }
      return -1;
    }

    @Override
    public void close() throws IOException {
      InputStream open = body;
      body = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
