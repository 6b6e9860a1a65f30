package io.github.headroom.headroom.sdk.internal.profile;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedClass;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Turns what Flight Recorder sees in one window into the four profiles of the protocol. */
public final class Profiler implements AutoCloseable {
  private static final String RUNNING = "jdk.ExecutionSample";
  private static final String MONITOR_ENTER = "jdk.JavaMonitorEnter";
  private static final String MONITOR_WAIT = "jdk.JavaMonitorWait";
  private static final String PARK = "jdk.ThreadPark";
  private static final String NEW_BUFFER = "jdk.ObjectAllocationInNewTLAB";
  private static final String LARGE_OBJECT = "jdk.ObjectAllocationOutsideTLAB";
  private static final Duration SAMPLE_PERIOD = Duration.ofMillis(2);
  /** A thread that parks on a class of this name is waiting for a lock, and not for a signal. */
  private static final Pattern LOCK = Pattern.compile("java\\.util\\.concurrent\\.locks\\.\\w+Lock\\b.*");
  private static final List<Frame> UNSAMPLED =
      List.of(new Frame("jdk.Runtime.collectorCompilerAndKernel", "jdk/Runtime.java", 0));
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final Recording recording = new Recording();
  private final Costs mutex = new Costs("contentions", "delay", "nanoseconds");
  private final Costs block = new Costs("contentions", "delay", "nanoseconds");
  private final Costs allocs = new Costs("samples", "alloc_space", "bytes");
  private final List<List<Frame>> running = new ArrayList<>();
  private final Map<RecordedStackTrace, List<Frame>> stacks = new IdentityHashMap<>();
  private Instant began;
  private Instant ended;
  private Map<Long, Long> userTimeBefore;

  /** Starts recording. */
  public Profiler() {
    recording.enable(RUNNING).withPeriod(SAMPLE_PERIOD);
    for (String event : List.of(MONITOR_ENTER, MONITOR_WAIT, PARK, NEW_BUFFER, LARGE_OBJECT)) {
      recording.enable(event).withStackTrace().withoutThreshold();
    }
    recording.start();
  }

  public void beginWindow() {
    userTimeBefore = userTimeByThread();
    began = Instant.now();
  }

  /** Returns the profiles by kind. The argument is the CPU time that the whole process used in the window. */
  public Map<String, ByteString> endWindow(long processNanos) throws IOException {
    ended = Instant.now();
    long userNanos = userTimeByThread().entrySet().stream()
        .mapToLong(thread -> thread.getValue() - userTimeBefore.getOrDefault(thread.getKey(), 0L))
        .sum();
    recording.stop();
    readEvents();
    Duration window = Duration.between(began, ended);
    return Map.of(
        "mutex", mutex.encode(window),
        "block", block.encode(window),
        "allocs", allocs.encode(window),
        "cpu", cpu(Math.min(userNanos, processNanos), processNanos).encode(window));
  }

  private static Map<Long, Long> userTimeByThread() {
    Map<Long, Long> times = new HashMap<>();
    for (long id : THREADS.getAllThreadIds()) {
      times.put(id, THREADS.getThreadUserTime(id));
    }
    times.values().removeIf(time -> time < 0); // A thread that has ended gives -1.
    return times;
  }

  /**
   * The recorder samples a few threads at a time, whether or not they have a core, so a sample stands for no fixed
   * time. The samples share out the time that Java's threads spent outside the kernel.
   */
  private Costs cpu(long userNanos, long processNanos) {
    Costs cpu = new Costs("samples", "cpu", "nanoseconds");
    running.forEach(stack -> cpu.add(stack, userNanos / running.size()));
    cpu.add(UNSAMPLED, running.isEmpty() ? processNanos : processNanos - userNanos);
    return cpu;
  }

  private void readEvents() throws IOException {
    Path file = Files.createTempFile("headroom", ".jfr");
    try {
      recording.dump(file);
      try (RecordingFile events = new RecordingFile(file)) {
        while (events.hasMoreEvents()) {
          count(events.readEvent());
        }
      }
    } finally {
      Files.delete(file);
    }
  }

  private void count(RecordedEvent event) {
    if (event.getStackTrace() == null || event.getStartTime().isBefore(began) || event.getEndTime().isAfter(ended)) {
      return;
    }
    List<Frame> stack = stacks.computeIfAbsent(event.getStackTrace(), Frame::of);
    switch (event.getEventType().getName()) {
      case RUNNING -> running.add(stack);
      // A thread's allocation buffer is charged to the object that no longer fitted the last one.
      case NEW_BUFFER -> allocs.add(stack, event.getLong("tlabSize"));
      case LARGE_OBJECT -> allocs.add(stack, event.getLong("allocationSize"));
      case MONITOR_ENTER -> countWait(stack, event, true);
      case MONITOR_WAIT -> countWait(stack, event, false);
      case PARK -> countWait(stack, event, isLock(event.getClass("parkedClass")));
      default -> {} // The event belongs to another recording.
    }
  }

  private static boolean isLock(RecordedClass blocker) {
    return blocker != null && LOCK.matcher(blocker.getName()).matches();
  }

  private void countWait(List<Frame> stack, RecordedEvent event, boolean forLock) {
    long nanos = event.getDuration().toNanos();
    block.add(stack, nanos);
    if (forLock) {
      mutex.add(stack, nanos);
    }
  }

  @Override
  public void close() {
    recording.close();
  }
}
