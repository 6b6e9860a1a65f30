package io.github.headroom.headroom.sdk;

import java.time.Duration;

/**
 * A Clock is a component's only source of time, so that checks and simulations can run the component in virtual time.
 */
public interface Clock {
  /** A Timer stands for a task that has been scheduled. */
  interface Timer {
    /** Cancels the task, and reports whether that happened before it began. */
    boolean cancel();
  }

  /** Returns nanoseconds since some fixed moment. */
  long nanoTime();

  /**
   * Runs a task once, after a delay, and never within this call. A virtual clock assumes that the work is done when the
   * task returns.
   */
  Timer after(Duration delay, Runnable task);
}
