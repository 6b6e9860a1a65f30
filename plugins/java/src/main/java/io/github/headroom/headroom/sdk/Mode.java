package io.github.headroom.headroom.sdk;

/** A Mode is the scheduling mode in which a limit is asked for. */
public enum Mode {
  /** Caps a user by the queue's quota in the partition. */
  RESPECT_EXCLUSIVITY,
  /** Caps a user by the whole partition. */
  IGNORE_EXCLUSIVITY
}
