package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import io.lancebeam.core.Errors;
import io.lancebeam.core.InvalidInput;
import io.lancebeam.core.job.JobContext;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.beam.sdk.util.SerializableUtils;
import org.slf4j.LoggerFactory;

/**
 * Keeps evaluators that are set up, so that a model is loaded once for each thread of a worker.
 * Spark would otherwise set a function up for every task.
 */
final class WarmEvaluators {
  private record Idle(String run, Evaluator evaluator) {}

  /** Each has a key of its own, since two copies of a user's function may well be equal. */
  private static final Cache<Object, Idle> IDLE =
      Caffeine.newBuilder()
          .expireAfterWrite(Duration.ofSeconds(30))
          .scheduler(Scheduler.systemScheduler())
          .<Object, Idle>evictionListener(
              (key, idle, cause) -> tearDown(requireNonNull(idle).evaluator))
          .build();

  private WarmEvaluators() {}

  /** Does the work with an evaluator that no other thread uses meanwhile. */
  static <T> T with(JobContext job, Evaluator template, Function<Evaluator, T> work) {
    Evaluator evaluator = borrow(job, template);
    try {
      T result = work.apply(evaluator);
      giveBack(job, evaluator);
      return result;
    } catch (RuntimeException e) {
      tearDown(evaluator);
      throw e;
    }
  }

  /** An evaluator that is set up, and that no other thread gets until it is given back. */
  static Evaluator borrow(JobContext job, Evaluator template) {
    return take(job).orElseGet(() -> setUp(job, template));
  }

  static void giveBack(JobContext job, Evaluator evaluator) {
    IDLE.put(new Object(), new Idle(job.run(), evaluator));
  }

  /** Tears down the evaluators that a job left in this JVM. */
  static void release(JobContext job) {
    for (Optional<Evaluator> idle = take(job); idle.isPresent(); idle = take(job)) {
      tearDown(idle.get());
    }
  }

  private static Optional<Evaluator> take(JobContext job) {
    for (Map.Entry<Object, Idle> idle : IDLE.asMap().entrySet()) {
      if (idle.getValue().run.equals(job.run()) && IDLE.asMap().remove(idle.getKey()) != null) {
        return Optional.of(idle.getValue().evaluator);
      }
    }
    return Optional.empty();
  }

  private static Evaluator setUp(JobContext job, Evaluator template) {
    Evaluator evaluator = SerializableUtils.clone(template);
    try {
      evaluator.setUp();
    } catch (Exception e) {
      InvalidInput failure =
          Errors.function(
              "Cannot compute columns of %s: the function's setUp failed with %s."
                  .formatted(job.table(), e));
      failure.initCause(e);
      throw failure;
    }
    return evaluator;
  }

  private static void tearDown(Evaluator evaluator) {
    try {
      evaluator.tearDown();
    } catch (Exception e) {
      LoggerFactory.getLogger(WarmEvaluators.class).warn("A function's tearDown failed.", e);
    }
  }
}
