package io.lancebeam.evolve.internal.compute;

import com.fasterxml.jackson.databind.JsonNode;
import io.lancebeam.core.Errors;
import io.lancebeam.core.commit.CommitProperties;
import io.lancebeam.core.job.BadRowPolicy;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.job.Reports;
import io.lancebeam.core.job.Validation;
import io.lancebeam.core.lance.OpenTable;
import io.lancebeam.core.lance.workaround.Transactions;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.table.Addresses;
import io.lancebeam.core.table.FragmentState;
import io.lancebeam.core.table.TableState;
import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import java.util.Collection;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Stops the commit if too many rows are bad, or if no result at all fits a new column.
 *
 * @param share the share of the computed rows that may be bad, or null if the user gave none
 * @param resumes whether a rerun takes only the rows that are left, bad ones among them
 * @param inInstalments whether each run takes other rows, so that their bad rows add up
 */
record BadRowLimit(
    ColumnTarget target,
    List<String> outputs,
    @Nullable Double share,
    boolean resumes,
    boolean inInstalments)
    implements Validation {

  private static final int LONGEST_INPUT = 500;
  private static final String THROWN = "a row for which the function threw";

  /** The start of {@link Throwable#toString}, which no message of ours has. */
  private static final Pattern EXCEPTION = Pattern.compile("[\\w$.]++(:|$)");

  /** Describes a row for the finalizer. */
  static String example(BadRow row) {
    String input =
        row.input().length() > LONGEST_INPUT
            ? row.input().substring(0, LONGEST_INPUT) + "..."
            : row.input();
    return "%s, at address %s, with the input %s: %s"
        .formatted(
            EXCEPTION.matcher(row.cause()).lookingAt() ? THROWN : "the row",
            Addresses.show(row.address()),
            input,
            row.cause());
  }

  /** With more bad rows than this, the job must fail whatever its other rows give. */
  long mostBadRows() {
    long rows = target.job().state().rows();
    if (triesRowsAgain()) {
      return rows;
    }
    return share == null
        ? Math.max(BadRowPolicy.FEWEST_ROWS, (long) Math.ceil(BadRowPolicy.DEFAULT_SHARE * rows))
        : (long) Math.ceil(share * rows);
  }

  private boolean triesRowsAgain() {
    return resumes && target.mode() != Mode.ADD && (share == null || share > 0);
  }

  /** Rows that earlier runs committed as bad do not count again. The table's history has them. */
  private boolean isOverWithoutKnownRows(long bad, long tried) {
    JobContext job = target.job();
    List<Transactions.Entry> versions =
        triesRowsAgain() ? Transactions.history(job.table(), 1, job.pin().version()) : List.of();
    long known = 0;
    for (int i = versions.size() - 1; i >= 0; i--) {
      Transactions.Entry version = versions.get(i);
      JsonNode report =
          Reports.parse(
              CommitProperties.of(version.transaction())
                  .map(CommitProperties::report)
                  .orElse("{}"));
      if (report.path("operation").asText().equals("compute")
          && (i == 0 || !outputFiles(version).equals(outputFiles(versions.get(i - 1))))) {
        known += report.path(Count.BAD_ROWS.fieldName()).asLong();
        if (!inInstalments) {
          break;
        }
      }
    }
    return BadRowPolicy.isOver(share, bad - known, tried - known);
  }

  private List<?> outputFiles(Transactions.Entry version) {
    TableState table = OpenTable.shared(version.snapshot()).state();
    Collection<FragmentState> fragments = table.fragments().values();
    return outputs.stream()
        .flatMap(name -> table.find(name).stream())
        .map(column -> fragments.stream().map(fragment -> fragment.pathsOf(column)).toList())
        .toList();
  }

  @Override
  public TaskResult validate(TaskResult total) {
    WarmEvaluators.release(target.job());
    long bad = total.get(Count.BAD_ROWS);
    long tried = bad + total.get(Count.ROWS_MATCHED);
    if (BadRowPolicy.isOver(share, bad, tried) && isOverWithoutKnownRows(bad, tried)) {
      String message =
          "The function failed on %s of %s rows of %s, more than the share of %s that is allowed (`withMaxBadRowShare`). One is %s"
              .formatted(
                  bad,
                  tried,
                  target.job().table(),
                  share == null ? BadRowPolicy.DEFAULT_SHARE : share,
                  total.examples().get(0));
      throw total.examples().get(0).startsWith(THROWN)
          ? Errors.function(message)
          : Errors.invalid("%s", message);
    }
    // With a share of 1, a function that throws leaves even all its rows to the handler.
    if (bad > 0
        && bad == tried
        && target.mode() == Mode.ADD
        && total.examples().stream().noneMatch(example -> example.startsWith(THROWN))) {
      throw Errors.invalid(
          "Cannot add %s to %s: none of the %s rows gave a result that fits. One is %s",
          Errors.quote(outputs), target.job().table(), tried, total.examples().get(0));
    }
    return total.plus(Count.BAD_ROWS, 0);
  }
}
