package io.lancebeam.core.types;

/** The resolution of a time, timestamp or duration. */
public enum Unit {
  S(1),
  MS(1_000),
  US(1_000_000),
  NS(1_000_000_000);

  private final long perSecond;

  Unit(long perSecond) {
    this.perSecond = perSecond;
  }

  public long perSecond() {
    return perSecond;
  }

  /** The nanoseconds in one tick. */
  public long nanos() {
    return 1_000_000_000 / perSecond;
  }

  /** The whole ticks in some seconds and a fraction of one. It throws if they overflow. */
  public long ticks(long seconds, long nanos) {
    // Borrowing a second keeps the product in range at the negative end.
    int borrowed = seconds < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(seconds + borrowed, perSecond), nanos / nanos() - borrowed * perSecond);
  }

  /** The decimal digits after the second. */
  public int digits() {
    return Long.toString(perSecond).length() - 1;
  }

  /** The coarsest unit that holds this many digits after the second. */
  public static Unit ofDigits(int digits) {
    return values()[(digits + 2) / 3];
  }
}
