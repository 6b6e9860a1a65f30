package io.github.headroom.headroom.sdk.internal.replay;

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
import java.util.stream.IntStream;

/** Runs workers on threads that start together, and turns an exception or a hang into a fault. */
final class Supervisor {
  interface Work {
    /** Does one worker's part, and calls progress whenever it has completed something. */
    void run(int worker, Runnable progress) throws InterruptedException;
  }

  private static final Executor THREADS = Executors.newCachedThreadPool(OwnThreads.Caller::new);
  private static final long DEFAULT_PATIENCE = TimeUnit.SECONDS.toNanos(2);
  private static final int STRIDE = 16; // This keeps the workers' counters on separate cache lines.

  private final long patience;

  Supervisor(long patience) {
    this.patience = patience == 0 ? DEFAULT_PATIENCE : patience;
  }

  void alone(Timers clock, Runnable work) throws FaultException, InterruptedException {
    run(clock, 1, (worker, progress) -> work.run());
  }

  void run(Timers clock, int workers, Work work) throws FaultException, InterruptedException {
    CompletionService<Void> results = new ExecutorCompletionService<>(THREADS);
    AtomicLongArray counters = new AtomicLongArray(workers * STRIDE);
    Set<Thread> working = ConcurrentHashMap.newKeySet();
    CountDownLatch created = new CountDownLatch(workers);
    AtomicInteger awake = new AtomicInteger();
    IntStream.range(0, workers).forEach(worker -> results.submit(() -> {
      created.countDown();
      created.await();
      // Waking a parked thread takes longer than a short tape does, so the workers spin until all of them are awake.
      awake.incrementAndGet();
      while (awake.get() < workers) {
        Thread.yield();
      }
      working.add(Thread.currentThread());
      work.run(worker, () -> counters.setOpaque(worker * STRIDE, counters.getPlain(worker * STRIDE) + 1));
      working.remove(Thread.currentThread());
      return null;
    }));

    Watchdog watchdog = new Watchdog(patience, working, clock);
    int left = workers;
    while (left > 0) {
      Future<Void> result = results.poll(watchdog.period, TimeUnit.NANOSECONDS);
      if (result == null) {
        long completed = IntStream.range(0, workers).mapToLong(worker -> counters.get(worker * STRIDE)).sum();
        watchdog.look(completed - left);
      } else {
        rethrowFailure(result);
        left--;
      }
    }
  }

  private static void rethrowFailure(Future<Void> result) throws FaultException, InterruptedException {
    try {
      result.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RefusedException refused) {
        throw refused;
      }
      throw FaultException.of(e.getCause());
    }
  }
}
