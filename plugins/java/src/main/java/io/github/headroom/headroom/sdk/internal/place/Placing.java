package io.github.headroom.headroom.sdk.internal.place;

import io.github.headroom.headroom.protocol.Measurement;
import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Order;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.UsersManager;
import java.util.ArrayList;
import java.util.List;

/** All workers place their containers through one Placing. */
public final class Placing {
  /** A request chooses among this many of the least allocated nodes. */
  private static final int BEST_OF = 8;

  final List<QueueHalf> queues = new ArrayList<>();
  final NodeHalf nodes;
  private final NodeTracker tracker;
  private final int slots;
  private final ExcessWatch watch = new ExcessWatch();

  public Placing(List<UsersManager> managers, List<Queue> settings, NodeTracker tracker, int slots, boolean watched) {
    this.tracker = tracker;
    this.slots = slots;
    nodes = watched ? watch.of(NodeHalf.of(tracker), tracker) : NodeHalf.of(tracker);
    for (int i = 0; i < managers.size(); i++) {
      QueueHalf queue = QueueHalf.of(managers.get(i), settings.get(i));
      queues.add(watched ? watch.of(queue, settings.get(i), managers.get(i).users()) : queue);
    }
  }

  public Ring newRing() {
    return new Ring(this, slots);
  }

  public void reportExcess(Measurement.Builder measurement) {
    watch.report(measurement);
  }

  String chooseNode(Request request) {
    if (request.choice() == Request.NO_CHOICE) {
      return request.node();
    }
    List<? extends Node> best = tracker.best(Order.LEAST_ALLOCATED, BEST_OF);
    return best.isEmpty() ? request.node() : best.get(request.choice() % best.size()).id();
  }
}
