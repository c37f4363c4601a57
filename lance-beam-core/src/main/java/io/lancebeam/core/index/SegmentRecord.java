package io.lancebeam.core.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lancebeam.core.lance.Indexes;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.VectorModel;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.NewSegment;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * What a segment was built from. Lance takes a rewritten fragment out of a segment's coverage, and
 * then cannot tell which segment still holds its old entries. So each of ours has this as a file in
 * its folder, a stored format.
 */
record SegmentRecord(int format, Map<Integer, Source> fragments) {
  private static final int FORMAT = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A fragment's live rows, and the files of the indexed field. */
  record Source(long rows, List<String> files) {
    static Source of(TableState table, int fragment, Collection<Integer> fields) {
      FragmentState state = table.fragment(fragment);
      // A file may name only the leaves below the field.
      Set<Integer> ids =
          fields.stream()
              .flatMap(id -> table.fieldWithId(id).stream())
              .flatMap(field -> table.column(field.column().name()).idsOf(field).stream())
              .collect(Collectors.toSet());
      return new Source(
          state.liveRows(),
          state.files().stream()
              .filter(file -> !Collections.disjoint(file.fields(), ids))
              .map(FragmentState.File::path)
              .sorted()
              .toList());
    }
  }

  private static SegmentRecord of(
      TableState table, Collection<Integer> fragments, Collection<Integer> fields) {
    return new SegmentRecord(
        FORMAT,
        fragments.stream().collect(Collectors.toMap(id -> id, id -> Source.of(table, id, fields))));
  }

  private static String uri(TableRef table, UUID segment) {
    return Indexes.folder(table, segment) + "/lance-beam.json";
  }

  /** Where a segment of ours keeps its {@link VectorModel}, if it has one. */
  static String modelUri(TableRef table, UUID segment) {
    return Indexes.folder(table, segment) + "/lance-beam.model";
  }

  static void write(TableState table, NewSegment segment) {
    byte[] json =
        JSON.valueToTree(of(table, segment.fragments(), segment.fields()))
            .toString()
            .getBytes(UTF_8);
    table.table().storage().write(uri(table.table(), segment.id()), out -> out.write(json));
  }

  /** The segment's own, unless another tool or a later release built it. */
  static Optional<SegmentRecord> read(TableRef table, UUID segment) {
    try {
      Optional<byte[]> json = table.storage().readIfExists(uri(table, segment));
      return json.isEmpty()
          ? Optional.empty()
          : Optional.of(JSON.readValue(json.get(), SegmentRecord.class))
              .filter(found -> found.format == FORMAT);
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  /**
   * Guesses the record of another tool's segment, unless the version that it was built from is
   * gone. It takes every fragment of that version that no other segment covers.
   */
  static Optional<SegmentRecord> infer(TableState table, TableState.Index segment) {
    List<TableState.Index> others =
        table.segmentsOf(segment.name()).stream().filter(other -> !other.equals(segment)).toList();
    try (OpenTable built =
        OpenTable.shared(table.snapshot()).checkout(segment.version()).orElse(null)) {
      return Optional.ofNullable(built)
          .map(OpenTable::state)
          .map(
              then ->
                  of(
                      then,
                      then.fragments().keySet().stream()
                          .filter(
                              id ->
                                  segment.covers(id)
                                      || others.stream().noneMatch(other -> other.covers(id)))
                          .toList(),
                      segment.fields()));
    }
  }

  /**
   * Whether the segment may hold entries of values that its rows no longer have, or of rows that
   * another segment is about to get.
   *
   * @param anyUncovered whether the index lacks a fragment, to which rows may have moved
   */
  boolean isStale(TableState table, TableState.Index segment, boolean anyUncovered) {
    return fragments.entrySet().stream()
        .anyMatch(
            then -> {
              if (!table.fragments().containsKey(then.getKey())) {
                return anyUncovered;
              }
              Source now = Source.of(table, then.getKey(), segment.fields());
              return !segment.covers(then.getKey())
                  || !now.files().equals(then.getValue().files())
                  || (anyUncovered && table.stableRowIds() && now.rows() != then.getValue().rows());
            });
  }
}
