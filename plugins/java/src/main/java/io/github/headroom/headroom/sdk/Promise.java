package io.github.headroom.headroom.sdk;

import io.github.headroom.headroom.protocol.Declaration;
import java.time.Duration;

/** What a plugin declares about its limits, and is held to. Under any promise, accounting is exact. */
public final class Promise {
  private final Declaration declared;

  private Promise(Declaration.Builder declared) {
    this.declared = declared.build();
  }

  /** Every operation is linearizable. */
  public static Promise exact() {
    return new Promise(Declaration.newBuilder().setGuarantee(Declaration.Guarantee.EXACT));
  }

  /** Limits are exact within a deadline after the last write, with no further call. */
  public static Promise eventual(Duration deadline) {
    return new Promise(Declaration.newBuilder()
        .setGuarantee(Declaration.Guarantee.EVENTUAL)
        .setDeadline(deadline.toNanos()));
  }

  /**
   * Limits are eventual, and whenever no write is in flight the usage behind them is off by at most the slack, which is
   * a fraction of the queue's guarantee. Activity, weights and settings take effect at once.
   */
  public static Promise bounded(Duration deadline, double slack) {
    return new Promise(eventual(deadline).declare().setGuarantee(Declaration.Guarantee.BOUNDED).setSlack(slack));
  }

  /** With no write in flight, {@code mayAssign} answers by the exact limit, however stale {@code limit} is. */
  public Promise withExactDecisions() {
    return new Promise(declare().setExactDecisions(true));
  }

  /** {@code tryAllocate}, {@code mayAssign} and {@code limit} are linearizable. */
  public Promise withAtomicDecisions() {
    return new Promise(declare().setAtomicDecisions(true));
  }

  /** With at most one write since the limits settled, a limit is that of before the write or of after it. */
  public Promise withWholeLimits() {
    return new Promise(declare().setWholeLimits(true));
  }

  /** Every operation of the node tracker is linearizable, whatever is promised about limits. */
  public Promise withExactNodes() {
    return new Promise(declare().setNodes(Declaration.Nodes.EXACT_NODES));
  }

  /** The node tracker's writes are linearizable, but a list of nodes or a sum need not be of one instant. */
  public Promise withNodeByNode() {
    return new Promise(declare().setNodes(Declaration.Nodes.NODE_BY_NODE));
  }

  Declaration.Builder declare() {
    return declared.toBuilder();
  }
}
