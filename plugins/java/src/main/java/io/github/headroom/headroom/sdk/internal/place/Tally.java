package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Resource;
import java.util.HashMap;
import java.util.Map;

/** A Tally is the workers' own record of what is on a node. */
final class Tally {
  final Resource total;
  private Resource allocated;

  private Tally(Node node) {
    total = node.total();
    allocated = node.allocated();
  }

  /** Returns a tally for each node that is there now, by id. */
  static Map<String, Tally> ofEach(NodeTracker tracker) {
    Map<String, Tally> tallies = new HashMap<>();
    tracker.all().forEach(node -> tallies.put(node.id(), new Tally(node)));
    return tallies;
  }

  /** Adds an amount, and returns the new allocation. */
  synchronized Resource add(Resource amount) {
    allocated = allocated.plus(amount);
    return allocated;
  }
}
