package io.github.headroom.headroom.sdk;

/**
 * A Node is a machine, as a tracker hands it out. The contract requires a snapshot that never changes, such as a {@link
 * NodeState}.
 */
public interface Node {
  String id();

  String host();

  String rack();

  String partition();

  Resource total();

  Resource allocated();

  /** Returns what was measured on the node. */
  Resource utilized();

  /** Returns the factor by which {@link Capacity#inflated} exceeds the total. Zero means 1. */
  float overcommit();

  /** Copies the node. A node that can change must override this, so that all its fields are copied at one instant. */
  default NodeState snapshot() {
    return new NodeState(id(), host(), rack(), partition(), total(), allocated(), utilized(), overcommit());
  }
}
