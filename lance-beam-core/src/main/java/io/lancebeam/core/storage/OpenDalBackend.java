package io.lancebeam.core.storage;

import static io.lancebeam.core.storage.Locations.bucket;
import static io.lancebeam.core.storage.Locations.key;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.lancebeam.core.Errors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.opendal.AsyncOperator;
import org.apache.opendal.ListOptions;
import org.apache.opendal.Metadata;
import org.apache.opendal.OpenDALException;
import org.apache.opendal.Operator;
import org.apache.opendal.WriteOptions;
import org.apache.opendal.layer.RetryLayer;

/**
 * Azure Blob Storage and Google Cloud Storage. Each request takes the credentials of its moment.
 */
record OpenDalBackend(ObjectStore store, Storage storage) implements Backend {
  private static final int BLOCK_BYTES = 8 << 20;
  private static final long SMALL_SECONDS = 25;
  private static final long LARGE_SECONDS = 600;
  private static final Cleaner CLEANER = Cleaner.create();

  /** The cleaner closes an evicted client, once the requests that still use it have ended. */
  private static final LoadingCache<Map.Entry<String, Map<String, String>>, Client> CLIENTS =
      Caffeine.newBuilder().maximumSize(64).build(key -> Client.open(key.getKey(), key.getValue()));

  private record Client(AsyncOperator operator) {
    static Client open(String service, Map<String, String> config) {
      try (AsyncOperator plain = AsyncOperator.of(service, config)) {
        AsyncOperator retrying =
            plain.layer(
                RetryLayer.builder()
                    .jitter(true)
                    .minDelay(Duration.ofMillis(100))
                    .maxDelay(Duration.ofSeconds(3))
                    .maxTimes(5)
                    .build());
        Client client = new Client(retrying);
        CLEANER.register(client, retrying::close);
        return client;
      }
    }
  }

  private Client client(String uri) throws IOException {
    return CLIENTS.get(Map.entry(store.service, store.configure(bucket(uri), storage.current())));
  }

  /** OpenDAL would wait for a silent server for ever. */
  private <T> T call(
      String uri, long seconds, Function<AsyncOperator, CompletableFuture<T>> request)
      throws IOException {
    Client client = client(uri);
    try {
      return request.apply(client.operator()).get(seconds, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (TimeoutException e) {
      throw new IOException("There was no reply in " + seconds + " s", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    } finally {
      Reference.reachabilityFence(client);
    }
  }

  private static boolean hasCode(IOException error, OpenDALException.Code... codes) {
    return Errors.find(error, OpenDALException.class)
        .filter(found -> List.of(codes).contains(found.getCode()))
        .isPresent();
  }

  /** A listing and a single request quote an ETag differently. */
  private static FileInfo info(String uri, Metadata file) {
    return new FileInfo(
        uri,
        file.getContentLength(),
        String.valueOf(file.getEtag()).replace("\"", ""),
        file.getLastModified());
  }

  @Override
  public Optional<FileInfo> stat(String uri) throws IOException {
    try {
      return key(uri).isEmpty()
          ? Optional.empty()
          : Optional.of(call(uri, SMALL_SECONDS, operator -> operator.stat(key(uri))))
              .filter(Metadata::isFile)
              .map(file -> info(uri, file));
    } catch (IOException e) {
      if (hasCode(e, OpenDALException.Code.NotFound)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Stream<FileInfo> list(String folder) throws IOException {
    // OpenDAL does not escape a prefix for Google, so it lists the last folder with a plain name.
    String prefix = key(folder + "/");
    String plain = prefix.replaceFirst("(?s)[^/]*[^\\w.~=/-].*", "");
    String path = plain.isEmpty() ? "/" : plain;
    ListOptions recursive = ListOptions.builder().recursive(true).build();
    String root = store.scheme + "://" + bucket(folder) + "/";
    return call(folder, LARGE_SECONDS, operator -> operator.list(path, recursive)).stream()
        .filter(entry -> entry.getMetadata().isFile() && entry.getPath().startsWith(prefix))
        .map(entry -> info(root + entry.getPath(), entry.getMetadata()));
  }

  @Override
  public InputStream read(String uri, long offset, long length) {
    return new InputStream() {
      private ByteArrayInputStream block = new ByteArrayInputStream(new byte[0]);
      private long fetched;

      /** Blocks grow, since a reader may want only the start of a long range. */
      private InputStream block() throws IOException {
        if (block.available() == 0 && fetched < length) {
          long size =
              Math.min(
                  length - fetched, Math.min(BLOCK_BYTES, Math.max(fetched, BLOCK_BYTES / 32)));
          block =
              new ByteArrayInputStream(
                  call(
                      uri,
                      LARGE_SECONDS,
                      operator -> operator.read(key(uri), offset + fetched, size)));
          fetched += size;
        }
        return block;
      }

      @Override
      public int read() throws IOException {
        return block().read();
      }

      @Override
      public int read(byte[] target, int start, int count) throws IOException {
        return block().read(target, start, count);
      }
    };
  }

  @Override
  public long write(String uri, Storage.Content content) throws IOException {
    // Closing OpenDAL's stream publishes what it has, so it is opened once the content is whole.
    try (SpillFile draft = new SpillFile()) {
      draft.append(content);
      InputStream whole = draft.read(0, draft.size());
      if (draft.size() <= BLOCK_BYTES) {
        byte[] bytes = whole.readAllBytes();
        call(uri, LARGE_SECONDS, operator -> operator.write(key(uri), bytes));
        return bytes.length;
      }
      try (Operator operator = client(uri).operator().blocking()) {
        OutputStream out = operator.createOutputStream(key(uri), BLOCK_BYTES);
        whole.transferTo(out);
        out.close();
      }
      return draft.size();
    }
  }

  @Override
  public boolean createIfAbsent(String target, byte[] content) throws IOException {
    WriteOptions ifAbsent = WriteOptions.builder().ifNotExists(true).build();
    try {
      call(target, LARGE_SECONDS, operator -> operator.write(key(target), content, ifAbsent));
      return true;
    } catch (IOException e) {
      if (hasCode(
          e, OpenDALException.Code.ConditionNotMatch, OpenDALException.Code.AlreadyExists)) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void delete(String uri) throws IOException {
    call(uri, SMALL_SECONDS, operator -> operator.delete(key(uri)));
  }
}
