package io.lancebeam.command;

import io.lancebeam.evolve.MergeRows;
import io.lancebeam.io.TableTransform;
import io.lancebeam.io.internal.provider.LocalRun;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.beam.sdk.values.PBegin;

/** Makes the transforms of a command that runs a job, through the schema transforms. */
final class Transforms {
  private static final List<String> COLUMN_CHANGES =
      List.of("add", "rename", "drop", "widen", "not_null", "nullable", "checks", "drop_checks");
  private static final List<String> INDEX_SETTINGS =
      List.of(
          "column",
          "index_type",
          "index_name",
          "metric",
          "partitions",
          "sub_vectors",
          "tokenizer",
          "language");

  private Transforms() {}

  /** The transforms to run, in order, each in a pipeline of its own. Most commands have one. */
  static List<TableTransform<? super PBegin, ?>> of(Invocation call) {
    String command = call.command().name();
    Map<String, Object> fields = call.fields();
    if (command.equals("delete")
        && !call.has("--filter")
        && call.has("--source") != call.has("--key")) {
      throw new UsageException("delete needs both --source and --key, or else --filter.");
    }
    return switch (command) {
      case "import" -> List.of(build("write", fields));
      case "alter" -> alter(fields);
      case "index" -> List.of(index(call, fields));
      case "merge" -> List.of(merge(call, fields));
      default -> List.of(build(command.replace('-', '_'), fields));
    };
  }

  @SuppressWarnings("unchecked") // A job with a source, or with none, starts a pipeline.
  private static TableTransform<? super PBegin, ?> build(String name, Map<String, Object> fields) {
    return (TableTransform<? super PBegin, ?>) LocalRun.transformOfCommand(name, fields);
  }

  /** Properties and columns take a commit each. The properties come first: they may make blobs. */
  private static List<TableTransform<? super PBegin, ?>> alter(Map<String, Object> fields) {
    Map<String, Object> properties = new HashMap<>(fields);
    boolean changesColumns = properties.keySet().removeAll(COLUMN_CHANGES);
    if (!changesColumns || !fields.containsKey("properties")) {
      return List.of(build("alter", fields));
    }
    fields.remove("properties");
    properties.computeIfPresent("operation_id", (field, id) -> id + "/properties");
    return List.of(build("alter", properties), build("alter", fields));
  }

  private static TableTransform<? super PBegin, ?> index(
      Invocation call, Map<String, Object> fields) {
    boolean builds =
        call.isOn("--positions") || INDEX_SETTINGS.stream().anyMatch(fields::containsKey);
    Optional<String> dropped = call.find("--drop", String.class);
    if ((builds ? 1 : 0) + (call.isOn("--refresh") ? 1 : 0) + (dropped.isPresent() ? 1 : 0) != 1) {
      throw new UsageException(
          "index needs just one of: --column with --type and its options, --refresh, and --drop.");
    } else if (builds && !(call.has("--column") && call.has("--type"))) {
      throw new UsageException("A new index needs both --column and --type.");
    }
    dropped.ifPresent(name -> fields.put("index_name", name));
    return build(builds ? "index" : dropped.isPresent() ? "drop_index" : "refresh_indexes", fields);
  }

  /**
   * The command's merge has fixed clauses: a delete, an update, an insert, and a delete of the
   * rest.
   */
  private static TableTransform<? super PBegin, ?> merge(
      Invocation call, Map<String, Object> fields) {
    Optional<String> deleteIf = call.find("--deleteIf", String.class);
    boolean namesTarget =
        deleteIf.stream()
            .flatMap(condition -> MergeRows.columnsNamedBy(condition).stream())
            .anyMatch(name -> name.startsWith("target."));
    if (namesTarget && !(call.has("--updateIf") && call.has("--insertIf"))) {
      throw new UsageException(
          "--deleteIf names the target, so a source row that asks for a delete may not meet it, and would then be written like any other. Give both --updateIf and --insertIf, as in --updateIf=\"source.op <> 'D'\" --insertIf=\"source.op <> 'D'\", or true for every row.");
    }
    Map<String, Object> flags = call.values();
    List<?> columns = (List<?>) flags.getOrDefault("--columns", List.of(MergeRows.ALL_COLUMNS));
    Map<?, ?> updates = (Map<?, ?>) flags.getOrDefault("--set", Map.of());
    // With --set=qty=target.qty+source.qty, a new row gets the source's qty, named or not.
    Set<Object> inserted = new LinkedHashSet<>(columns);
    updates.forEach(
        (column, sql) -> {
          if (MergeRows.columnsNamedBy((String) sql).stream()
              .anyMatch(("source." + column)::equalsIgnoreCase)) {
            inserted.add(column);
          }
        });
    List<Map<String, Object>> clauses = new ArrayList<>();
    deleteIf.ifPresent(sql -> clauses.add(clause("delete", sql, Map.of(), List.of())));
    clauses.add(clause("update", flags.getOrDefault("--updateIf", "true"), updates, columns));
    clauses.add(
        clause(
            "insert",
            flags.getOrDefault("--insertIf", "true"),
            flags.getOrDefault("--setOnInsert", Map.of()),
            List.copyOf(inserted)));
    call.find("--deleteUnmatchedIf", String.class)
        .ifPresent(sql -> clauses.add(clause("delete_unmatched", sql, Map.of(), List.of())));
    fields.put("clauses", clauses);
    fields.put("skip_unmatched_deletes", !namesTarget);
    return build("merge", fields);
  }

  private static Map<String, Object> clause(
      String action, Object condition, Object set, List<?> columns) {
    return Map.of("action", action, "condition", condition, "set", set, "columns", columns);
  }
}
