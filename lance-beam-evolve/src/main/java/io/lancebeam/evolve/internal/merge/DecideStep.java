package io.lancebeam.evolve.internal.merge;

import io.lancebeam.evolve.internal.fragment.Change;
import io.lancebeam.evolve.internal.join.Located;
import io.lancebeam.io.internal.report.Outcomes;
import io.lancebeam.io.internal.runner.Reducer;
import java.util.function.Consumer;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.values.PCollection;
import org.apache.parquet.example.data.Group;

/** The decide step: turns located rows into changes. */
final class DecideStep extends PTransform<PCollection<Located>, PCollection<Change>> {
  private final Decider decider;
  private final Outcomes outcomes;

  DecideStep(Decider decider, Outcomes outcomes) {
    this.decider = decider;
    this.outcomes = outcomes;
  }

  @Override
  public PCollection<Change> expand(PCollection<Located> located) {
    return located
        .apply("ApplyClauses", ParDo.of(new Decide(decider, outcomes)))
        .setCoder(Change.CODER);
  }

  static void decide(Located located, Decider decider, Consumer<Change> out) {
    if (located instanceof Located.Matches matches) {
      out.accept(new Change.Updates(matches.pairs()));
    } else if (located instanceof Located.UnmatchedSourceRows source) {
      byte[] inserted = decider.unmatchedSourceRows(source.rows());
      if (inserted.length > 0) {
        out.accept(new Change.Inserts(source.group(), inserted));
      }
    } else if (located instanceof Located.Deferred deferred) {
      out.accept(new Change.Deferred(deferred.group(), deferred.chunk()));
    } else if (located instanceof Located.DeferredToFragment deferred) {
      out.accept(new Change.DeferredToFragment(deferred.fragment(), deferred.chunk()));
    } else {
      out.accept(new Change.Counts(((Located.Counts) located).result()));
    }
  }

  /** Finishes what a locator deferred, and decides on the rows that this gives. */
  record Deferred(Reducer<Located> locator, Decider decider) implements Reducer<Change> {
    @Override
    public Group<Change> open(long key) {
      Group<Located> group = locator.open(key);
      return new Group<>() {
        @Override
        public void add(byte[] chunk) {
          group.add(chunk);
        }

        @Override
        public void finish(Consumer<Change> out) {
          group.finish(located -> decide(located, decider, out));
        }

        @Override
        public void close() {
          group.close();
        }
      };
    }
  }

  private static final class Decide extends DoFn<Located, Change> {
    private final Decider decider;
    private final Outcomes outcomes;

    Decide(Decider decider, Outcomes outcomes) {
      this.decider = decider;
      this.outcomes = outcomes;
    }

    @ProcessElement
    public void process(ProcessContext context) {
      outcomes.watch(() -> decide(context.element(), decider, context::output));
    }
  }
}
