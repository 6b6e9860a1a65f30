package io.github.headroom.headroom.hadoop.lockstep;

/** The user's input cannot be run, and the message says why. */
public final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  public Refusal(String message) {
    super(message);
  }
}
