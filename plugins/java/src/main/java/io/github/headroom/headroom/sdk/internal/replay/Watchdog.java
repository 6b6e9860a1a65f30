package io.github.headroom.headroom.sdk.internal.replay;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** Tells a deadlock, which is the implementation's fault, from a stall, which proves nothing. */
final class Watchdog {
  /**
   * Patience is counted in looks and not in time. Otherwise a process that was kept off the CPU could report a
   * deadlock.
   */
  private static final int LOOKS_PER_PATIENCE = 8;
  /** Where a timer could still end the workers' wait, they get this many times the patience. */
  private static final int BENEFIT_OF_THE_DOUBT = 5;
  private static final long STALL_AFTER = TimeUnit.SECONDS.toNanos(10);

  final long period;
  private final Set<Thread> working;
  private final Timers clock;
  private long progress;
  private int idle; // This many looks in a row have seen no progress.
  private int blocked; // This many in a row have also seen every worker blocked.
  private int stuck; // This many in a row have also seen no timer that could wake a worker.

  Watchdog(long patience, Set<Thread> working, Timers clock) {
    period = patience / LOOKS_PER_PATIENCE;
    this.working = working;
    this.clock = clock;
  }

  /** Checks the workers once. The argument is a number that changes whenever a worker makes progress. */
  void look(long now) throws FaultException {
    idle = now == progress ? idle + 1 : 0;
    progress = now;
    Set<Thread.State> others = OwnThreads.all().map(Thread::getState).collect(Collectors.toSet());
    boolean allWait = idle > 0
        && !working.isEmpty()
        && working.stream().allMatch(Watchdog::waitsForOthers)
        && !others.contains(Thread.State.RUNNABLE);
    boolean mayBeWoken = clock.isAtWork() || others.contains(Thread.State.TIMED_WAITING);
    blocked = allWait ? blocked + 1 : 0;
    stuck = allWait && !mayBeWoken ? stuck + 1 : 0;
    if (stuck >= LOOKS_PER_PATIENCE || blocked >= LOOKS_PER_PATIENCE * BENEFIT_OF_THE_DOUBT) {
      throw fault("deadlock", "every worker has been blocked", blocked);
    }
    if (blocked == 0 && idle * period >= STALL_AFTER) {
      throw fault("stall", "no operation has finished", idle);
    }
  }

  private static boolean waitsForOthers(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.BLOCKED || state == Thread.State.WAITING;
  }

  private FaultException fault(String kind, String what, int looks) {
    Set<String> workers = working.stream().map(Thread::getName).collect(Collectors.toSet());
    String dump = Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(true, true))
        .sorted(Comparator.comparing(thread -> !workers.contains(thread.getThreadName())))
        .map(String::valueOf)
        .collect(Collectors.joining());
    return new FaultException(kind, what + " for " + TimeUnit.NANOSECONDS.toMillis(looks * period) + "ms", dump);
  }
}
