package io.github.headroom.headroom.sdk.internal.replay;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * Measures the CPU time of the whole process over one window. Java's own figure for that advances only every 10 ms, so
 * this adds up the threads' clocks, which count nanoseconds. The workers read their own clocks. Linux reports those of
 * the other threads, which include the garbage collector's and the compiler's.
 */
final class CpuMeter {
  private static final OperatingSystemMXBean SYSTEM = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  /** Java's figure is the sum of two counters, each of which can be a tick short. */
  private static final long COARSE_ERROR = TimeUnit.MILLISECONDS.toNanos(20);
  private static final Path TASKS = Path.of("/proc/self/task");

  private final Map<String, Long> before = nanosByTask();
  private final Set<String> workers = ConcurrentHashMap.newKeySet();
  private final LongAdder ofWorkers = new LongAdder();

  static long coarse() {
    return SYSTEM.getProcessCpuTime();
  }

  /** A worker calls this as it enters the window. */
  void enter() {
    ofWorkers.add(-THREADS.getCurrentThreadCpuTime());
  }

  /** A worker calls this as it leaves the window. */
  void leave() {
    ofWorkers.add(THREADS.getCurrentThreadCpuTime());
    workers.add(thisTask());
  }

  /**
   * Returns the window's CPU time, given how far {@link #coarse} advanced in it. Where the system reports nothing about
   * threads, that figure is returned as it is.
   */
  long refine(long coarse) {
    Map<String, Long> after = nanosByTask();
    if (after.values().stream().allMatch(nanos -> nanos == 0) || workers.contains("")) {
      return coarse;
    }
    after.keySet().removeAll(workers);
    after.remove(thisTask()); // This thread has only waited and measured.
    long fine = ofWorkers.sum();
    for (Map.Entry<String, Long> task : after.entrySet()) {
      fine += task.getValue() - before.getOrDefault(task.getKey(), 0L);
    }
    // Only the coarse figure has the threads that ended within the window.
    return Math.min(Math.max(fine, coarse - COARSE_ERROR), coarse + COARSE_ERROR);
  }

  /** Returns the system's number for this thread, or the empty string if the system does not report it. */
  private static String thisTask() {
    try {
      return Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName().toString();
    } catch (IOException e) {
      return "";
    }
  }

  private static Map<String, Long> nanosByTask() {
    Map<String, Long> nanos = new HashMap<>();
    for (File task : Objects.requireNonNullElse(TASKS.toFile().listFiles(), new File[0])) {
      try {
        String statistics = Files.readString(task.toPath().resolve("schedstat"));
        nanos.put(task.getName(), Long.parseLong(statistics, 0, statistics.indexOf(' '), 10));
      } catch (IOException e) {
        // The thread has ended, or the kernel keeps no such file.
      }
    }
    return nanos;
  }
}
