package io.github.headroom.headroom.sdk;

/** A Decision is the answer of {@link Admitter#tryAllocate}. */
public enum Decision {
  /** The amount is now the user's. */
  GRANTED,
  /** The user is above its limit already. */
  OVER_USER_LIMIT,
  /** The queue has no room for the amount. */
  OVER_QUEUE_MAXIMUM
}
