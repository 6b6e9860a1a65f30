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

/**
 * A Limits holds the user limits under which one walk runs, and repeats the leaf queue's test of a user against them.
 */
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
   * Returns the limits of a walk that has made its first visit, or null if the walk's scheduling mode is uncertain.
   *
   * <p>Hadoop does not tell an ordering policy the mode, so it is inferred from two facts. The first visit has just
   * computed the limit for the walk's mode, so that limit is current. And the queue is walked only in a mode for which
   * it has pending requests. If exactly one mode fits, it is the walk's.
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
    // Hadoop gives a user a second chance if it would be within the limit without the reservation. That test reads the
    // usage in the default partition, whichever partition is being walked.
    return !looksPastReservations || exceeds(Resources.subtract(user.getUsed(), reservation), limit);
  }

  boolean exceeds(Resource usage, Resource limit) {
    return calculator.compare(cluster, usage, limit) > 0;
  }
}
