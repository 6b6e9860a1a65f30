package io.github.headroom.headroom.sdk.internal.replay;

import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/** This class runs the warm-up that a JVM needs beyond the one that the harness asks for. */
final class WarmUp {
  /** The warm-up lasts at most this long. Durations here are in nanoseconds, unless their names say otherwise. */
  static final long LONGEST = TimeUnit.SECONDS.toNanos(4);

  private static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(150);
  private static final long PAUSE = TimeUnit.MILLISECONDS.toNanos(30);
  private static final long SETTLED_MILLIS = 5; // A period with no more compiling than this counts as settled.
  private static final int SETTLED_PERIODS = 2;

  private WarmUp() {}

  /**
   * Runs the workers at full speed until the JIT compiler has almost nothing left to do, and reports whether that
   * happened in time.
   */
  static boolean untilCompiled(Crew crew) throws FaultException, InterruptedException {
    CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    long deadline = System.nanoTime() + LONGEST;
    int settled = 0;
    while (compiler != null && settled < SETTLED_PERIODS && System.nanoTime() + PERIOD < deadline) {
      long before = compiler.getTotalCompilationTime();
      crew.run(PERIOD, 0);
      awaitIdle(deadline);
      settled = compiler.getTotalCompilationTime() - before <= SETTLED_MILLIS ? settled + 1 : 0;
    }
    return compiler == null || settled == SETTLED_PERIODS;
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
