package io.lancebeam.core.lance;

import com.github.benmanes.caffeine.cache.LoadingCache;
import io.lancebeam.core.lance.workaround.ManifestFields;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.Scan;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import java.lang.ref.Cleaner;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.lance.Dataset;

/**
 * Chooses how a scan gets just its columns.
 *
 * <p>For each column that a scan names, Lance spends time by the square of the table's columns: 0.3
 * s at 2,000. So a wide table is opened once more, on a manifest that holds only the scan's
 * columns, and scanned whole. Such a handle has no indexes.
 */
final class Projections {
  /** The named columns times the square of the table's, at which naming them costs about 15 ms. */
  private static final long MAX_NAMING_WORK = 200_000;

  private static final long WORTH_OF_AN_INDEX = 100;

  private static final Cleaner CLEANER = Cleaner.create();

  /** The cleaner closes an evicted handle, once the scans that still use it have ended. */
  private static final LoadingCache<Key, Projection> NARROWED =
      OpenTable.recentlyUsed(Projections::narrow);

  private record Key(Snapshot snapshot, Set<Integer> fieldIds) {}

  /**
   * A handle, which is open for as long as this is reachable.
   *
   * @param names the columns to ask it for, unless it has no others
   */
  record Projection(Dataset dataset, Optional<List<String>> names) {}

  private Projections() {}

  /**
   * The handle for a scan's columns.
   *
   * @param usesIndex whether the scan would lose an index on a handle of its own
   */
  static Projection of(OpenTable table, Scan scan, boolean usesIndex) {
    TableState state = table.state();
    List<String> names =
        Column.names(scan.columns()).stream()
            .distinct()
            .filter(name -> state.find(name).isPresent())
            .toList();
    long width = state.columnsByName().size();
    long limit = MAX_NAMING_WORK * (usesIndex ? WORTH_OF_AN_INDEX : 1);
    if (names.size() == width) {
      return new Projection(table.dataset, Optional.empty());
    } else if ((names.size() * width * width <= limit && canBeNamed(names))
        || state.format().isLegacy()) {
      return new Projection(table.dataset, Optional.of(names));
    }
    return NARROWED.get(
        new Key(
            scan.snapshot(),
            scan.reads(state).stream()
                .flatMap(name -> state.column(name).fieldIds().stream())
                .collect(Collectors.toSet())));
  }

  /** Only the table's own handle has the versions of its rows. Addresses and ids are not named. */
  static Projection naming(OpenTable table, List<String> names) {
    List<String> unnamed = List.of(Addresses.ROW_ADDRESS.name(), Addresses.ROW_ID.name());
    return new Projection(
        table.dataset,
        Optional.of(names.stream().filter(name -> !unnamed.contains(name)).toList()));
  }

  /** Lance's Java library misreads a name with a character beyond 16 bits, such as an emoji. */
  private static boolean canBeNamed(List<String> names) {
    return names.stream().flatMapToInt(String::codePoints).allMatch(Character::isBmpCodePoint);
  }

  /** Whether a call that must name these columns, as a take must, is quick and right. */
  static boolean suitsNaming(List<String> names, TableState table) {
    long width = table.columnsByName().size();
    return names.size() * width * width <= MAX_NAMING_WORK && canBeNamed(names);
  }

  private static Projection narrow(Key key) {

    byte[] manifest = ManifestFields.withOnly(key.snapshot(), key.fieldIds());
    Dataset dataset = OpenTable.onManifest(key.snapshot().table(), manifest);
    Projection projection = new Projection(dataset, Optional.empty());
    CLEANER.register(projection, dataset::close);
    return projection;
  }
}
