package io.lancebeam.evolve.internal.compute;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.base.Throwables;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.lancebeam.core.Errors;
import io.lancebeam.core.job.JobContext;
import io.lancebeam.core.row.ByteReader;
import io.lancebeam.core.row.ByteWriter;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.beam.sdk.metrics.MetricsContainer;
import org.apache.beam.sdk.metrics.MetricsEnvironment;
import org.apache.beam.sdk.util.BackOff;
import org.apache.beam.sdk.util.BackOffUtils;
import org.apache.beam.sdk.util.FluentBackoff;
import org.apache.beam.sdk.util.Sleeper;
import org.jspecify.annotations.Nullable;

/** The threads on which one worker calls a job's function, and the limits that they share. */
final class CallPool {
  /** One for each run of a job. A pool goes when no task holds it, and its idle threads end. */
  private static final Cache<String, CallPool> POOLS = Caffeine.newBuilder().weakValues().build();

  private final JobContext job;
  private final Evaluator template;
  private final CallLimits limits;
  private final ThreadPoolExecutor slots;
  private final RateLimiter rate;

  /** Calls with a time limit run here, so that one which ignores its interrupt frees its slot. */
  private final SimpleTimeLimiter timer;

  private CallPool(JobContext job, Evaluator template, CallLimits limits) {
    ThreadFactory threads =
        new ThreadFactoryBuilder().setDaemon(true).setNameFormat("lance-beam-call-%d").build();
    this.job = job;
    this.template = template;
    this.limits = limits;
    int size = limits.inFlight();
    this.slots =
        new ThreadPoolExecutor(
            size, size, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    this.slots.allowCoreThreadTimeOut(true);
    this.rate =
        RateLimiter.create(limits.perSecond() > 0 ? limits.perSecond() : Double.POSITIVE_INFINITY);
    this.timer = SimpleTimeLimiter.create(Executors.newCachedThreadPool(threads));
  }

  static CallPool of(JobContext job, Evaluator template, CallLimits limits) {
    return POOLS.get(job.run(), run -> new CallPool(job, template, limits));
  }

  int size() {
    return limits.inFlight();
  }

  /**
   * What a call gave after its last attempt.
   *
   * @param failure null if it gave results
   */
  record Outcome(ByteWriter results, @Nullable Exception failure) {
    /** Evaluates so many rows, whose cells begin at a position. */
    static Outcome of(Evaluator evaluator, byte[] rows, int start, int count) {
      ByteWriter results = new ByteWriter();
      try {
        evaluator.evaluate(new ByteReader().at(rows, start), count, results);
        return new Outcome(results, null);
      } catch (Exception e) {
        return new Outcome(results, e);
      }
    }
  }

  /** Starts to evaluate rows. The future itself fails only for what must end the job. */
  Future<Outcome> submit(byte[] rows, int start, int count) {
    MetricsContainer metrics = MetricsEnvironment.getCurrentContainer();
    return slots.submit(() -> withRetries(metrics, warm -> Outcome.of(warm, rows, start, count)));
  }

  static Outcome await(Future<Outcome> outcome) {
    try {
      return outcome.get();
    } catch (InterruptedException e) {
      throw BadRows.interrupted(e);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  private Outcome withRetries(@Nullable MetricsContainer metrics, Function<Evaluator, Outcome> call)
      throws Exception {
    BackOff backoff =
        FluentBackoff.DEFAULT
            .withExponent(2)
            .withInitialBackoff(limits.firstBackoff())
            .withMaxBackoff(limits.maxBackoff())
            .withMaxRetries(limits.attempts() - 1)
            .backoff();
    long timeout = limits.timeout().getMillis();
    Outcome outcome;
    do {
      job.outcomes().cancellation().check();
      Evaluator evaluator = WarmEvaluators.borrow(job, template);
      rate.acquire();
      Callable<Outcome> attempt =
          () -> {
            MetricsEnvironment.setCurrentContainer(metrics);
            try {
              return call.apply(evaluator);
            } finally {
              WarmEvaluators.giveBack(job, evaluator);
            }
          };
      try {
        outcome =
            timeout == 0
                ? attempt.call()
                : timer.callWithTimeout(attempt, timeout, TimeUnit.MILLISECONDS);
        if (!isRetried(outcome.failure())) {
          break;
        }
      } catch (TimeoutException e) {
        String message = "The call took longer than its time limit of " + timeout + " ms";
        outcome = new Outcome(new ByteWriter(), new TimeoutException(message));
      }
    } while (BackOffUtils.next(Sleeper.DEFAULT, backoff));
    return outcome;
  }

  private boolean isRetried(@Nullable Exception failure) {
    return failure != null
        && !BadRows.isOurs(failure)
        && limits.retried().stream().anyMatch(type -> Errors.find(failure, type).isPresent());
  }
}
