package io.lancebeam.benchmarks.worker;

/** A system, started and ready for orders. */
public interface Engine {
  /** Carries out an order. This call is what is timed. */
  void execute(Order order) throws Exception;

  /** Frees what the last order left behind, and returns the bytes that it shuffled. */
  default long settle() throws Exception {
    return 0;
  }
}
