package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Refusal;
import io.github.headroom.headroom.sdk.Resource;
import java.util.Map;

/** A NodeHalf is the part of a placement that puts the container on a node. */
interface NodeHalf {
  boolean tryPlace(String node, Resource amount);

  void vacate(String node, Resource amount);

  static NodeHalf of(NodeTracker tracker) {
    return tracker instanceof Placer placer ? new Atomic(placer) : new CheckThenSet(tracker, Tally.ofEach(tracker));
  }

  record Atomic(Placer tracker) implements NodeHalf {
    @Override
    public boolean tryPlace(String node, Resource amount) {
      return tracker.tryPlace(node, amount);
    }

    @Override
    public void vacate(String node, Resource amount) {
      tracker.vacate(node, amount);
    }
  }

  /**
   * This serves a tracker that is no Placer, by reading the node and then setting its allocation. Setting overwrites,
   * so it keeps its own tally of each node's allocation.
   */
  record CheckThenSet(NodeTracker tracker, Map<String, Tally> tallies) implements NodeHalf {
    @Override
    public boolean tryPlace(String id, Resource amount) {
      Node node = tracker.node(id);
      if (node == null) {
        throw Refusal.Reason.UNKNOWN_NODE.refusal();
      }
      if (!node.allocated().plus(amount).fits(node.total())) {
        return false;
      }
      add(id, amount);
      return true;
    }

    @Override
    public void vacate(String id, Resource amount) {
      add(id, Resource.ZERO.minus(amount));
    }

    private void add(String id, Resource amount) {
      Tally tally = tallies.get(id);
      if (tally == null) {
        throw Refusal.Reason.UNKNOWN_NODE.refusal();
      }
      synchronized (tally) {
        tracker.setAllocated(id, tally.add(amount));
      }
    }
  }
}
