package io.lancebeam.core.storage;

import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.Parallel;
import io.lancebeam.core.StorageFailure;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reaches files under one set of storage options. Every failure becomes an {@link InvalidInput} or
 * a {@link StorageFailure} that is free of credentials.
 */
public record Storage(Map<String, String> options, @Nullable Vendor vendor)
    implements Serializable {
  /** Gives credentials that expire. Each JVM asks for its own, so none travels with a pipeline. */
  public interface Vendor extends Serializable {
    /** Storage options that are valid now. */
    Map<String, String> current();

    /** The text without any secret that this JVM has been given. */
    String redact(String text);
  }

  /** The workers' own credentials. */
  public static final Storage AMBIENT = new Storage(Map.of());

  private static final Pattern SECRET =
      Pattern.compile("(?i).*(key|secret|token|password|credential|auth|sas|service_account).*");

  /** The options whose values grant access. Unlike {@link #SECRET}, it leaves out ids and paths. */
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i).*(secret|password|token|authorization|credential|(access|account|master|api|sas|customer)[_-]?key(_base64)?)");

  /** A value that starts so names an environment variable, which each JVM reads for itself. */
  private static final String FROM_ENVIRONMENT = "env:";

  private static final Pattern DENIED =
      Pattern.compile(
          "(?i)Status Code: 40[13]|40[13] (Forbidden|Unauthorized)|Permission denied|Read-only file system|Operation not permitted|AccessDenied|PermissionDenied|Authorization\\w*(Failure|Mismatch)|Unauthenticated");
  private static final Pattern NO_BUCKET =
      Pattern.compile(
          "(?i)NoSuchBucket|ContainerNotFound|bucket does not exist|Bucket '.*' not found");

  private static final Pattern FULL =
      Pattern.compile("(?i)No space left on device|Disk quota exceeded");

  /** What Lance and DataFusion say for their own developers. */
  private static final Pattern INTERNALS =
      Pattern.compile(
          String.join(
              "|",
              "(?<![\\w$.])([\\w$]+\\.)+(Runtime|IO|IllegalArgument|IllegalState|UnsupportedOperation|InvalidInput|FileSystem)Exception: ",
              ",? (location: |at )?\\S+\\.rs:\\d+(:\\d+)?",
              ",? (location: )?Location \\{[^}]*}",
              "LanceError\\(\\w+\\): ",
              "(org\\.apache\\.opendal\\.)?OpenDALException: | ?Backtrace: .*",
              "Encountered internal error\\. ",
              "Please file a bug report at \\S+ ?",
              " ?This (issue )?was likely caused by a bug in DataFusion's code.*?issue tracker(: [^\\s,]+)?",
              "(Internal|Wrapped|External) error: "));

  private static final int MIN_FILES_LISTED = 4;

  /** A store lists so many entries in the time that it takes to look up one file among others. */
  private static final long ENTRIES_PER_FILE = 20;

  /** Fills a new file. */
  @FunctionalInterface
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  @FunctionalInterface
  private interface Call<T> {
    T on(Backend backend) throws IOException;
  }

  private interface Deletion {
    void on(Backend backend) throws IOException;
  }

  public Storage {
    options = Map.copyOf(options);
  }

  public Storage(Map<String, String> options) {
    this(options, null);
  }

  /** The options for a request that is made now: the user's, over those that are vended. */
  public Map<String, String> current() {
    Map<String, String> all = new HashMap<>(vendor == null ? Map.of() : vendor.current());
    options.forEach(
        (name, value) ->
            all.put(
                name,
                resolve(value)
                    .orElseThrow(
                        () ->
                            Errors.invalid(
                                "The option %s names the environment variable %s, which is not set on this machine. Set it for the launcher and for every worker.",
                                Errors.quote(name),
                                Errors.quote(value.substring(FROM_ENVIRONMENT.length()))))));
    return all;
  }

  private static Optional<String> resolve(String value) {
    return value.startsWith(FROM_ENVIRONMENT)
        ? Optional.ofNullable(System.getenv(value.substring(FROM_ENVIRONMENT.length())))
        : Optional.of(value);
  }

  /** The names of the options that hold a secret itself, which would travel with a pipeline. */
  public List<String> literalSecrets() {
    return options.entrySet().stream()
        .filter(
            option ->
                !option.getValue().isEmpty() && !option.getValue().startsWith(FROM_ENVIRONMENT))
        .filter(
            option ->
                CREDENTIAL.matcher(option.getKey()).matches()
                    || option.getValue().matches("[^/]+://[^/@]+:[^/@]+@.*|.*[?&]sig=.*"))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }

  /** One spelling for a user's location: an absolute path, or a URI with no slash at its end. */
  public static String normalize(String location) {
    return Locations.normalize(location);
  }

  /**
   * Where Lance keeps the files of the table at a normalized location. Lance takes either for the
   * same table.
   */
  public static String tableFolder(String uri) {
    return Locations.ofTable(uri);
  }

  public static boolean isLocal(String uri) {
    return !Locations.URI.matcher(uri).matches();
  }

  /** Refuses a location whose scheme has no file system here. It sends no request. */
  public static void checkScheme(String uri) {
    if (!canCreateIfAbsent(uri)) {
      BeamBackend.of(uri);
    }
  }

  public Optional<FileInfo> stat(String uri) {
    return call("read", uri, backend -> backend.stat(uri));
  }

  /** Every file below the folder, in the order of their names. */
  public List<FileInfo> list(String folder) {
    Comparator<FileInfo> byName = Comparator.comparing(FileInfo::uri);
    return call("list", folder, backend -> backend.list(folder).sorted(byName).toList());
  }

  /**
   * An unbuffered stream of a range that lies inside the file; it may run on past the range. Pass
   * its failures to {@link #failure}.
   */
  public InputStream read(String uri, long offset, long length) {
    return call("read", uri, backend -> backend.read(uri, offset, length));
  }

  /** The whole of a small file. */
  public Optional<byte[]> readIfExists(String uri) {
    return call("read", uri, backend -> backend.readIfExists(uri));
  }

  /** The sizes of those of some files in one folder that exist, by their locations. */
  public Map<String, Long> sizes(List<String> uris) {
    Map<String, Long> sizes = new HashMap<>();
    // Only on S3 can a listing be cut short, so that it takes few requests in a large folder.
    if (uris.size() >= MIN_FILES_LISTED && uris.get(0).startsWith("s3://")) {
      String folder = uris.get(0).substring(0, uris.get(0).lastIndexOf('/'));
      long most = Math.max(1000, ENTRIES_PER_FILE * uris.size());
      call("list", folder, backend -> backend.list(folder).limit(most).toList())
          .forEach(file -> sizes.put(file.uri(), file.size()));
    }
    Parallel.map(uris.stream().filter(uri -> !sizes.containsKey(uri)).toList(), this::stat)
        .forEach(found -> found.ifPresent(file -> sizes.put(file.uri(), file.size())));
    return sizes;
  }

  /** A range of a file; fewer bytes if the file ends first. */
  public byte[] readFully(String uri, long offset, int length) {
    return call(
        "read",
        uri,
        backend -> {
          try (InputStream in = backend.read(uri, offset, length)) {
            return in.readNBytes(length);
          }
        });
  }

  /** Writes a file that appears whole or not at all, and returns its size. */
  public long write(String uri, Content content) {
    return call(
        "write",
        uri,
        backend ->
            backend.write(
                uri,
                out -> {
                  try {
                    content.writeTo(out);
                  } catch (RuntimeException e) {
                    throw new ContentFailure(e);
                  }
                }));
  }

  /** Whether {@link #createIfAbsent} works there. Beam's file systems promise no such write. */
  public static boolean canCreateIfAbsent(String uri) {
    return isLocal(uri) || uri.startsWith("s3://") || ObjectStore.of(uri).isPresent();
  }

  /**
   * Writes a small file atomically, unless it exists.
   *
   * @return false if it exists, even if this call made it and had to repeat its request
   */
  public boolean createIfAbsent(String uri, byte[] content) {
    return call("write", uri, backend -> backend.createIfAbsent(uri, content));
  }

  /** Any file below the folder that passes a test. It lists no further than it must. */
  public Optional<FileInfo> find(String folder, Predicate<FileInfo> test) {
    return call("list", folder, backend -> backend.find(folder, test));
  }

  /** Deletes those that exist of some files in one bucket, in any order. */
  public void delete(List<String> uris) {
    try {
      if (!uris.isEmpty()) {
        backend(uris.get(0)).delete(uris);
      }
    } catch (RuntimeException e) {
      throw failure("delete", uris.get(0), e);
    }
  }

  /** Deletes a file if it can. Clean-up never fails a job. */
  public void deleteQuietly(String uri) {
    quietly(uri, backend -> backend.delete(uri));
  }

  /** Deletes a folder and all below it, if it can. */
  public void deleteFolderQuietly(String folder) {
    quietly(folder, backend -> backend.deleteFolder(folder));
  }

  private void quietly(String uri, Deletion deletion) {
    try {
      deletion.on(backend(uri));
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(Storage.class).warn(failure("delete", uri, e).getMessage());
    }
  }

  private Backend backend(String uri) {
    return isLocal(uri)
        ? new LocalBackend()
        : uri.startsWith("s3://")
            ? S3Backend.of(current())
            : ObjectStore.of(uri)
                .<Backend>map(store -> new OpenDalBackend(store, this))
                .orElseGet(() -> BeamBackend.of(uri));
  }

  private <T> T call(String verb, String uri, Call<T> call) {
    try {
      return call.on(backend(uri));
    } catch (ContentFailure e) {
      throw (RuntimeException) Objects.requireNonNull(e.getCause());
    } catch (IOException | RuntimeException e) {
      throw failure(verb, uri, e);
    }
  }

  /** The error for users. Its cause is a copy of the given one, without any credentials. */
  public RuntimeException failure(String verb, String uri, Throwable error) {
    if (error instanceof InvalidInput || error instanceof StorageFailure) {
      return (RuntimeException) error;
    }
    RuntimeException failure = explain(verb, uri, redact(error.toString()));
    Throwable last = failure;
    for (Throwable cause :
        Stream.iterate(error, Objects::nonNull, Throwable::getCause).limit(16).toList()) {
      Throwable copy = new Exception(redact(cause.toString()));
      copy.setStackTrace(cause.getStackTrace());
      last.initCause(copy);
      last = copy;
    }
    return failure;
  }

  private static RuntimeException explain(String verb, String uri, String cause) {
    String start = "Cannot " + verb + " " + uri + ": ";
    if (DENIED.matcher(cause).find()) {
      String fix =
          isLocal(uri)
              ? "Check the permissions, and that the folder is not read-only."
              : "Check the credentials and what they permit.";
      return Errors.invalid("%s", start + "access was denied. " + fix + " (" + brief(cause) + ")");
    }
    if (NO_BUCKET.matcher(cause).find()) {
      return Errors.invalid(
          "%s", start + "the bucket does not exist. Check its name and the endpoint.");
    }
    if (FULL.matcher(cause).find()) {
      return Errors.storage(start + "the disk is full. Free some space on it.");
    }
    String fix = isLocal(uri) ? "" : " Check the endpoint and the network.";
    return Errors.storage(start + brief(cause) + "." + fix);
  }

  /**
   * A library's message without its exception class, source locations, pleas for a bug report and
   * XML.
   */
  public static String brief(String message) {
    String line =
        message
            .replaceAll("(?s)<\\?xml.*?<Code>(.*?)</Code>.*</Error>", "$1")
            .replaceAll("\\s+", " ");
    String text = INTERNALS.matcher(line).replaceAll("").replaceFirst("[., ]+$", "");
    return text.length() > 600 ? text.substring(0, 600) + "..." : text;
  }

  /** The error for a failure of this machine's temporary folder. */
  public static RuntimeException temporaryFailure(String action, Throwable error) {
    Throwable reason =
        Errors.find(error, IOException.class).map(Throwable.class::cast).orElse(error);
    RuntimeException failure =
        Errors.storage(
            "Cannot %s the temporary folder %s: %s. Free some space there, or name another folder, as in JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
                .formatted(action, System.getProperty("java.io.tmpdir"), brief(reason.toString())));
    failure.initCause(error);
    return failure;
  }

  /** The text without any secret from the options or the environment. */
  public String redact(String text) {
    String clean = vendor == null ? text : vendor.redact(text);
    Map<String, String> ambient = new HashMap<>(System.getenv());
    ambient.keySet().removeIf(name -> !name.matches("(AWS|GOOGLE|AZURE)_.*"));
    for (Map<String, String> settings : List.of(options, ambient)) {
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        String value = resolve(setting.getValue()).orElse("");
        if (SECRET.matcher(setting.getKey()).matches() && value.length() > 3) {
          // A header's value may be quoted without its scheme, as in "Bearer".
          clean =
              clean
                  .replace(value, "***")
                  .replace(value.replaceFirst("^[A-Za-z]+ (?=\\S{4})", ""), "***");
        }
      }
    }
    return clean
        .replaceAll("://[^/@\\s]+:[^/@\\s]+@", "://***@")
        .replaceAll("(?i)\\bsig=[^&\\s\"]+", "sig=***");
  }

  @Override
  public String toString() {
    return "storage options " + new TreeSet<>(options.keySet());
  }

  /** Carries a failure of the caller's own code past the handling of storage errors. */
  private static final class ContentFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ContentFailure(RuntimeException failure) {
      super(failure);
    }
  }
}
