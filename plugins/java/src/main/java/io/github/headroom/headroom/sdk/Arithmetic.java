package io.github.headroom.headroom.sdk;

/** The widths of these floats, and their roundings, are those of the contract, bit for bit. */
final class Arithmetic {
  /**
   * This is the largest integer that truncate returns. It is well below the largest long, so that later sums stay in
   * range.
   */
  private static final long SATURATION = 1L << 61;

  private Arithmetic() {}

  static long truncate(double value) {
    return Math.min((long) value, SATURATION);
  }

  static long scale(long amount, double factor) {
    return truncate(amount * factor);
  }

  static long scaleUp(long amount, float factor) {
    return truncate(Math.ceil((float) (amount * (double) factor)));
  }

  static long divideUp(long amount, float divisor) {
    return divisor <= 0 ? 0 : truncate(Math.ceil(amount / divisor));
  }

  static long percentUp(long amount, float percent) {
    return (scale(amount, percent) + 99) / 100;
  }

  static long roundUp(long amount, long step) {
    return step <= 1 ? amount : (amount + step - 1) / step * step;
  }

  static long roundDown(long amount, long step) {
    return step <= 1 ? amount : amount / step * step;
  }
}
