package io.lancebeam.core.lance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Enums;
import com.google.common.collect.Iterables;
import io.lancebeam.core.lance.workaround.IndexCoverage;
import io.lancebeam.core.lance.workaround.ManifestFields;
import io.lancebeam.core.storage.FileInfo;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.NewSegment;
import io.lancebeam.core.table.Snapshot;
import io.lancebeam.core.table.TableRef;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.FieldPath;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.lance.Dataset;
import org.lance.index.Index;
import org.lance.index.IndexOptions;
import org.lance.index.IndexParams;
import org.lance.index.IndexType;
import org.lance.index.scalar.BitmapIndexParams;
import org.lance.index.scalar.ScalarIndexParams;
import org.lance.operation.CreateIndex;

/** Builds segments of indexes, and reads the definitions of those that a table has. */
public final class Indexes {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Indexes() {}

  /** The folder that holds a segment's files. */
  public static String folder(TableRef table, UUID segment) {
    return table.folder() + "/_indices/" + segment;
  }

  /** The size of a segment's files. */
  public static long bytes(TableRef table, UUID segment) {
    return table.storage().list(folder(table, segment)).stream().mapToLong(FileInfo::size).sum();
  }

  /** Lance's name for an index's type, in lower case. */
  public static String type(TableState table, String name) {
    TableState.Index first = table.segmentsOf(name).get(0);
    return (first.type().equals("VECTOR") && first.hasKnownSettings()
            ? statistics(table, name).path("index_type").asText()
            : first.type())
        .toLowerCase(Locale.ROOT);
  }

  /**
   * Only an index's own files tell a vector index's type and partitions, and all of a tokenizer's
   * settings.
   */
  private static JsonNode statistics(TableState table, String name) {
    OpenTable open = OpenTable.shared(table.snapshot());
    return JSON.valueToTree(open.call(() -> open.dataset.getIndexStatistics(name)));
  }

  /** The definition of an index, unless it is of a kind that cannot be built by fragment. */
  public static Optional<IndexDefinition> definition(TableState table, String name) {
    TableState.Index first = table.segmentsOf(name).get(0);
    IndexKind kind =
        Enums.getIfPresent(IndexKind.class, type(table, name).toUpperCase(Locale.ROOT)).orNull();
    // Lance fails to open an index whose settings it does not know.
    if (kind == null
        || first.fields().size() != 1
        || !table.segmentsOf(name).stream().allMatch(TableState.Index::hasKnownSettings)) {
      return Optional.empty();
    }
    JsonNode statistics = first.isForSearch() ? statistics(table, name) : JSON.createObjectNode();
    JsonNode segment = statistics.path("indices").path(0);
    String metric = segment.path("metric_type").asText("");
    return table
        .fieldWithId(first.fields().iterator().next())
        .filter(field -> kind.refusal(field.field().type()).isEmpty() && kind.takes(metric))
        .map(
            field ->
                new IndexDefinition(
                    name,
                    field.toString(),
                    kind,
                    metric,
                    segment.path("num_partitions").asInt(),
                    segment.path("sub_index").path("num_sub_vectors").asInt(),
                    segment.path("sub_index").path("nbits").asInt(IndexDefinition.DEFAULT_BITS),
                    kind == IndexKind.INVERTED ? segment.path("params").toString() : ""));
  }

  /**
   * Builds a segment, which commits nothing. All segments of a vector index share its model. Lance
   * writes no full-text segment for fragments without a word; the result then covers none.
   *
   * @param addresses whether it holds addresses although the table has stable row ids, as a BTREE
   *     or BITMAP index of format 1 does. Readers refuse an index whose segments differ in that
   */
  public static NewSegment build(
      Snapshot snapshot,
      IndexDefinition index,
      VectorModel model,
      List<Integer> fragments,
      boolean addresses) {
    OpenTable table = OpenTable.shared(snapshot);
    return table.call(
        () -> {
          if (!addresses) {
            return build(table, table.dataset, index, model, fragments);
          }
          try (Dataset plain =
              OpenTable.onManifest(snapshot.table(), ManifestFields.withoutRowIds(snapshot))) {

            return build(table, plain, index, model, fragments).withFormat(1);
          }
        });
  }

