package io.lancebeam.io;

import com.google.auto.value.AutoValue;
import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.storage.Storage;
import io.lancebeam.core.table.NamespaceTable;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Names a Lance table. It is an immutable value, and opens nothing until it is used.
 *
 * <pre>{@code
 * LanceTable items = LanceTable.at("s3://bucket/items.lance");
 * LanceTable yesterday = items.atVersion(41);
 * }</pre>
 *
 * <p>A pipeline pins the table's newest version when it first uses the table; all its reads and
 * writes share that pin. A table at a version or tag is a snapshot of its own, and is read-only.
 */
@AutoValue
public abstract class LanceTable implements Serializable {
  private static final long serialVersionUID = 1L;

  LanceTable() {}

  static LanceTable of(TableName name) {
    Errors.require(
        name.version() == 0 || name.tag().isEmpty(), "Give %s a version or a tag, not both.", name);
    return new AutoValue_LanceTable(name);
  }

  private LanceTable with(Storage storage, String branch, String tag, long version) {
    return of(new TableName(name().location(), name().namespace(), storage, branch, tag, version));
  }

  /**
   * The table in a local folder, or at an {@code s3://}, {@code gs://} or {@code az://} location.
   */
  public static LanceTable at(String location) {
    return of(new TableName(Storage.normalize(location), null, Storage.AMBIENT, "", "", 0));
  }

  /**
   * The table that a Lance namespace knows by an id, which is looked up when a pipeline is built.
   * Each worker asks it for the credentials that it vends, and renews them.
   *
   * <pre>{@code LanceTable.inNamespace("dir", Map.of("root", "/data/lake"), List.of("items"));}
   * </pre>
   */
  public static LanceTable inNamespace(
      String implementation, Map<String, String> properties, List<String> id) {
    Errors.require(!id.isEmpty(), "A table in a namespace needs an id.");
    NamespaceTable namespace =
        new NamespaceTable(implementation, new Storage(properties), List.copyOf(id));
    return of(new TableName("", namespace, Storage.AMBIENT, "", "", 0));
  }

  /**
   * Reaches the table with Lance's storage options, such as {@code aws_endpoint}, in place of the
   * workers' ambient settings. They never appear in logs, display data, errors, reports or commits.
   *
   * <p>The options travel to the workers inside the job's graph, which a cluster stores. So give a
   * secret as {@code env:NAME}, and each JVM reads it from that environment variable. A secret
   * itself goes to a cluster only with {@link LanceOptions#setLanceAllowSecretsInJob}.
   */
  public LanceTable withStorageOptions(Map<String, String> options) {
    return with(new Storage(options), name().branch(), name().tag(), name().version());
  }

  /** The table as it was at a version, from 1 on. */
  public LanceTable atVersion(long version) {
    Errors.require(version >= 1, "A version of %s must be 1 or more, but is %s.", name(), version);
    return with(name().storage(), name().branch(), name().tag(), version);
  }

  /** The table as it was at the version that a tag names. */
  public LanceTable atTag(String tag) {
    Errors.require(!tag.isBlank(), "A tag of %s must not be empty.", name());
    return with(name().storage(), name().branch(), tag, name().version());
  }

  /** An existing branch of the table, to read or write; {@code main} is the default. */
  public LanceTable onBranch(String branch) {
    Errors.require(
        branch.matches("[\\p{L}\\p{N}._-]+(/[\\p{L}\\p{N}._-]+)*") && !branch.contains(".."),
        "%s cannot name a branch of %s. Use letters, digits, '.', '_', '-' and '/'.",
        Errors.quote(branch),
        name());
    return with(
        name().storage(), branch.equals("main") ? "" : branch, name().tag(), name().version());
  }

  /**
   * Reads the retained versions now, oldest first, up to this table's version or tag if it has one.
   *
   * @throws InvalidInputException if there is no such table
   */
  public List<TableVersion> history() {
    TableRef table = name().locate();
    Optional<Snapshot> named = name().namedVersion(table);
    List<Transactions.Entry> versions =
        Transactions.history(
            named.map(Snapshot::table).orElse(table),
            1,
            named.map(Snapshot::version).orElse(Long.MAX_VALUE));
    if (versions.isEmpty()) {
      throw OpenTable.missing(table);
    }
    return versions.stream().map(TableVersion::new).toList();
  }

  /**
   * For the connector's own use.
   *
   * @hidden
   */
  @Internal
  public abstract TableName name();

  /** The table's name, with no storage options. */
  @Override
  public final String toString() {
    return name().toString();
  }
}
