package io.lancebeam.core.commit;

import io.lancebeam.core.Errors;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.LanceOperation;
import io.lancebeam.core.table.NewFile;
import io.lancebeam.core.table.NewSegment;
import io.lancebeam.core.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Adds segments to indexes, and removes others.
 *
 * @param columns those that the new segments were built from
 * @param expected for each index that changes, the segments that the job found
 */
public record ReplaceSegments(
    List<NewSegment> added, Set<UUID> removed, Set<String> columns, Map<String, Set<UUID>> expected)
    implements Operation {
  /** The segments that an index has in a version. */
  public static Set<UUID> segmentsOf(TableState table, String index) {
    return table.segmentsOf(index).stream().map(TableState.Index::id).collect(Collectors.toSet());
  }

  /** Lance would take a segment whose column has changed since, and answer with the old values. */
  @Override
  public Footprint footprint() {
    return Footprint.builder()
        .columnsRead(columns)
        .fragmentsWritten(
            added.stream()
                .flatMap(segment -> segment.fragments().stream())
                .collect(Collectors.toSet()))
        .build();
  }

  @Override
  public LanceOperation build(TableState base) {
    return Indexes.replace(base, added, removed);
  }

  @Override
  public List<NewFile> files() {
    return List.of();
  }

  @Override
  public boolean isEmpty() {
    return added.isEmpty() && removed.isEmpty();
  }

  @Override
  public Optional<String> validate(TableState base) {
    for (Map.Entry<String, Set<UUID>> index : expected.entrySet()) {
      if (!segmentsOf(base, index.getKey()).equals(index.getValue())) {
        return Optional.of(
            "Another writer has changed the index " + Errors.quote(index.getKey()) + ".");
      }
    }
    return added.stream()
        .filter(segment -> Indexes.bytes(base.table(), segment.id()) < segment.bytes())
        .findFirst()
        .map(segment -> Errors.quote(segment.name()))
        .map("A file of its index %s is missing; a cleanup may have removed it."::formatted);
  }
}
