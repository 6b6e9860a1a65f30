package io.github.headroom.headroom.yarn;

import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY;
import static org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/** The user limits under which one walk runs, and the leaf queue's test of a user against them. */
final class Limits {
  final String partition;
  final SchedulingMode mode;
  final BaseLimit base;
  final Resource cluster;
  private final ResourceCalculator calculator;
  private final boolean looksPastReservations;

  private Limits(
      CapacityScheduler scheduler, AbstractCSQueue leaf, String partition, SchedulingMode mode, BaseLimit base) {
    this.partition = partition;
    this.mode = mode;
    this.base = base;
    cluster = scheduler.getClusterResource();
    calculator = scheduler.getResourceCalculator();
    looksPastReservations = Release.looksPastReservations(leaf);
  }

  /**
   * Returns the limits of a walk that has made its first visit, or null if they cannot be told. A policy is not told
   * the mode of a walk. But the walk's own limit is current, and the queue has requests for its mode.
   */
  static Limits ofWalk(
      CapacityScheduler scheduler, AbstractCSQueue leaf, RunningTotalsUsersManager users, String partition) {
    BaseLimit respecting = users.currentBase(partition, RESPECT_PARTITION_EXCLUSIVITY);
    BaseLimit ignoring = partition.isEmpty() ? null : users.currentBase(partition, IGNORE_PARTITION_EXCLUSIVITY);
    if (respecting != null && ignoring != null) {
      respecting = Resources.isNone(leaf.getQueueResourceUsage().getPending(partition)) ? null : respecting;
      ignoring = Resources.isNone(leaf.getQueueResourceUsage().getPending()) ? null : ignoring;
    }
    if (respecting != null && ignoring == null) {
      return new Limits(scheduler, leaf, partition, RESPECT_PARTITION_EXCLUSIVITY, respecting);
    }
    if (ignoring != null && respecting == null) {
      return new Limits(scheduler, leaf, partition, IGNORE_PARTITION_EXCLUSIVITY, ignoring);
    }
    return null;
  }

  boolean inDefaultPartition() {
    return partition.isEmpty();
  }

  /** Reports whether the queue would pass over an application of the user that has this much reserved. */
  boolean refuses(User user, Resource reservation) {
    Resource limit = base.ofWeight(user.getWeight());
    if (!exceeds(user.getUsed(partition), limit)) {
      return false;
    }
    // The second chance that the queue gives to reservations reads the default partition, whichever it is walking.
    return !looksPastReservations || exceeds(Resources.subtract(user.getUsed(), reservation), limit);
  }

  boolean exceeds(Resource usage, Resource limit) {
    return calculator.compare(cluster, usage, limit) > 0;
  }
}
