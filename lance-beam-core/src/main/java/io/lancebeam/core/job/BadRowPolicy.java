package io.lancebeam.core.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.lancebeam.core.Errors;
import io.lancebeam.core.plan.Flow;
import io.lancebeam.core.plan.Mapper;
import io.lancebeam.core.report.Count;
import io.lancebeam.core.report.TaskResult;
import io.lancebeam.core.row.Shape;
import io.lancebeam.core.runner.BeamFlow;
import io.lancebeam.core.source.Source;
import io.lancebeam.core.storage.Storage;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.transforms.errorhandling.ErrorHandler;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * What becomes of the rows of a source that cannot be read or written. With neither a handler nor a
 * folder, the first fails the job.
 *
 * @param maxShare null for the default limit
 */
public record BadRowPolicy(
    @Nullable ErrorHandler<BadRecord, ?> handler,
    @Nullable String folder,
    @Nullable Double maxShare)
    implements Serializable {
  public static final BadRowPolicy NONE = new BadRowPolicy(null, null, null);
  public static final double DEFAULT_SHARE = 0.1;

  /** With fewer rows a share says little, and only a job in which all are bad fails. */
  public static final int FEWEST_ROWS = 100;

  private static final int ROWS_PER_FILE = 10_000;

  public BadRowPolicy withHandler(ErrorHandler<BadRecord, ?> other) {
    return new BadRowPolicy(other, folder, maxShare);
  }

  public BadRowPolicy withFolder(String other) {
    return new BadRowPolicy(handler, Storage.normalize(other), maxShare);
  }

  public BadRowPolicy withMaxShare(double share) {
    return new BadRowPolicy(handler, folder, checkShare(share));
  }

  public static double checkShare(double share) {
    Errors.require(
        share >= 0 && share <= 1, "The share of bad rows must be from 0 to 1, but is %s.", share);
    return share;
  }

  /** Whether so many bad rows are too many. */
  public static boolean isOver(@Nullable Double share, long bad, long all) {
    double found = (double) bad / all;
    return bad > 0
        && (share == null
            ? bad == all || (all >= FEWEST_ROWS && found > DEFAULT_SHARE)
            : found > share);
  }

  public boolean isSet() {
    return handler != null || folder != null;
  }

  public void validate(boolean streams) {
    Errors.require(
        maxShare == null || isSet(),
        "`withMaxBadRowShare` needs `withBadRowsTo` or an error handler; without one, the first bad row fails the job.");
    Errors.require(
        maxShare == null || !streams,
        "A stream has no end at which `withMaxBadRowShare` could apply. Leave it out.");
    Optional.ofNullable(folder).ifPresent(Storage::checkScheme);
  }

  public Source applyTo(Source source) {
    return isSet() ? source.skippingBadRows() : source;
  }

  /**
   * The input without its bad rows. A stream's batch has none left.
   *
   * @param required the columns in which NULL makes a row bad
   * @param name that of the step
   */
  public Input screen(Input rows, List<String> required, String name) {
    return !isSet() || rows instanceof Input.Batch ? rows : new Screened(rows, required, name);
  }

  /** The same for an unbounded input, whose bad rows are reported as they come. */
  public Input screenStream(Input rows, List<String> required, Shape shape, JobContext job) {
    if (!isSet()) {
      return rows;
    }
    Screened screened = new Screened(rows, required, "ScreenRows");
    Input.FromRows good = screened.filter((Input.FromRows) rows, shape);
    String into = folder;
    PipelineContext.graph(good.rows())
        .add(handled(screened.bad()).map("SaveBadRows", row -> save(List.of(row), into, job)));
    return good;
  }

  /**
   * The plan with the steps that report and count the bad rows of its input.
   *
   * @param good the count of the other rows
   */
  public JobPlan addTo(JobPlan plan, Input rows, JobContext job, Count good) {
    if (!(rows instanceof Screened screened)) {
      return plan;
    }
    String into = folder;
    Double share = maxShare;
    String source = rows.name();
    Flow<TaskResult> counted =
        handled(screened.bad()).mapBundles("SaveBadRows", () -> saving(into, job));
    Validation limit =
        total -> {
          long bad = total.get(Count.BAD_ROWS);
          Errors.require(
              !isOver(share, bad, bad + total.get(good)),
              "%s of the %s rows of %s are bad, more than the share of %s that is allowed (`withMaxBadRowShare`). The folder or the handler has each one's cause.",
              bad,
              bad + total.get(good),
              source,
              share == null ? DEFAULT_SHARE : share);
          return total.plus(Count.BAD_ROWS, 0);
        };
    return new JobPlan(
        plan.steps(),
        Flow.union("WithBadRows", List.of(plan.results(), counted)),
        plan.commit().validating(limit),
        plan.details());
  }

  private Flow<Screened.BadRow> handled(Flow<Screened.BadRow> rows) {
    ErrorHandler<BadRecord, ?> errors = handler;
    return errors == null
        ? rows
        : new BeamFlow<>(
            graph -> {
              PCollection<Screened.BadRow> bad = graph.add(rows);
              errors.addErrorCollection(
                  bad.apply(
                          "BadRecords",
                          MapElements.into(TypeDescriptor.of(BadRecord.class))
                              .via(Screened.BadRow::toRecord))
                      .setCoder(BadRecord.getCoder(bad.getPipeline())));
              return bad;
            });
  }

  /**
   * Writes bad rows into the folder, if there is one. A file is named by its content, so that a
   * retry writes no second one.
   */
  public static void write(Stream<String> json, @Nullable String folder, JobContext job) {
    byte[] lines = json.map(line -> line + "\n").collect(Collectors.joining()).getBytes(UTF_8);
    if (folder != null && lines.length > 0 && !job.isDryRun()) {
      job.table()
          .storage()
          .write(
              folder + "/bad-rows-" + Hashing.farmHashFingerprint64().hashBytes(lines) + ".jsonl",
              out -> out.write(lines));
    }
  }

  private static TaskResult save(
      List<Screened.BadRow> rows, @Nullable String folder, JobContext job) {
    write(rows.stream().map(Screened.BadRow::toJson), folder, job);
    return TaskResult.of(Count.BAD_ROWS, rows.size());
  }

  private static Mapper.Bundle<Screened.BadRow, TaskResult> saving(
      @Nullable String folder, JobContext job) {
    List<Screened.BadRow> rows = new ArrayList<>();
    return new Mapper.Bundle<>() {
      @Override
      public void add(Screened.BadRow row, Consumer<TaskResult> out) {
        rows.add(row);
        if (rows.size() == ROWS_PER_FILE) {
          finish(out);
        }
      }

      @Override
      public void finish(Consumer<TaskResult> out) {
        if (!rows.isEmpty()) {
          out.accept(save(rows, folder, job));
        }
        rows.clear();
      }
    };
  }
}
