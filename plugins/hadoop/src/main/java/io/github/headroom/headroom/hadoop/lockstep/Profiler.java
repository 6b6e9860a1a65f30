package io.github.headroom.headroom.hadoop.lockstep;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordingFile;

/** Divides a scheduler's time among its parts, from Flight Recorder's samples of the stack. */
final class Profiler {
  private static final String SAMPLE = "jdk.ExecutionSample";

  /** A sample belongs to the first of these that has a frame on its stack. */
  private enum Part {
    USERS_MANAGER("UsersManager"),
    TRACKER(".ClusterNodeTracker."),
    ORDERING(".scheduler.policy.", ".headroom.yarn.SkippingF", ".headroom.yarn.Walk.", ".headroom.yarn.Roster."),
    /** Making the container that a walk has found is no part of the search. */
    COMMIT("CapacityScheduler.submitResourceCommitRequest", "CapacityScheduler.tryCommit",
        "RegularContainerAllocator.doAllocation"),
    WALK("LeafQueue.assignContainers"),
    QUEUES("ParentQueue.assignContainers"),
    RELEASE("AbstractYarnScheduler.completedContainer"),
    TOKENS(".updateContainerAndNMToken"),
    MASTERS("CapacityScheduler.allocate("),
    OTHER("");

    private final List<String> marks;

    Part(String... marks) {
      this.marks = List.of(marks);
    }

    static Part of(List<String> frames) {
      return Stream.of(values()).filter(part -> frames.stream().anyMatch(part::owns)).findFirst().orElse(OTHER);
    }

    private boolean owns(String frame) {
      return marks.stream().anyMatch(frame::contains);
    }
  }

  private Profiler() {}

  /** Repeats a slice for a time, and returns the number of samples in each part, by name. */
  static Map<String, Integer> sample(long nanos, Runnable slice) throws IOException {
    Path file = Files.createTempFile("headroom", ".jfr");
    try (Recording recording = new Recording()) {
      recording.enable(SAMPLE).withPeriod(Duration.ofMillis(1));
      recording.start();
      long deadline = System.nanoTime() + nanos;
      do {
        slice.run();
      } while (System.nanoTime() < deadline);
      recording.stop();
      recording.dump(file);
      return count(file);
    } finally {
      Files.delete(file);
    }
  }

  private static Map<String, Integer> count(Path file) throws IOException {
    Map<String, Integer> samples = new TreeMap<>();
    for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
      if (event.getStackTrace() != null) {
        List<String> frames = event.getStackTrace().getFrames().stream().map(Profiler::name).toList();
        samples.merge(Part.of(frames).name().toLowerCase(Locale.ROOT), 1, Integer::sum);
      }
    }
    return samples;
  }

  private static String name(RecordedFrame frame) {
    return frame.getMethod().getType().getName() + "." + frame.getMethod().getName() + "(";
  }
}
