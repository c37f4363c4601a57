package io.lancebeam.runnertests.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lancebeam.io.ConflictException;
import io.lancebeam.io.WriteReport;
import io.lancebeam.testing.TestTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random histories of our jobs and Lance's own changes. {@code -Dmodel.histories} sets their
 * number, and {@code -Dmodel.seed} the first seed.
 */
class ModelTest {
  private final Map<String, Integer> counts = new TreeMap<>();

  @TempDir Path folder;

  @Test
  void tableFollowsTheModel() {
    int first = Integer.getInteger("model.seed", 0);
    for (int seed = first; seed < first + Integer.getInteger("model.histories", 40); seed++) {
      World world = new World(TestTable.in(folder, "t" + seed), seed);
      try {
        play(world);
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ": " + world.story + ": " + e, e);
      }
    }
    System.out.println("Model outcomes: " + counts);
  }

  /** Two jobs begin and end at random points among Lance's changes. */
  private void play(World world) {
    List<ModelJob> running = new ArrayList<>();
    int unbegun = 2;
    while (unbegun > 0 || !running.isEmpty()) {
      int choice = world.random.nextInt(3);
      if (choice == 0) {
        world.rivalStep();
      } else if (choice == 1 && unbegun > 0) {
        running.add(ModelJob.begin(world));
        unbegun--;
      } else if (choice == 2 && !running.isEmpty()) {
        int index = world.random.nextInt(running.size());
        world.story.add("end running job " + index);
        counts.merge(end(world, running.remove(index)), 1, Integer::sum);
      }
    }
  }

  private static String end(World world, ModelJob job) {
    long version = world.table.version();
    Model.Event event = new Model.Event();
    String outcome;
    if (world.events.stream().skip(job.pinnedAfter()).anyMatch(job.intent()::conflictsWith)) {
      assertThatThrownBy(job.result()::runAndWait).isInstanceOf(ConflictException.class);
      assertThat(world.table.version()).isEqualTo(version);
      outcome = "conflicts";
    } else {
      WriteReport report = job.result().runAndWait();
      assertThat(world.table.version()).isEqualTo(version + 1).isEqualTo(report.getVersionAfter());
      job.effect().accept(world.model, event);
      outcome = report.getVersionRead() == version ? "plain commits" : "rebased commits";
    }
    world.settle(event);
    return outcome;
  }
}
