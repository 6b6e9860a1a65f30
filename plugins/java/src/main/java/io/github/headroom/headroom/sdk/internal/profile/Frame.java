package io.github.headroom.headroom.sdk.internal.profile;

import java.util.List;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;

/** A Frame is a place in the code. A line of 0 means that the line is unknown. */
record Frame(String function, String file, int line) {
  /** Returns the frames of a stack, the innermost first, without those that the JVM makes for lambdas. */
  static List<Frame> of(RecordedStackTrace stack) {
    return stack.getFrames().stream().filter(frame -> !frame.getMethod().isHidden()).map(Frame::of).toList();
  }

  /** The recorder does not name the source file, so this takes that of the outermost class. */
  private static Frame of(RecordedFrame frame) {
    String type = frame.getMethod().getType().getName();
    String file = type.replaceFirst("\\$.*", "").replace('.', '/') + ".java";
    return new Frame(type + "." + frame.getMethod().getName(), file, Math.max(frame.getLineNumber(), 0));
  }
}
