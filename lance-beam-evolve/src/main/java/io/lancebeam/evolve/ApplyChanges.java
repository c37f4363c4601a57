package io.lancebeam.evolve;

import com.google.auto.value.AutoBuilder;
import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobInput;
import io.lancebeam.core.job.JobResult;
import io.lancebeam.core.table.SqlText;
import io.lancebeam.core.types.Column;
import io.lancebeam.evolve.internal.fragment.RewriteMode;
import io.lancebeam.evolve.internal.merge.ChangeFeed;
import io.lancebeam.evolve.internal.merge.SourceJob;
import io.lancebeam.io.LanceTable;
import java.util.Arrays;
import java.util.List;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.joda.time.Duration;

/**
 * Applies a feed of changes to a table. The table is the same whatever the order of the events,
 * however they are split into jobs or batches, and however often they are repeated.
 *
 * <pre>{@code
 * events.apply(
 *     LanceEvolve.applyChanges(stock).matchingOn("sku").withSequence("lsn").deletingIf("source.op = 'd'"));
 * }</pre>
 *
 * <p>Each event has the whole row. For each key, the event with the greatest sequence counts. The
 * table keeps the sequence of each row, and remembers that of each delete.
 */
public final class ApplyChanges extends KeyedWriteTransform<ApplyChanges> {
  private static final long serialVersionUID = 1L;
  private static final java.time.Duration DEFAULT_MEMORY = java.time.Duration.ofDays(30);

  private final ChangeFeed feed;

  ApplyChanges(LanceTable table) {
    this(
        SourceJob.on(table.name()),
        new ChangeFeed(List.of(), null, List.of(), RewriteMode.AUTO, DEFAULT_MEMORY));
  }

  private ApplyChanges(SourceJob job, ChangeFeed feed) {
    super(job);
    this.feed = feed;
  }

  /**
   * The columns that order the events of one key, of which the first counts most. The table must
   * have them too.
   */
  public ApplyChanges withSequence(String... columns) {
    return with(feed().sequence(Column.checkNames(Arrays.asList(columns), "the sequence")));
  }

  /**
   * An event is a delete if this SQL condition is true. It names each column as {@code source.c}.
   */
  public ApplyChanges deletingIf(String condition) {
    return with(feed().deleteIf(new SqlText(condition).text()));
  }

  /**
   * Writes only these columns beside the key and the sequence. By default it writes all that the
   * source and the table share.
   */
  public ApplyChanges withColumns(String... columns) {
    return with(feed().columns(Column.checkNames(Arrays.asList(columns), "the columns to write")));
  }

  /** How updated rows are stored: {@link Rewrite#AUTO} by default. */
  public ApplyChanges withRewrite(Rewrite rewrite) {
    return with(feed().rewrite(RewriteMode.valueOf(rewrite.name())));
  }

  /**
   * Remembers each delete for at least so long: 30 days by default. An older event that comes later
   * than that brings its row back.
   */
  public ApplyChanges rememberingDeletesFor(Duration time) {
    Errors.require(
        time.getMillis() > 0,
        "Deletes must be remembered for 1 ms or more, but the time is %s.",
        time);
    return with(feed().memory(java.time.Duration.ofMillis(time.getMillis())));
  }

  @AutoBuilder(ofClass = ChangeFeed.class)
  interface FeedBuilder {
    FeedBuilder sequence(List<String> columns);

    FeedBuilder deleteIf(String condition);

    FeedBuilder columns(List<String> columns);

    FeedBuilder rewrite(RewriteMode rewrite);

    FeedBuilder memory(java.time.Duration time);

    ChangeFeed build();
  }

  private FeedBuilder feed() {
    return new AutoBuilder_ApplyChanges_FeedBuilder(feed);
  }

  private ApplyChanges with(FeedBuilder changed) {
    return new ApplyChanges(job, changed.build());
  }

  @Override
  ApplyChanges with(SourceJob changed) {
    return new ApplyChanges(changed, feed);
  }

  @Override
  protected JobResult plan(JobInput input) {
    Errors.require(
        !job.matching().tableKeys().isEmpty() && !feed.sequence().isEmpty(),
        "The changes to table %s need a key (`matchingOn`) and a sequence (`withSequence`).",
        options().table());
    return job.withMatching(
            matching -> matching.keepingGreatest(feed.sequence().toArray(String[]::new)))
        .expand(input, feed);
  }

  @Override
  public void populateDisplayData(DisplayData.Builder display) {
    job.populate(display);
    display
        .add(DisplayData.item("operation", feed.operation()))
        .add(DisplayData.item("sequence", feed.sequence().toString()));
  }
}
