package io.lancebeam.runnertests.commit;

import static io.lancebeam.testing.TestTable.row;

import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.io.LanceIO;
import io.lancebeam.io.LanceTable;
import io.lancebeam.io.WriteResult;
import io.lancebeam.testing.Inputs;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;

/**
 * A random job that has pinned its table, and has not run yet.
 *
 * @param pinnedAfter the number of events before its pin
 * @param effect what its commit does to the model
 */
record ModelJob(
    WriteResult result,
    int pinnedAfter,
    Model.Intent intent,
    BiConsumer<Model, Model.Event> effect) {

  static ModelJob begin(World world) {
    String kind =
        world.any(
            List.of("add", "add", "update", "update", "upsert", "compute", "append", "alter"));
    String column = world.any(world.model.columns);
    String absent = world.absentColumn();
    world.story.add("begin %s (%s, %s)".formatted(kind, column, absent));
    return switch (kind) {
      case "compute" -> compute(world, column, absent);
      case "append" -> append(world, column);
      case "alter" -> rename(world, column, absent);
      default -> keyed(world, kind, kind.equals("add") ? absent : column);
    };
  }

  private static ModelJob keyed(World world, String kind, String column) {
    Map<Long, Long> values = new TreeMap<>();
    values.put(world.anyId(), world.fresh());
    values.put(world.anyId(), world.fresh());
    Set<Long> fragments = world.fragmentsOf(values.keySet());
    Set<Long> inserted = kind.equals("upsert") ? Set.of(world.absentId()) : Set.of();
    inserted.forEach(id -> values.put(id, world.fresh()));
    LanceTable table = world.table.table();
    LanceEvolve.WriteColumns write =
        switch (kind) {
          case "add" -> LanceEvolve.addColumns(table, column);
          case "update" -> LanceEvolve.updateColumns(table, column);
          default -> LanceEvolve.upsert(table, column);
        };
    return new ModelJob(
        source(column, values).apply(write.matchingOn("id")),
        world.events.size(),
        new Model.Intent(Set.of(column), Set.of("id"), fragments, inserted),
        (model, event) -> {
          if (kind.equals("add")) {
            model.add(column, event);
          }
          inserted.forEach(id -> model.insert(id, event));
          values.forEach((id, value) -> model.set(id, column, value));
          // A fragment whose rows were all deleted meanwhile is gone, and gets no file.
          event.rewrittenIn.addAll(fragments);
          event.rewrittenIn.retainAll(world.fragments());
          if (!event.rewrittenIn.isEmpty()) {
            event.rewritten.add(column);
          }
        });
  }

  private static ModelJob compute(World world, String input, String output) {
    Model read = world.model.copy();
    return new ModelJob(
        Stage.pipeline().apply(LanceEvolve.computeColumn(world.table.table(), output, "-" + input)),
        world.events.size(),
        new Model.Intent(
            Set.of(output), Set.of(input), world.fragmentsOf(read.rows.keySet()), Set.of()),
        (model, event) -> {
          model.add(output, event);
          read.rows.forEach(
              (id, row) -> model.set(id, output, row.get(input) == null ? null : -row.get(input)));
        });
  }

  private static ModelJob append(World world, String column) {
    long id = world.fresh();
    long value = world.fresh();
    return new ModelJob(
        source(column, Map.of(id, value))
            .apply(LanceIO.write(world.table.table()).withMode(LanceIO.WriteMode.APPEND)),
        world.events.size(),
        new Model.Intent(Set.of("id", column), Set.of(), Set.of(), Set.of()),
        (model, event) -> {
          model.insert(id, event);
          model.set(id, column, value);
        });
  }

  private static ModelJob rename(World world, String column, String name) {
    return new ModelJob(
        Stage.pipeline().apply(LanceEvolve.alter(world.table.table()).rename(column, name)),
        world.events.size(),
        new Model.Intent(Set.of(column, name), Set.of(), Set.of(), Set.of()),
        (model, event) -> model.rename(column, name, event));
  }

  private static PCollection<Row> source(String column, Map<Long, Long> values) {
    return Inputs.collection(
        Stage.pipeline(),
        "id: int64, " + column + ": int64",
        values.entrySet().stream().map(value -> row(value.getKey(), value.getValue())).toList());
  }
}
