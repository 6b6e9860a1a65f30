package io.github.headroom.headroom.yarn;

import java.util.Set;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.nodelabels.CommonNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.policy.PriorityUtilizationQueueOrderingPolicy;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A QueueRank is a queue's place among its siblings in one partition, as Hadoop's
 * PriorityUtilizationQueueOrderingPolicy gives it. It copies the queue's figures, so no other thread can change them
 * while the rank is in a sorted list.
 */
final class QueueRank implements Comparable<QueueRank> {
  /**
   * A Kind says how a queue's capacity is configured. Hadoop's comparison is a consistent order only among siblings
   * whose kinds agree, and {@link ChildOrder#isHadoops} says which do.
   */
  enum Kind {
    SHARE,
    AMOUNT,
    NO_GUARANTEE,
    AMOUNT_WITHOUT_GUARANTEE,
    /** A capacity is below zero, or a usage is not a number. */
    UNORDERED
  }

  final CSQueue queue;
  /** This is true if the queue has a pending request that this partition could serve, in either scheduling mode. */
  final boolean asks;
  private final boolean hasAccess;
  private final float capacity;
  private final float used;
  private final int priority;
  private final Resource minimum;
  /** This is the queue's index in its parent's list. Hadoop's sort is stable, so the index breaks the last ties. */
  private final int position;

  QueueRank(CSQueue queue, int position, String partition, boolean respectsPriority) {
    this.queue = queue;
    this.position = position;
    ResourceUsage usage = queue.getQueueResourceUsage();
    asks = !Resources.isNone(usage.getPending()) || !Resources.isNone(usage.getPending(partition));
    Set<String> labels = queue.getAccessibleNodeLabels();
    hasAccess = partition.isEmpty() || labels.contains(partition) || labels.contains(CommonNodeLabelsManager.ANY);
    QueueCapacities capacities = queue.getQueueCapacities();
    capacity = capacities.getAbsoluteCapacity(partition);
    used = hasGuarantee() ? capacities.getUsedCapacity(partition) : capacities.getAbsoluteUsedCapacity(partition);
    priority = respectsPriority ? queue.getPriority().getPriority() : 0;
    minimum = queue.getQueueResourceQuotas().getConfiguredMinResource(partition);
  }

  private boolean hasGuarantee() {
    return Float.compare(capacity, 0) > 0;
  }

  Kind kind() {
    if (Float.compare(capacity, 0) < 0 || Float.isNaN(used)) {
      return Kind.UNORDERED;
    }
    if (minimum.equals(Resources.none())) {
      return hasGuarantee() ? Kind.SHARE : Kind.NO_GUARANTEE;
    }
    return hasGuarantee() ? Kind.AMOUNT : Kind.AMOUNT_WITHOUT_GUARANTEE;
  }

  @Override
  public int compareTo(QueueRank other) {
    if (hasAccess != other.hasAccess) {
      return hasAccess ? -1 : 1;
    }
    if (hasGuarantee() != other.hasGuarantee()) {
      return hasGuarantee() ? -1 : 1;
    }
    int byUse = PriorityUtilizationQueueOrderingPolicy.compare(used, other.used, priority, other.priority);
    if (byUse != 0) {
      return byUse;
    }
    boolean inShares = minimum.equals(Resources.none()) && other.minimum.equals(Resources.none());
    int largerFirst = inShares ? Float.compare(other.capacity, capacity) : other.minimum.compareTo(minimum);
    return largerFirst != 0 ? largerFirst : Integer.compare(position, other.position);
  }
}
