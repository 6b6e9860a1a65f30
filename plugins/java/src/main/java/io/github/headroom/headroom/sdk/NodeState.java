package io.github.headroom.headroom.sdk;

/** A NodeState is a node as it was at one instant. */
public record NodeState(
    String id,
    String host,
    String rack,
    String partition,
    Resource total,
    Resource allocated,
    Resource utilized,
    float overcommit) implements Node {
  private static final float MAX_OVERCOMMIT = 100;

  /** Returns this node, or refuses it with {@code EMPTY_NAME} or {@code BAD_AMOUNT}. */
  public NodeState checked() {
    if (id.isEmpty()) {
      throw Refusal.Reason.EMPTY_NAME.refusal();
    }
    total.checked();
    allocated.checked();
    utilized.checked();
    if (!(0 <= overcommit && overcommit <= MAX_OVERCOMMIT)) {
      throw Refusal.Reason.BAD_AMOUNT.refusal();
    }
    return this;
  }

  /** Returns what the node adds to its cluster. */
  public Capacity capacity() {
    return new Capacity(total, overcommit == 0 ? total : total.times(overcommit));
  }

  public NodeState withPartition(String next) {
    return new NodeState(id, host, rack, next, total, allocated, utilized, overcommit);
  }

  public NodeState withTotal(Resource next) {
    return new NodeState(id, host, rack, partition, next, allocated, utilized, overcommit);
  }

  public NodeState withAllocated(Resource next) {
    return new NodeState(id, host, rack, partition, total, next, utilized, overcommit);
  }

  public NodeState withUtilized(Resource next) {
    return new NodeState(id, host, rack, partition, total, allocated, next, overcommit);
  }
}
