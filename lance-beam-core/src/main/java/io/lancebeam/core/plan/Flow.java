package io.lancebeam.core.plan;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.LongStream;

/**
 * A bounded stream of elements, described by the steps that make it. Building one does no work.
 *
 * <p>An element is a chunk of rows, a {@link Keyed} chunk, or any serializable value. Each step has
 * a name, which must differ from those of the other steps in its stage. Functions are sent to
 * workers, so they must not capture what cannot be serialized.
 */
public sealed interface Flow<T> {
  /** A function that can be sent to workers. */
  @FunctionalInterface
  interface Fn<I, O> extends Serializable {
    O apply(I input);
  }

  /** The same for a function with any number of results. */
  @FunctionalInterface
  interface FlatFn<I, O> extends Serializable {
    void apply(I input, Consumer<O> out);
  }

  /** The elements of tasks. A worker gets tasks of about {@code bundleBytes} at a time. */
  record Read<T>(String name, List<Task<T>> tasks, long bundleBytes) implements Flow<T> {}

  /** A few elements that are known now. */
  record Values<T>(String name, List<T> elements) implements Flow<T> {}

  /** The elements of all the inputs, in any order. */
  record Union<T>(String name, List<Flow<T>> inputs) implements Flow<T> {}

  /** What a mapper makes of the input's elements. */
  record Mapped<I, T>(String name, Flow<I> input, Mapper<I, T> mapper) implements Flow<T> {}

  /** The same with a mapper that each thread makes from all the chunks of a second flow. */
  record Broadcast<I, T>(
      String name, Flow<I> input, Flow<byte[]> side, Fn<Iterable<byte[]>, Mapper<I, T>> mapper)
      implements Flow<T> {}

  /** What a reducer makes of each key's chunks. */
  record Shuffled<T>(String name, Flow<Keyed> input, Reducer<T> reducer) implements Flow<T> {}

  /**
   * One element, made of all the input's, even if it has none. The function reports its own errors.
   */
  record Gathered<I, T>(String name, Flow<I> input, Fn<Iterable<I>, T> function)
      implements Flow<T> {}

  /** The steps that lead from some earlier flows to an output, under one name. */
  record Stage<T>(String name, List<Flow<?>> inputs, Flow<T> output) implements Flow<T> {}

  /** Steps that only a runner can do, such as those that read a user's collection. */
  non-sealed interface External<T> extends Flow<T> {}

  /** The flows whose elements its step takes. */
  default List<? extends Flow<?>> upstream() {
    if (this instanceof Union<T> union) {
      return union.inputs();
    } else if (this instanceof Mapped<?, T> mapped) {
      return List.of(mapped.input());
    } else if (this instanceof Broadcast<?, T> broadcast) {
      return List.of(broadcast.input(), broadcast.side());
    } else if (this instanceof Shuffled<T> shuffled) {
      return List.of(shuffled.input());
    } else if (this instanceof Gathered<?, T> gathered) {
      return List.of(gathered.input());
    }
    return this instanceof Stage<T> stage ? List.of(stage.output()) : List.of();
  }

  /** How many rows its tasks read or pass over; less than 0 if that is unknown. */
  default long rows() {
    LongStream parts =
        this instanceof Read<T> read
            ? read.tasks().stream().mapToLong(Task::rows)
            : upstream().stream().mapToLong(Flow::rows);
    return parts.reduce(0, (sum, rows) -> sum < 0 || rows < 0 ? -1 : sum + rows);
  }

  static <T> Flow<T> of(String name, List<T> elements) {
    return new Values<>(name, elements);
  }

  /** Spreads descriptions of work over the workers, by their sizes. */
  static <T extends Serializable> Flow<T> spread(
      String name, List<T> work, ToLongFunction<T> bytes) {
    return spread(name, work, bytes, any -> 0);
  }

  /** The same for work that counts in the progress of its job. */
  static <T extends Serializable> Flow<T> spread(
      String name, List<T> work, ToLongFunction<T> bytes, ToLongFunction<T> rows) {
    return new Read<>(
        name,
        work.stream()
            .<Task<T>>map(
                unit -> new Task.Single<>(unit, bytes.applyAsLong(unit), rows.applyAsLong(unit)))
            .toList(),
        4 << 20);
  }

  static <T> Flow<T> union(String name, List<Flow<T>> inputs) {
    return switch (inputs.size()) {
      case 0 -> of(name, List.of());
      case 1 -> inputs.get(0);
      default -> new Union<>(name, inputs);
    };
  }

  static <T> Flow<T> shuffle(String name, Flow<Keyed> chunks, Reducer<T> reducer) {
    return new Shuffled<>(name, chunks, reducer);
  }

  /** Shuffles a few small values, and gives a function each group of those with the same key. */
  static <I extends Serializable, T> Flow<T> group(
      String name, Flow<I> values, Class<I> type, Fn<I, Long> key, FlatFn<List<I>, T> function) {
    return shuffle(
        name,
        values.map(name + "Keys", value -> Keyed.serializing(key.apply(value), value)),
        any ->
            new Reducer.Group<>() {
              private final List<I> group = new ArrayList<>();

              @Override
              public void add(byte[] chunk) {
                group.add(Keyed.deserialize(chunk, type));
              }

              @Override
              public void finish(Consumer<T> out) {
                function.apply(group, out);
              }
            });
  }

  default <O> Flow<O> map(String name, Fn<T, O> function) {
    return flatMap(name, (element, out) -> out.accept(function.apply(element)));
  }

  default <O> Flow<O> flatMap(String name, FlatFn<T, O> function) {
    return mapBundles(name, () -> function::apply);
  }

  default <O> Flow<O> mapBundles(String name, Mapper<T, O> mapper) {
    return new Mapped<>(name, this, mapper);
  }

  default <O> Flow<O> gather(String name, Fn<Iterable<T>, O> function) {
    return new Gathered<>(name, this, function);
  }

  /** All steps so far, as one stage. */
  default Flow<T> named(String name) {
    return new Stage<>(name, List.of(), this);
  }

  /** Adds further steps, as one stage. */
  default <O> Flow<O> stage(String name, Function<Flow<T>, Flow<O>> steps) {
    return new Stage<>(name, List.of(this), steps.apply(this));
  }
}