  private static NewSegment build(
      OpenTable table,
      Dataset dataset,
      IndexDefinition index,
      VectorModel model,
      List<Integer> fragments) {
    Snapshot snapshot = table.snapshot();
    IndexType type = IndexType.valueOf(index.type().name());
    List<String> columns = List.of(quoted(table.state().field(index.column())));
    IndexOptions options =
        IndexOptions.builder(columns, type, parameters(index, model))
            .withIndexName(index.name())
            .replace(true)
            .withFragmentIds(fragments)
            .build();
    TableRef ref = snapshot.table();
    Index raw = dataset.createIndex(options);
    if (index.type() == IndexKind.INVERTED
        && ref.storage().list(folder(ref, raw.uuid())).isEmpty()) {
      return new NewSegment(
          raw.uuid(), index.name(), List.of(), snapshot.version(), List.of(), new byte[0], 0, 0);
    }
    // Lance commits a raw segment of the other types too, but then every query fails, or is slow.
    Index built =
        switch (index.type()) {
          case BTREE -> raw;
          case BITMAP -> {
            dataset.mergeIndexMetadata(raw.uuid().toString(), type, Optional.empty());
            yield raw;
          }
          case INVERTED, IVF_FLAT, IVF_PQ ->
              Iterables.getOnlyElement(
                  dataset.buildIndexSegments(List.of(raw), type, Optional.empty()));
        };
    return new NewSegment(
        built.uuid(),
        index.name(),
        List.copyOf(built.fields()),
        snapshot.version(),
        fragments,
        built.indexDetails().orElseThrow(),
        built.indexVersion(),
        bytes(ref, built.uuid()));
  }

  static String quoted(FieldPath field) {
    return IntStream.rangeClosed(0, field.steps().size())
        .mapToObj(
            depth -> new FieldPath(field.column(), field.steps().subList(0, depth)).field().name())
        .map(name -> "`" + name.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }

  private static IndexParams parameters(IndexDefinition index, VectorModel model) {
    IndexParams.Builder parameters = IndexParams.builder();
    return (switch (index.type()) {
          case BTREE -> parameters.setScalarIndexParams(ScalarIndexParams.create("btree"));
          case BITMAP ->
              parameters.setScalarIndexParams(BitmapIndexParams.builder().shardId(0).build());
          case INVERTED ->
              parameters.setScalarIndexParams(
                  ScalarIndexParams.create("inverted", index.settings().toString()));
          case IVF_FLAT, IVF_PQ -> parameters.setVectorIndexParams(model.parameters(index));
        })
        .build();
  }

  /** Adds segments to a version's indexes, and removes others. */
  public static LanceOperation replace(TableState base, List<NewSegment> added, Set<UUID> removed) {
    List<Index> gone =
        base.indexes().stream()
            .filter(index -> removed.contains(index.id()))
            .map(Indexes::toLance)
            .toList();
    List<Index> fresh = added.stream().map(Indexes::toLance).toList();
    return new LanceOperation(
            CreateIndex.builder().withNewIndices(fresh).withRemovedIndices(gone).build())
        .with(IndexCoverage.removing(removed));
  }

  private static Index toLance(TableState.Index index) {
    return Index.builder()
        .uuid(index.id())
        .name(index.name())
        .fields(List.copyOf(index.fields()))
        .datasetVersion(index.version())
        .fragments(List.copyOf(index.fragments().orElse(Set.of())))
        .build();
  }

  private static Index toLance(NewSegment segment) {
    return Index.builder()
        .uuid(segment.id())
        .name(segment.name())
        .fields(segment.fields())
        .datasetVersion(segment.version())
        .fragments(segment.fragments())
        .indexDetails(segment.details())
        .indexVersion(segment.format())
        .createdAt(Instant.now())
        .build();
  }
}
