package io.github.headroom.headroom.hadoop.replay;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs workers on threads that start together, and turns an exception or a hang into a fault. */
final class Supervisor {
  interface Work {
    /** Does one worker's part, and calls progress whenever it gets on. */
    void run(int worker, Runnable progress) throws InterruptedException;
  }

  private static final Executor THREADS = Executors.newCachedThreadPool();
  private static final long DEFAULT_PATIENCE = TimeUnit.SECONDS.toNanos(2);
  private static final long STALL_AFTER = TimeUnit.SECONDS.toNanos(10);
  // Patience is counted in looks and not read off a clock, so that a process
  // that was kept off the CPU does not take itself for dead.
  private static final int LOOKS_PER_PATIENCE = 8;
  private static final int STRIDE = 16; // keeps the workers' counters on separate cache lines

  private final long period;

  Supervisor(long patience) {
    period = (patience == 0 ? DEFAULT_PATIENCE : patience) / LOOKS_PER_PATIENCE;
  }

  void run(int workers, Work work) throws FaultException, InterruptedException {
    CompletionService<Void> results = new ExecutorCompletionService<>(THREADS);
    AtomicLongArray counters = new AtomicLongArray(workers * STRIDE);
    Set<Thread> working = ConcurrentHashMap.newKeySet();
    CountDownLatch created = new CountDownLatch(workers);
    AtomicInteger awake = new AtomicInteger();
    IntStream.range(0, workers).forEach(worker -> results.submit(() -> {
      created.countDown();
      created.await();
      // Waking a parked thread takes longer than a short tape does.
      for (awake.incrementAndGet(); awake.get() < workers;) {
        Thread.yield();
      }
      working.add(Thread.currentThread());
      work.run(worker, () -> counters.setOpaque(worker * STRIDE, counters.getPlain(worker * STRIDE) + 1));
      working.remove(Thread.currentThread());
      return null;
    }));

    Watchdog watchdog = new Watchdog();
    for (int left = workers; left > 0;) {
      Future<Void> result = results.poll(period, TimeUnit.NANOSECONDS);
      if (result == null) {
        watchdog.look(IntStream.range(0, workers).mapToLong(worker -> counters.get(worker * STRIDE)).sum(), working);
        continue;
      }
      try {
        result.get();
        left--;
      } catch (ExecutionException e) {
        throw FaultException.of(e.getCause());
      }
    }
  }

  private final class Watchdog {
    private long progress;
    private int idle; // looks in a row with no progress
    private int blocked; // and with every worker blocked too

    void look(long now, Set<Thread> working) throws FaultException {
      idle = now == progress ? idle + 1 : 0;
      blocked = idle > 0 && !working.isEmpty() && working.stream().allMatch(Supervisor::waitsForOthers) ? blocked + 1 : 0;
      progress = now;
      if (blocked >= LOOKS_PER_PATIENCE) {
        throw fault("deadlock", "every worker has been blocked", blocked);
      }
      if (blocked == 0 && idle * period >= STALL_AFTER) {
        throw fault("stall", "no operation has finished", idle);
      }
    }

    private FaultException fault(String kind, String what, int looks) {
      String dump = Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true))
          .map(String::valueOf)
          .collect(Collectors.joining());
      return new FaultException(kind, what + " for " + TimeUnit.NANOSECONDS.toMillis(looks * period) + "ms", dump);
    }
  }

  private static boolean waitsForOthers(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.BLOCKED || state == Thread.State.WAITING;
  }
}
