package io.github.headroom.headroom.sdk;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * A Sum is a signed 128-bit total of fixed-point numbers. Unlike a running float, it does not depend on the order of
 * the additions.
 */
record Sum(long high, long low) {
  static final Sum ZERO = new Sum(0, 0);

  Sum plus(long units) {
    long sum = low + units;
    long carry = Long.compareUnsigned(sum, low) < 0 ? 1 : 0;
    return new Sum(high + (units >> 63) + carry, sum);
  }

  /** Returns the sum as a float, rounded only once. A negative sum reads as zero. */
  float rounded() {
    if (high == 0 && low >= 0) {
      return low;
    }
    byte[] bytes = ByteBuffer.allocate(2 * Long.BYTES).putLong(high).putLong(low).array();
    return Math.max(new BigInteger(bytes).floatValue(), 0);
  }
}
