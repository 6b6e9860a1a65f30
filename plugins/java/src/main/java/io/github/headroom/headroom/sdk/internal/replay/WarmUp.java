package io.github.headroom.headroom.sdk.internal.replay;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** The warm-up that a JVM needs beyond the one that the harness asks for. */
final class WarmUp {
  /** In nanoseconds, like every duration here. */
  static final long LONGEST = TimeUnit.SECONDS.toNanos(4);

  private static final long ROUND = TimeUnit.MILLISECONDS.toNanos(150);
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(30);
  private static final long SETTLED_MILLIS = 5; // of compiling in a round
  private static final int SETTLED_ROUNDS = 2;

  private WarmUp() {}

  /** Runs in closed loop until the JIT compiler has next to nothing left to do, and reports whether it got there. */
  static boolean untilCompiled(Crew crew) throws FaultException, InterruptedException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long deadline = System.nanoTime() + LONGEST;
    int settled = 0;
    while (compiler != null && settled < SETTLED_ROUNDS && System.nanoTime() + ROUND < deadline) {
      long before = compiler.getTotalCompilationTime();
      crew.run(ROUND, 0);
      awaitIdle(deadline);
      settled = compiler.getTotalCompilationTime() - before <= SETTLED_MILLIS ? settled + 1 : 0;
    }
    return compiler == null || settled == SETTLED_ROUNDS;
  }

  /** Leaves the processors to the compiler's threads, which many workers would starve. */
  private static void awaitIdle(long deadline) throws InterruptedException {
    long before;
    do {
      before = CpuMeter.coarse();
      TimeUnit.NANOSECONDS.sleep(PAUSE);
    } while (CpuMeter.coarse() - before > PAUSE / 2 && System.nanoTime() + PAUSE < deadline);
  }
}
