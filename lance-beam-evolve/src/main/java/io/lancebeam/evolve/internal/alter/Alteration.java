package io.lancebeam.evolve.internal.alter;

import com.google.auto.value.AutoBuilder;
import com.google.common.collect.Maps;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.AlterSchema;
import io.lancebeam.core.commit.SetProperties;
import io.lancebeam.core.job.Commit;
import io.lancebeam.core.job.Job;
import io.lancebeam.core.job.JobPlan;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.report.Plan;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.ColumnReferences;
import io.lancebeam.core.table.SchemaChange;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.FragmentTask;
import io.lancebeam.evolve.internal.fragment.FragmentWriter;
import io.lancebeam.evolve.internal.fragment.RetypedColumns;
import io.lancebeam.evolve.internal.sort.SortedRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A change of a table's schema, constraints or properties. Columns go by the names they have before
 * it, and a field of a struct by its path.
 *
 * @param nullable for each column that it changes, whether that may hold NULL afterwards
 */
public record Alteration(
    Map<String, Type> added,
    Map<String, String> renamed,
    List<String> dropped,
    Map<String, Type> widened,
    Map<String, Boolean> nullable,
    Map<String, SqlText> checks,
    List<String> droppedChecks,
    Map<String, String> properties)
    implements Serializable {
  public static final Alteration NONE =
      new Alteration(
          Map.of(), Map.of(), List.of(), Map.of(), Map.of(), Map.of(), List.of(), Map.of());

  public Builder toBuilder() {
    return new AutoBuilder_Alteration_Builder(this);
  }

  /** Sets the parts of an alteration. */
  @AutoBuilder
  public interface Builder {
    Builder added(Map<String, Type> added);

    Builder renamed(Map<String, String> renamed);

    Builder dropped(List<String> dropped);

    Builder widened(Map<String, Type> widened);

    Builder nullable(Map<String, Boolean> nullable);

    Builder checks(Map<String, SqlText> checks);

    Builder droppedChecks(List<String> names);

    Builder properties(Map<String, String> properties);

    Alteration build();
  }

  /** What tells it from another alteration. */
  public String parameters() {
    Map<String, String> conditions = Maps.transformValues(checks, SqlText::text);
    return Stream.of(added, renamed, widened, nullable, conditions, properties)
            .map(changes -> new TreeMap<String, Object>(changes).toString())
            .toList()
        + dropped.toString()
        + droppedChecks;
  }

  public JobResult expand(Job job) {
    TableState table = job.table();
    Errors.require(
        !equals(NONE),
        "The alteration of %s changes nothing. Add, rename, drop or widen a column, change a constraint, or set a property.",
        table.table());
    if (toBuilder().properties(Map.of()).build().equals(NONE)) {
      return job.commit(JobPlan.of(Commit.of(SetProperties.of(properties))));
    }
    Errors.require(
        properties.isEmpty(),
        "Lance cannot change the columns and the properties of %s in one commit. Alter them in two jobs.",
        table.table());
    SchemaChange change = new SchemaChanges(table, this).validated();
    ColumnReferences.check(table, change);
    List<Plan.Step> steps = new ArrayList<>();
    List<Flow<TaskResult>> results = new ArrayList<>();
    Commit commit = Commit.of(AlterSchema.of(change));
    if (change.constraints().addsRules()) {
      ValidateRows rules = ValidateRows.of(job.context(), change.constraints());
      steps.add(rules.describe());
      results.add(FragmentTask.onAll("Validate", job.context(), rules));
      commit = commit.reading(rules.reads()).validating(rules);
    }
    if (!change.retyped().isEmpty()) {
      ColumnTarget target =
          new ColumnTarget(job.context(), change.retyped(), ColumnTarget.Mode.RETYPE);
      FragmentWriter writer = new RetypedColumns(target, List.of());
      steps.add(target.describe());
      results.add(
          FragmentTask.onAll(
              "Write", job.context(), fragment -> writer.write(fragment, SortedRows::none)));
    }
    Commit filesOnly = commit.validating(total -> TaskResult.of(total.files()));
    return job.commit(new JobPlan(steps, Flow.union("AllFiles", results), filesOnly));
  }
}
