package io.github.headroom.headroom.sdk;

import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** A Resource is a vector of amounts: memory in MiB, vcores and two further types. */
public record Resource(long memoryMb, long vcores, long third, long fourth) {
  public static final int DIMENSIONS = 4;
  public static final Resource ZERO = new Resource(0, 0, 0, 0);

  static final int AMOUNT_BITS = 40;

  public static Resource of(long memoryMb, long vcores) {
    return new Resource(memoryMb, vcores, 0, 0);
  }

  /** Returns one component: 0 is memory, 1 is vcores, and the rest are the further types. */
  public long at(int dimension) {
    return switch (dimension) {
      case 0 -> memoryMb;
      case 1 -> vcores;
      case 2 -> third;
      case 3 -> fourth;
      default -> throw new IndexOutOfBoundsException(dimension);
    };
  }

  public Resource plus(Resource other) {
    return new Resource(memoryMb + other.memoryMb, vcores + other.vcores, third + other.third, fourth + other.fourth);
  }

  public Resource minus(Resource other) {
    return new Resource(memoryMb - other.memoryMb, vcores - other.vcores, third - other.third, fourth - other.fourth);
  }

  /** Multiplies each component by a factor, and drops the fraction. */
  public Resource times(double factor) {
    return map(amount -> Arithmetic.scale(amount, factor));
  }

  /** Returns the smaller of the two in each component. */
  public Resource least(Resource other) {
    return combine(other, Math::min);
  }

  /** Returns the larger of the two in each component. */
  public Resource most(Resource other) {
    return combine(other, Math::max);
  }

  /** Rounds each component up to a multiple of the step's, unless that is zero. */
  public Resource roundUp(Resource step) {
    return combine(step, Arithmetic::roundUp);
  }

  /** Rounds each component down to a multiple of the step's, unless that is zero. */
  public Resource roundDown(Resource step) {
    return combine(step, Arithmetic::roundDown);
  }

  public boolean isZero() {
    return (memoryMb | vcores | third | fourth) == 0;
  }

  /** Reports whether no component is above the bound's. */
  public boolean fits(Resource bound) {
    return memoryMb <= bound.memoryMb && vcores <= bound.vcores && third <= bound.third && fourth <= bound.fourth;
  }

  /** Returns this amount, or refuses it with {@code BAD_AMOUNT} if a component is negative, or 2^40 or more. */
  public Resource checked() {
    if (!fitsInBits(AMOUNT_BITS)) {
      throw Refusal.Reason.BAD_AMOUNT.refusal();
    }
    return this;
  }

  boolean fitsInBits(int bits) {
    return (memoryMb | vcores | third | fourth) >>> bits == 0;
  }

  Resource map(LongUnaryOperator change) {
    return new Resource(
        change.applyAsLong(memoryMb),
        change.applyAsLong(vcores),
        change.applyAsLong(third),
        change.applyAsLong(fourth));
  }

  private Resource combine(Resource other, LongBinaryOperator operator) {
    return new Resource(
        operator.applyAsLong(memoryMb, other.memoryMb),
        operator.applyAsLong(vcores, other.vcores),
        operator.applyAsLong(third, other.third),
        operator.applyAsLong(fourth, other.fourth));
  }
}
