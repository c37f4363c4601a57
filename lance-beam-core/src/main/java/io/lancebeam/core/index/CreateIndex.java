package io.lancebeam.core.index;

import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Maintenance;
import io.lancebeam.core.job.Work;
import io.lancebeam.core.table.IndexDefinition;
import io.lancebeam.core.table.IndexKind;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.FieldPath;
import io.lancebeam.core.types.Type;
import java.util.List;
import java.util.Optional;

/** Builds an index of all rows. It replaces one with the same name and column. */
public record CreateIndex(IndexDefinition index) implements Maintenance {

  @Override
  public Work<?> plan(JobContext job) {
    TableState table = job.state();
    FieldPath field = table.field(index.column());
    Type type = field.field().type();
    String start =
        "Cannot build the %s index %s of %s"
            .formatted(index.type().label(), Errors.quote(index.name()), table.table());
    Optional<String> needed = index.type().refusal(type);
    Errors.require(
        needed.isEmpty(),
        "%s: column %s is %s, but must be %s. Choose another column or type of index.",
        start,
        Errors.quote(index.column()),
        type,
        needed.orElse(""));
    Errors.require(
        index.type() != IndexKind.INVERTED
            || !table.dictionaryColumns().contains(field.column().name()),
        "%s: column %s is a dictionary (categorical) column. Widen it to large_string first.",
        start,
        Errors.quote(index.column()));
    Errors.require(
        index.type().takes(index.metric()),
        "%s: built by fragment with the metric dot, it would miss most neighbours. Use ivf_flat, or the metric cosine, which ranks normalized vectors the same.",
        start);
    Errors.require(
        index.subVectors() == 0 || type.size() % index.subVectors() == 0,
        "%s: its vectors of %s values cannot be cut into %s equal sub-vectors. Choose a divisor of their length.",
        start,
        type.size(),
        index.subVectors());
    Errors.require(
        table.indexesOn(field).containsAll(table.segmentsOf(index.name())),
        "%s: an index of another column has that name. Choose another name, or drop that index.",
        start);
    IndexBuild build = IndexBuild.whole(table, index);
    Optional<String> obstacle = build.obstacle(table);
    Errors.require(obstacle.isEmpty(), "%s: %s.", start, obstacle.orElse(""));
    return new IndexWork(List.of(build), List.of());
  }
}
