package io.lancebeam.core.report;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The implementation that a job uses for each of its steps. It is settled when the pipeline is
 * built.
 *
 * @param job the operation and the snapshot that it works on
 * @param details lists that go into the report, by their fields' names
 */
public record Plan(String job, List<Step> steps, Map<String, List<String>> details)
    implements Serializable {
  public Plan(String job, List<Step> steps) {
    this(job, steps, Map.of());
  }

  /** The steps that a job may have, in their order. */
  public enum Stage {
    LOCATE,
    DECIDE,
    WRITE,
    COMMIT
  }

  /**
   * One step.
   *
   * @param name the implementation, in one word, as reports give it
   * @param detail what it does in this job, for people to read
   */
  public record Step(Stage stage, String name, String detail) implements Serializable {
    @Override
    public String toString() {
      return "%s: %s, %s".formatted(stage.name().toLowerCase(Locale.ROOT), name, detail);
    }
  }

  /** The name of a step's implementation, if the job has that step. */
  public Optional<String> nameOf(Stage stage) {
    return steps.stream().filter(step -> step.stage() == stage).map(Step::name).findFirst();
  }

  @Override
  public String toString() {
    return Stream.concat(Stream.of(job), steps.stream().map(Step::toString))
        .collect(Collectors.joining("\n  "));
  }
}
