package io.github.headroom.headroom.sdk.internal.replay;

import io.github.headroom.headroom.sdk.Cluster;
import io.github.headroom.headroom.sdk.NodeTracker;
import io.github.headroom.headroom.sdk.Preparer;
import io.github.headroom.headroom.sdk.Queue;
import io.github.headroom.headroom.sdk.UsersManager;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** This class holds the users managers and the node tracker that one call of Open made, and their clock. */
final class Components {
  private final List<Queue> queues;
  private final Timers clock;
  private final List<UsersManager> managers = new ArrayList<>();
  private final NodeTracker tracker;

  Components(Design design, List<Queue> queues, Cluster cluster, int resourceTypes, Timers clock) {
    this.queues = queues;
    this.clock = clock;
    if (design.declareResourceTypes() != null) {
      design.declareResourceTypes().accept(resourceTypes);
    }
    if (design.usersManager() != null) {
      queues.forEach(queue -> managers.add(design.usersManager().apply(queue, clock)));
    }
    tracker = design.nodeTracker() == null ? null : design.nodeTracker().apply(cluster, clock);
  }

  /** Returns the settings with which the managers were made. */
  List<Queue> queues() {
    return queues;
  }

  /** Returns a manager for each queue, or none if the design has no users manager. */
  List<UsersManager> managers() {
    return managers;
  }

  /** Returns null if the design has no node tracker. */
  NodeTracker tracker() {
    return tracker;
  }

  Timers clock() {
    return clock;
  }

  private Stream<Preparer> preparers() {
    return Stream.concat(managers.stream(), Stream.ofNullable(tracker))
        .filter(Preparer.class::isInstance)
        .map(Preparer.class::cast);
  }

  /** Reports whether every preparer can drop what it has prepared. Otherwise its memory would look like a leak. */
  boolean canForgetArguments() {
    return preparers().allMatch(Preparer.Forgetting.class::isInstance);
  }

  void forgetArguments() {
    preparers().forEach(preparer -> {
      if (preparer instanceof Preparer.Forgetting forgetting) {
        forgetting.forget();
      }
    });
  }

  void close() {
    managers.forEach(UsersManager::close);
    if (tracker != null) {
      tracker.close();
    }
    clock.close();
  }
}
