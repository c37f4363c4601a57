package io.lancebeam.core.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lancebeam.core.Errors;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the ways in which users write a location. What only looks like a path is refused. */
final class Locations {
  static final Pattern URI = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]*)://(.*)", Pattern.DOTALL);

  private static final Pattern FILE_URI = Pattern.compile("(?is)file:(?://localhost(?=/)|//)?(.*)");

  /** A URI that lost a slash or gained a quote, or a path of Windows. */
  private static final Pattern BROKEN_URI =
      Pattern.compile("(?is)[^/]*:[/\\\\].*|(s3[an]?|gs|az):.*");

  private Locations() {}

  static String normalize(String location) {
    Errors.require(
        location != null && !location.isBlank() && location.indexOf(0) < 0,
        "A location is empty, or holds a NUL character.");
    Matcher file = FILE_URI.matcher(location);
    if (file.matches()) {
      Errors.require(
          file.group(1).matches("(?s)(\\.{1,2}|~)?/.*"),
          "A file: location needs an absolute path and no host, as in file:///data/items.lance. Or give the path alone.");
      return absolute(decode(file.group(1)));
    }
    Matcher uri = URI.matcher(location);
    if (uri.matches()) {
      return remote(uri.group(1).toLowerCase(Locale.ROOT), uri.group(2));
    }
    // The rest may hold a password.
    Errors.require(
        !BROKEN_URI.matcher(location).matches(),
        "The location that starts with %s is neither a path nor of the form scheme://bucket/path. If it is a local name, put ./ before it.",
        Errors.quote(location.substring(0, location.indexOf(':') + 1)));
    return absolute(location);
  }

  /** Lance reads a table's location as a URL, and keeps its escapes in the names of objects. */
  static String ofTable(String uri) {
    return !URI.matcher(uri).matches()
        ? uri
        : Pattern.compile("[^!-~]|[\"<>`{}]")
            .matcher(uri)
            .replaceAll(
                special ->
                    HexFormat.of()
                        .withPrefix("%")
                        .withUpperCase()
                        .formatHex(special.group().getBytes(UTF_8)));
  }

  static String bucket(String uri) {
    return uri.split("/", 4)[2];
  }

  /** The name of an object in its bucket. */
  static String key(String uri) {
    String[] parts = uri.split("/", 4);
    return parts.length < 4 ? "" : parts[3];
  }

  private static String remote(String scheme, String rest) {
    String host = rest.split("/", 2)[0];
    Errors.require(
        !host.isEmpty() && !host.contains(":"),
        "A location of the form %s://bucket/path needs a bucket, with no password or port. Give those as storage options.",
        scheme);
    return (scheme.matches("s3[an]") ? "s3" : scheme) + "://" + rest.replaceFirst("/+$", "");
  }

  private static String decode(String path) {
    Errors.require(
        !Pattern.compile("%(?!\\p{XDigit}{2})").matcher(path).find(),
        "The file: location %s has a %% that starts no escape. Write it as %%25, or give the path without file:.",
        Errors.quote(path));
    String decoded = URLDecoder.decode(path.replace("+", "%2B"), UTF_8);
    Errors.require(
        decoded.indexOf(0xfffd) < 0,
        "The escapes in the file: location %s are not UTF-8.",
        Errors.quote(path));
    return decoded;
  }

  /** A shell leaves the tilde of {@code --table=~/x} as it is. */
  private static String absolute(String path) {
    Errors.require(
        !path.matches("(?s)~[^/]+/.*"),
        "Cannot tell whose home folder %s is in. Give its full path, or put ./ before a local name.",
        Errors.quote(path));
    String home =
        Objects.requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    try {
      return Path.of(path.matches("(?s)~(/.*)?") ? home + path.substring(1) : path)
          .toAbsolutePath()
          .normalize()
          .toString();
    } catch (InvalidPathException e) {
      throw Errors.invalid(
          "%s cannot name a file here: %s. A name that is not ASCII needs a UTF-8 locale, such as LC_ALL=C.UTF-8.",
          Errors.quote(path), e.getReason());
    }
  }
}
