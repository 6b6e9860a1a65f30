package io.github.headroom.headroom.sdk;

/** A Placer is a node tracker that can put containers on a node that several threads share. */
public interface Placer extends NodeTracker {
  /** Adds to a node's allocation if every component of the sum fits its total, and reports whether it did. */
  boolean tryPlace(String node, Resource amount);

  /** Takes from a node's allocation, or refuses with {@code OVER_RELEASE}. */
  void vacate(String node, Resource amount);
}
