package io.lancebeam.core.runner;

import io.lancebeam.core.plan.Task;
import io.lancebeam.core.report.Outcomes;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.io.BoundedSource;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.util.SerializableUtils;
import org.jspecify.annotations.Nullable;

/**
 * Spreads tasks that are known at construction over the workers, with no shuffle. It is a source
 * and no DoFn because Spark buffers all that a DoFn emits for one element.
 *
 * <p>The tasks' bytes, laid end to end, give each element an offset. A source is a range of
 * offsets, and holds only the tasks that the range touches. It is split between tasks where it can
 * be. A range that starts inside a task reads that task from its start, and drops the elements
 * before the range.
 */
public final class TaskSource<T> extends BoundedSource<T> {
  private static final long serialVersionUID = 2L;

  /**
   * The budget for data that every split repeats, such as the columns. Dataflow takes 20 MB of
   * splits in all.
   */
  private static final long REPEATED_BYTES = 4 << 20;

  private static final int MIN_SPLIT_LIMIT = 64;

  /** So much may be read again to split a task, even if less than that is left of it. */
  private static final long CHEAP_TO_REREAD = 1 << 20;

  private final List<Task<T>> tasks;

  /** Offsets from the start of the first task. */
  private final long start;

  private final long end;
  private final long maxBytes;
  private final Outcomes outcomes;

  /**
   * A worker gets tasks of about {@code maxBytes} in all: less if the runner asks for less, more if
   * there would be too many splits.
   */
  TaskSource(List<Task<T>> tasks, long maxBytes, Outcomes outcomes) {
    this(tasks, 0, tasks.stream().mapToLong(TaskSource::size).sum(), maxBytes, outcomes);
  }

  private TaskSource(List<Task<T>> tasks, long start, long end, long maxBytes, Outcomes outcomes) {
    this.tasks = new ArrayList<>(tasks);
    this.start = start;
    this.end = end;
    this.maxBytes = maxBytes;
    this.outcomes = outcomes;
  }

  private static long size(Task<?> task) {
    return Math.max(1, task.bytes());
  }

  /** The source of some of the tasks, between offsets from the start of the first of them. */
  private TaskSource<T> part(int firstTask, int endTask, long from, long to) {
    return new TaskSource<>(tasks.subList(firstTask, endTask), from, to, maxBytes, outcomes);
  }

  @Override
  public List<TaskSource<T>> split(long desiredBytes, PipelineOptions options) {
    if (tasks.size() < 2) {
      return List.of(this);
    }
    long repeated = SerializableUtils.serializeToByteArray(part(0, 1, 0, 1)).length;
    long splitLimit = Math.max(MIN_SPLIT_LIMIT, REPEATED_BYTES / repeated);
    long target = Math.max(Math.min(desiredBytes, maxBytes), (end - start) / splitLimit);
    List<TaskSource<T>> parts = new ArrayList<>();
    int first = 0;
    long before = 0;
    long bytes = 0;
    for (int i = 0; i < tasks.size(); i++) {
      bytes += size(tasks.get(i));
      if (i + 1 == tasks.size() || bytes + tasks.get(i + 1).bytes() / 2 >= target) {
        parts.add(part(first, i + 1, Math.max(0, start - before), Math.min(bytes, end - before)));
        first = i + 1;
        before += bytes;
        bytes = 0;
      }
    }
    return parts;
  }

  @Override
  public long getEstimatedSizeBytes(PipelineOptions options) {
    return end - start;
  }

  @Override
  public Coder<T> getOutputCoder() {
    return new ElementCoder<>();
  }

  @Override
  public BoundedReader<T> createReader(PipelineOptions options) {
    return new TaskReader();
  }

  /**
   * One thread reads. Others ask for progress and split, so they share only what is synchronized.
   */
  private final class TaskReader extends BoundedReader<T> {
    private int task;
    private long taskStart;
    private Task.@Nullable Elements<T> elements;
    private @Nullable T current;

    /** What is left to this reader. Its offsets are those of the original. */
    private TaskSource<T> source = TaskSource.this;

    /** The elements before this offset can no longer be split off. */
    private long claimed = start;

    private long lastSplitPoint = -1;
    private long splitPoints;
    private boolean done;

    @Override
    public boolean start() {
      return advance();
    }

    @Override
    public boolean advance() {
      try {
        for (long offset = nextOffset(); claim(offset); offset = nextOffset()) {
          if (elements == null) {
            elements = tasks.get(task).open();
          }
          current = elements.next();
          if (current == null) {
            endTask();
          } else if (offset >= start) {
            returned(offset, nextOffset());
            return true;
          }
        }
        current = null;
        close();
        return false;
      } catch (RuntimeException e) {
        close();
        throw outcomes.failed(e);
      }
    }

    private long nextOffset() {
      return elements == null
          ? taskStart
          : taskStart + Math.min(elements.position(), size(tasks.get(task)));
    }

    private void endTask() {
      close();
      taskStart += size(tasks.get(task++));
    }

    private synchronized boolean claim(long offset) {
      done = offset >= source.end;
      claimed = Math.max(claimed, offset + 1);
      return !done;
    }

    private synchronized void returned(long offset, long nextOffset) {
      splitPoints += offset > lastSplitPoint ? 1 : 0;
      lastSplitPoint = offset;
      claimed = Math.max(claimed, nextOffset);
    }

    @Override
    public synchronized @Nullable BoundedSource<T> splitAtFraction(double fraction) {
      long wanted = start + (long) Math.ceil(fraction * (source.end - start));
      if (claimed == start || wanted < claimed || wanted >= source.end) {
        return null;
      }
      int index = 0;
      long from = 0;
      while (from + size(tasks.get(index)) <= wanted) {
        from += size(tasks.get(index++));
      }
      if (from >= claimed) {
        return splitAt(index, from, from);
      }
      // It is the task that is being read.
      long to = from + size(tasks.get(index));
      if (wanted - from <= Math.max(CHEAP_TO_REREAD, Math.min(to, source.end) - wanted + 1)) {
        return splitAt(index, from, wanted);
      }
      return to < source.end ? splitAt(index + 1, to, to) : null;
    }

    /** Gives away all from an offset on, which lies in the task that has this index and start. */
    private TaskSource<T> splitAt(int index, long from, long offset) {
      TaskSource<T> residual = part(index, source.tasks.size(), offset - from, source.end - from);
      source = part(0, offset > from ? index + 1 : index, start, offset);
      return residual;
    }

    @Override
    public synchronized Double getFractionConsumed() {
      return done ? 1 : Math.min(1, (double) (claimed - start) / Math.max(1, source.end - start));
    }

    @Override
    public synchronized long getSplitPointsConsumed() {
      return done ? splitPoints : Math.max(0, splitPoints - 1);
    }

    @Override
    public synchronized long getSplitPointsRemaining() {
      return done ? 0 : splitPoints > 0 && claimed >= source.end ? 1 : SPLIT_POINTS_UNKNOWN;
    }

    @Override
    public synchronized BoundedSource<T> getCurrentSource() {
      return source;
    }

    @Override
    public T getCurrent() {
      if (current == null) {
        throw new NoSuchElementException();
      }
      return current;
    }

    @Override
    public void close() {
      if (elements != null) {
        elements.close();
        elements = null;
      }
    }
  }
}
