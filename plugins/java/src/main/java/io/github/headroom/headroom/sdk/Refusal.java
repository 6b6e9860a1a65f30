package io.github.headroom.headroom.sdk;

/** A Refusal is an error that the contract prescribes. The call that throws it must have changed nothing. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The texts are part of the protocol. */
  public enum Reason {
    DUPLICATE_APPLICATION("duplicate application"),
    UNKNOWN_APPLICATION("unknown application"),
    NOT_STARTED("application not started"),
    OVER_RELEASE("release of more than is held"),
    BAD_AMOUNT("amount out of range"),
    BAD_SETTINGS("bad queue settings"),
    DUPLICATE_NODE("duplicate node"),
    UNKNOWN_NODE("unknown node"),
    EMPTY_NAME("empty name");

    private final String text;

    Reason(String text) {
      this.text = text;
    }

    /** Makes the exception to throw. */
    public Refusal refusal() {
      return new Refusal(this);
    }
  }

  private final Reason reason;

  private Refusal(Reason reason) {
    super(reason.text, null, false, false); // A refusal is an ordinary answer, so it needs no stack trace.
    this.reason = reason;
  }

  public Reason reason() {
    return reason;
  }
}
