package io.lancebeam.core.lance;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Longs;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.StorageFailure;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NamespaceTable;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The credentials that a namespace vends for a table. Each JVM renews them when half of their life
 * is over, and goes on with the old ones for as long as they last if the namespace is down.
 */
record VendedCredentials(NamespaceTable table) implements Storage.Vendor {
  static final String EXPIRY = "expires_at_millis";
  private static final long RETRY_MILLIS = 1000;
  private static final Cache<NamespaceTable, Lease> LEASES =
      Caffeine.newBuilder().maximumSize(256).build();

  /** The options before these are kept too, since an error may still quote them. */
  private record Lease(
      Map<String, String> options, Map<String, String> before, long renewAt, long expiresAt) {}

  /** Starts with what the namespace has just given. */
  static VendedCredentials starting(NamespaceTable table, Map<String, String> options) {
    LEASES.asMap().compute(table, (key, old) -> lease(table, options, old));
    return new VendedCredentials(table);
  }

  private static Lease lease(
      NamespaceTable table, Map<String, String> options, @Nullable Lease old) {
    Long expiry = Longs.tryParse(options.getOrDefault(EXPIRY, Long.toString(Long.MAX_VALUE)));
    long now = System.currentTimeMillis();
    Errors.require(
        expiry != null && expiry > now,
        "The credentials for the table %s have expired as they were vended, or their %s is no number. Check the clocks of this machine and of the namespace.",
        table,
        EXPIRY);
    long end = requireNonNull(expiry);
    return new Lease(
        Map.copyOf(options), old == null ? Map.of() : old.options(), now + (end - now) / 2, end);
  }

  @Override
  public Map<String, String> current() {
    return requireNonNull(LEASES.asMap().compute(table, (key, old) -> renewedIfDue(old))).options();
  }

  private Lease renewedIfDue(@Nullable Lease old) {
    if (old != null && System.currentTimeMillis() < old.renewAt()) {
      return old;
    }
    try {
      return lease(table, Namespaces.storageOptions(table), old);
    } catch (InvalidInput | StorageFailure e) {
      long now = System.currentTimeMillis();
      if (old == null || now >= old.expiresAt()) {
        throw e;
      }
      LoggerFactory.getLogger(VendedCredentials.class)
          .warn("The credentials were not renewed yet. {}", e.getMessage());
      return new Lease(old.options(), old.before(), now + RETRY_MILLIS, old.expiresAt());
    }
  }

  @Override
  public String redact(String text) {
    Lease lease = LEASES.getIfPresent(table);
    String redacted =
        lease == null
            ? text
            : new Storage(lease.before()).redact(new Storage(lease.options()).redact(text));
    return table.properties().redact(redacted);
  }
}
