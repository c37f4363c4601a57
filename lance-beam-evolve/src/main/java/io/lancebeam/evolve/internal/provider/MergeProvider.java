package io.lancebeam.evolve.internal.provider;

import com.google.auto.service.AutoService;
import io.lancebeam.core.Errors;
import io.lancebeam.evolve.LanceEvolve;
import io.lancebeam.evolve.MergeRows;
import io.lancebeam.io.internal.provider.Configuration;
import io.lancebeam.io.internal.provider.Provider;
import io.lancebeam.io.internal.provider.SourceProvider;
import java.util.Map;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;
import org.apache.beam.sdk.schemas.transforms.SchemaTransformProvider;

/** {@link LanceEvolve#merge}. */
@AutoService({Provider.class, SchemaTransformProvider.class})
public final class MergeProvider extends SourceProvider {
  private static final Schema CLAUSE =
      Schema.of(
          required("action", FieldType.STRING, "update, delete, insert or delete_unmatched."),
          optional("condition", FieldType.STRING, "SQL over source.COLUMN and target.COLUMN."),
          optional("columns", NAMES, "The columns that take the source's values."),
          optional("set", PAIRS, "The columns that take an expression's values."));

  private enum Action {
    UPDATE,
    DELETE,
    INSERT,
    DELETE_UNMATCHED
  }

  public MergeProvider() {
    super(
        "merge",
        "Updates, deletes and inserts rows of a Lance table by key, in one commit.",
        MergeRows.class,
        MergeProvider::start,
        optional(
            "clauses",
            FieldType.array(FieldType.row(CLAUSE)),
            "Tried in their order; by default an update and an insert."));
  }

  private static MergeRows start(Configuration given) {
    MergeRows merge = LanceEvolve.merge(given.table());
    if (!given.has("clauses")) {
      return merge.whenMatchedUpdate().whenNotMatchedInsert();
    }
    Errors.require(
        !given.list("clauses").isEmpty(),
        "clauses is empty. Give at least one, or leave it out for an update and an insert.");
    for (Object clause : given.list("clauses")) {
      merge = with(merge, new Configuration((Map<?, ?>) clause, given.naming()));
    }
    return merge;
  }

  private static MergeRows with(MergeRows merge, Configuration clause) {
    Action action = Configuration.choice("A clause's action", clause.text("action"), Action.class);
    String condition = clause.find("condition", String.class).orElse("true");
    Map<String, String> set = clause.pairs("set");
    String[] columns = clause.names("columns");
    Errors.require(
        action == Action.UPDATE
            || action == Action.INSERT
            || (set.isEmpty() && columns.length == 0),
        "A clause that deletes takes neither columns nor set.");
    return switch (action) {
      case UPDATE -> merge.whenMatchedUpdate(condition, set, columns);
      case DELETE -> merge.whenMatchedDelete(condition);
      case INSERT -> merge.whenNotMatchedInsert(condition, set, columns);
      case DELETE_UNMATCHED -> merge.whenNotMatchedBySourceDelete(condition);
    };
  }
}
