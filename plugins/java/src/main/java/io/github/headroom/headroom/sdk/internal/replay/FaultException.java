package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.protocol.Fault;
import java.io.PrintWriter;
import java.io.StringWriter;

/** A failure of the code under test. */
public final class FaultException extends Exception {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_DUMP = 64 << 10; // The dump travels in a header, which must stay small.

  private final Fault detail;

  FaultException(String kind, String message, String dump) {
    super(kind + ": " + message);
    detail = Fault.newBuilder()
        .setKind(kind)
        .setMessage(message)
        .setDump(dump.substring(0, Math.min(dump.length(), LONGEST_DUMP)))
        .build();
  }

  /** Returns a FaultException as it is, and reports anything else as what the protocol calls a panic. */
  public static FaultException of(Throwable thrown) {
    if (thrown instanceof FaultException fault) {
      return fault;
    }
    StringWriter stack = new StringWriter();
    thrown.printStackTrace(new PrintWriter(stack));
    return new FaultException("panic", thrown.toString(), stack.toString());
  }

  public Fault detail() {
    return detail;
  }
}
