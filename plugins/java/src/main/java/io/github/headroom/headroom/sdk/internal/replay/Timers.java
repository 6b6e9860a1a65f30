package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.sdk.Clock;

/** This is a clock with the further methods that the tape player needs. */
interface Timers extends Clock {
  long NO_TIMER = -1;

  /** Lets this many nanoseconds pass. */
  void advance(long nanos) throws InterruptedException;

  /** Returns the nanoseconds until the next task is due, or {@link #NO_TIMER}. */
  long untilNext();

  /** Reports whether a task is running, or will run without any call from a worker. */
  boolean isAtWork();

  /** Drops the tasks that have not begun. */
  void close();
}
