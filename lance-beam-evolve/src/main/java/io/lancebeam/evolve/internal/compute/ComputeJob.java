package io.lancebeam.evolve.internal.compute;

import com.google.auto.value.AutoBuilder;
import io.lancebeam.core.Errors;
import io.lancebeam.core.catalog.TableName;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.JobOptions;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.table.TableState;
import io.lancebeam.core.types.Column;
import io.lancebeam.core.types.Type;
import io.lancebeam.evolve.internal.checkpoint.Checkpoints;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a job that computes columns from the table's own rows.
 *
 * @param names the names of the output columns
 * @param types the outputs' stated types; only an expression's column may have none
 * @param version the function's version, if only stale rows are computed; empty for an expression
 * @param rowLimit 0 for no limit
 * @param batchRows 0 to choose
 * @param partRows 0 to choose
 */
public record ComputeJob(
    JobOptions options,
    Computation computation,
    List<String> names,
    Map<String, Type> types,
    @Nullable List<String> inputs,
    @Nullable SqlText filter,
    boolean onlyNull,
    @Nullable String version,
    long rowLimit,
    boolean skipsConflicts,
    @Nullable CallLimits calls,
    int batchRows,
    long partRows,
    Checkpoints.@Nullable Request checkpoint,
    BadRowPolicy badRows,
    List<String> badRecordColumns)
    implements Serializable {

  /** Starts a job with the default settings. */
  public static Builder builder(TableName table, Computation computation) {
    return new AutoBuilder_ComputeJob_Builder()
        .options(JobOptions.of(table))
        .computation(computation)
        .names(List.of())
        .types(Map.of())
        .onlyNull(false)
        .rowLimit(0)
        .skipsConflicts(false)
        .batchRows(0)
        .partRows(0)
        .badRows(BadRowPolicy.NONE)
        .badRecordColumns(List.of());
  }

  public Builder toBuilder() {
    return new AutoBuilder_ComputeJob_Builder(this);
  }

  /** Changes the settings. */
  @AutoBuilder
  public interface Builder {
    Builder options(JobOptions options);

    Builder computation(Computation computation);

    Builder names(List<String> names);

    Builder types(Map<String, Type> types);

    Builder inputs(List<String> inputs);

    Builder filter(SqlText filter);

    Builder onlyNull(boolean onlyNull);

    Builder version(String version);

    Builder rowLimit(long rows);

    Builder skipsConflicts(boolean skips);

    Builder calls(CallLimits calls);

    Builder batchRows(int rows);

    Builder partRows(long rows);

    Builder checkpoint(Checkpoints.Request request);

    Builder badRows(BadRowPolicy policy);

    Builder badRecordColumns(List<String> columns);

    ComputeJob build();
  }

  /** What tells this job from another. A function counts by its version: a lambda's name varies. */
  public String parameters() {
    String condition = filter == null ? null : filter.text();
    return Arrays.asList(names, inputs, expressionText(), condition, onlyNull, version).toString();
  }

  /** Null if the job calls a function. */
  @Nullable String expressionText() {
    return callsFunction() ? null : computation.name();
  }

  public boolean callsFunction() {
    return !(computation instanceof Computation.Sql);
  }

  int rowsPerBatch() {
    return batchRows > 0 ? batchRows : callsFunction() ? 1024 : 1 << 17;
  }

  /** Whether a rerun surely passes over the rows that this run computes. */
  boolean resumes() {
    return onlyNull || version != null;
  }

  List<Column> inputColumns(TableState table) {
    Errors.require(
        !names.isEmpty(),
        "The function for %s has no outputs. Name each with `withOutput`.",
        table.table());
    if (computation instanceof Computation.Sql expression) {
      Errors.require(
          inputs == null, "An expression reads the columns that it names. Leave `withInputs` out.");
      return expression.sql().columnsAmong(table.columns());
    }
    if (inputs == null) {
      throw Errors.invalid(
          "The function for %s has no inputs. Name them with `withInputs`.", table.table());
    }
    return Column.select(
        Stream.concat(table.columns().stream(), Stream.of(Addresses.ROW_ADDRESS)).toList(),
        inputs,
        table.table().toString());
  }
}
