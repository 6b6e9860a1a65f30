package io.github.headroom.headroom.sdk.internal.replay;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** This is the system's clock. Each task runs on a thread of its own, so that none holds up another. */
final class RealClock implements Timers {
  private static final int CRASHED = 2;
  private static final ScheduledThreadPoolExecutor ALARMS = new ScheduledThreadPoolExecutor(1);
  private static final Executor THREADS = Executors.newCachedThreadPool(OwnThreads.Caller::new);

  static {
    ALARMS.setRemoveOnCancelPolicy(true);
  }

  private final AtomicInteger unfinished = new AtomicInteger();
  private volatile boolean closed;

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public Timer after(Duration delay, Runnable work) {
    AtomicBoolean taken = new AtomicBoolean(); // The alarm or a cancellation sets it, whichever is first.
    unfinished.incrementAndGet();
    Future<?> alarm = ALARMS.schedule(() -> {
      if (!closed && !taken.getAndSet(true)) {
        THREADS.execute(() -> run(work));
      }
    }, delay.toNanos(), TimeUnit.NANOSECONDS);
    return () -> {
      if (taken.getAndSet(true)) {
        return false;
      }
      alarm.cancel(false);
      unfinished.decrementAndGet();
      return true;
    };
  }

  /**
   * Runs a task, and ends the process if it fails. Nobody waits for a task, so otherwise a design that had stopped
   * working would go on being timed.
   */
  private void run(Runnable work) {
    try {
      work.run();
      unfinished.decrementAndGet();
    } catch (RuntimeException | Error e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(CRASHED);
    }
  }

  @Override
  public void advance(long nanos) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(nanos);
  }

  @Override
  public long untilNext() {
    return NO_TIMER;
  }

  @Override
  public boolean isAtWork() {
    return unfinished.get() > 0;
  }

  @Override
  public void close() {
    closed = true;
  }
}
