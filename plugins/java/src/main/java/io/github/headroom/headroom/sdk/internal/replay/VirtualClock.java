package io.github.headroom.headroom.sdk.internal.replay;

import java.time.Duration;
import java.util.Comparator;
import java.util.TreeSet;

/** This clock moves only when it is told to. */
final class VirtualClock implements Timers {
  private record Task(long due, long number, Runnable work) {}

  private final TreeSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::number));
  private long now;
  private long tasksSet;

  @Override
  public synchronized long nanoTime() {
    return now;
  }

  @Override
  public synchronized Timer after(Duration delay, Runnable work) {
    Task task = new Task(now + Math.max(delay.toNanos(), 0), tasksSet++, work);
    tasks.add(task);
    return () -> cancel(task);
  }

  private synchronized boolean cancel(Task task) {
    return tasks.remove(task);
  }

  /** Returns once every task that fell due, including those set meanwhile, has run at its own time. */
  @Override
  public void advance(long nanos) {
    long end = nanoTime() + nanos;
    for (Task task = takeDue(end); task != null; task = takeDue(end)) {
      task.work().run();
    }
  }

  /** Moves the time to the next task and returns that, or moves it to the end and returns null. */
  private synchronized Task takeDue(long end) {
    Task next = !tasks.isEmpty() && tasks.first().due() <= end ? tasks.pollFirst() : null;
    now = Math.max(now, next == null ? end : next.due());
    return next;
  }

  @Override
  public synchronized long untilNext() {
    return tasks.isEmpty() ? NO_TIMER : tasks.first().due() - now;
  }

  @Override
  public boolean isAtWork() {
    return false;
  }

  @Override
  public synchronized void close() {
    tasks.clear();
  }
}
