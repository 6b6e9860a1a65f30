package io.github.headroom.headroom.sdk;

/** This class holds the sums of the weights of a queue's users. It is immutable. */
public final class Weights {
  public static final Weights NONE = new Weights(Sum.ZERO, Sum.ZERO);

  private static final float UNIT = 0x1p-32f;

  private final Sum all;
  private final Sum active;

  private Weights(Sum all, Sum active) {
    this.all = all;
    this.active = active;
  }

  /** Counts one user. */
  public Weights plus(float weight, boolean isActive) {
    long units = (long) (weight / UNIT);
    return new Weights(all.plus(units), isActive ? active.plus(units) : active);
  }

  /** Undoes a {@link #plus} with the same arguments. */
  public Weights minus(float weight, boolean isActive) {
    return plus(-weight, isActive);
  }

  float of(Scope scope) {
    return (scope == Scope.ALL_USERS ? all : active).rounded() * UNIT;
  }
}
