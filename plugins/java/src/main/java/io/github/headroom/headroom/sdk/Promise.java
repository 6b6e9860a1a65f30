package io.github.headroom.headroom.sdk;

import io.github.headroom.headroom.protocol.Declaration;
import java.time.Duration;

/**
 * A Promise is what a plugin declares about its limits, and the harness holds it to that. Under every promise, no
 * allocation or release may be lost or counted twice.
 */
public final class Promise {
  private final Declaration declared;

  private Promise(Declaration.Builder declared) {
    this.declared = declared.build();
  }

  /** Every operation is linearizable. */
  public static Promise exact() {
    return new Promise(Declaration.newBuilder().setGuarantee(Declaration.Guarantee.EXACT));
  }

  /** Limits become exact within a deadline after the last write, even if no further call is made. */
  public static Promise eventual(Duration deadline) {
    return new Promise(Declaration.newBuilder()
        .setGuarantee(Declaration.Guarantee.EVENTUAL)
        .setDeadline(deadline.toNanos()));
  }

  /**
   * Promises all that {@link #eventual} does. In addition, whenever no write is in flight, the usage behind a limit is
   * off by at most the slack, which is a fraction of the queue's guarantee. A change of active users, weights or
   * settings takes effect at once.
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

  /**
   * A limit never mixes two states. If there has been at most one write since the limits were last exact, a limit is
   * the exact one from either before or after that write.
   */
  public Promise withWholeLimits() {
    return new Promise(declare().setWholeLimits(true));
  }

  /** Every operation of the node tracker is linearizable, whatever is promised about limits. */
  public Promise withExactNodes() {
    return new Promise(declare().setNodes(Declaration.Nodes.EXACT_NODES));
  }

  /** The node tracker's writes are linearizable, but a list of nodes or a sum need not reflect one single instant. */
  public Promise withNodeByNode() {
    return new Promise(declare().setNodes(Declaration.Nodes.NODE_BY_NODE));
  }

  Declaration.Builder declare() {
    return declared.toBuilder();
  }
}
