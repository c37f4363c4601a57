package io.lancebeam.evolve.internal.compute;

import io.lancebeam.evolve.internal.checkpoint.Checkpoint.BadRow;
import io.lancebeam.evolve.internal.fragment.ColumnTarget;
import io.lancebeam.evolve.internal.fragment.ColumnTarget.Mode;
import io.lancebeam.io.internal.Errors;
import io.lancebeam.io.internal.job.Validation;
import io.lancebeam.io.internal.report.Count;
import io.lancebeam.io.internal.report.TaskResult;
import io.lancebeam.io.internal.table.Addresses;
import java.util.List;
import java.util.regex.Pattern;

/** Stops the commit if too many rows are bad, or if no result at all fits a new column. */
record BadRowLimit(ColumnTarget target, List<String> outputs, double share) implements Validation {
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

  @Override
  public TaskResult validate(TaskResult total) {
    WarmEvaluators.release(target.job());
    long bad = total.get(Count.BAD_ROWS);
    long tried = bad + total.get(Count.ROWS_MATCHED);
    if (bad > 0 && (double) bad / tried > share) {
      String message =
          "The function failed on %s of %s rows of %s, more than the share of %s that is allowed. One is %s"
              .formatted(bad, tried, target.job().table(), share, total.examples().get(0));
      throw total.examples().get(0).startsWith(THROWN)
          ? Errors.function(message)
          : Errors.invalid("%s", message);
    }
    // A function that throws has chosen to leave its rows to the handler, even all of them.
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
