package io.github.headroom.headroom.sdk.internal.replay;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the threads that the implementation has started. */
final class OwnThreads {
  /**
   * A new thread joins the group of the thread that starts it. So this group has every Caller, and every thread that
   * the implementation starts.
   */
  private static final ThreadGroup GROUP = new ThreadGroup("implementation");

  /** A Caller is a thread on which the SDK calls the implementation. */
  static final class Caller extends Thread {
    private static final AtomicInteger MADE = new AtomicInteger();

    Caller(Runnable work) {
      super(GROUP, work, "worker-" + MADE.incrementAndGet());
    }
  }

  private OwnThreads() {}

  static Stream<Thread> all() {
    Thread[] threads = new Thread[2 * GROUP.activeCount() + 1];
    return Arrays.stream(threads, 0, GROUP.enumerate(threads)).filter(thread -> !(thread instanceof Caller));
  }

  /** Returns the stack of each thread that is not among the earlier ones, and that the implementation could stop. */
  static List<String> stacksSince(Set<Thread> earlier) {
    return all().filter(thread -> !earlier.contains(thread) && !belongsToJava(thread)).map(OwnThreads::stack).toList();
  }

  /** Java starts these on first use, as by a parallel stream or a timeout, and keeps them for the whole process. */
  private static boolean belongsToJava(Thread thread) {
    return thread instanceof ForkJoinWorkerThread worker && worker.getPool() == ForkJoinPool.commonPool()
        || thread.getName().equals("CompletableFutureDelayScheduler")
        || thread.getName().equals("ForkJoinPool.commonPool-delayScheduler");
  }

  private static String stack(Thread thread) {
    return Stream.of(thread.getStackTrace())
        .map(frame -> "\n\tat " + frame)
        .collect(Collectors.joining("", "\"" + thread.getName() + "\" " + thread.getState(), ""));
  }
}
