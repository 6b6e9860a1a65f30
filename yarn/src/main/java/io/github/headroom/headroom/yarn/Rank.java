package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * An application's place in the order of its queue. Hadoop's comparators read the live application. This is a copy, so
 * that no other thread can change a key while it is in a tree.
 */
final class Rank implements Comparable<Rank> {
  /** These two stand before and after every application. */
  static final Rank FIRST = new Rank(Double.NEGATIVE_INFINITY);
  static final Rank LAST = new Rank(Double.POSITIVE_INFINITY);

  private final double claim; // lower goes first
  private final long startTime;
  private final boolean withoutDemand;
  private final long clusterTimestamp;
  private final int sequence;
  private final int attempt;

  private Rank(double claim) {
    this(claim, 0, false, ApplicationAttemptId.newInstance(ApplicationId.newInstance(0, 0), 0));
  }

  private Rank(double claim, long startTime, boolean withoutDemand, ApplicationAttemptId id) {
    this.claim = claim;
    this.startTime = startTime;
    this.withoutDemand = withoutDemand;
    clusterTimestamp = id.getApplicationId().getClusterTimestamp();
    sequence = id.getApplicationId().getId();
    attempt = id.getAttemptId();
  }

  /** The highest priority first, and then in order of submission. */
  static Rank fifo(FiCaSchedulerApp application) {
    Priority priority = application.getPriority();
    double claim = priority == null ? -Double.MAX_VALUE : -(double) priority.getPriority();
    return new Rank(claim, 0, false, application.getApplicationAttemptId());
  }

  /** The least claim first, then the oldest attempt, and then one with a demand before one without. */
  static Rank fair(FiCaSchedulerApp application, double claim, boolean withoutDemand) {
    return new Rank(claim, application.getStartTime(), withoutDemand, application.getApplicationAttemptId());
  }

  @Override
  public int compareTo(Rank other) {
    int byClaim = Double.compare(claim, other.claim);
    if (byClaim != 0) {
      return byClaim;
    }
    if (startTime != other.startTime) {
      return Long.compare(startTime, other.startTime);
    }
    if (withoutDemand != other.withoutDemand) {
      return Boolean.compare(withoutDemand, other.withoutDemand);
    }
    if (clusterTimestamp != other.clusterTimestamp) {
      return Long.compare(clusterTimestamp, other.clusterTimestamp);
    }
    if (sequence != other.sequence) {
      return Integer.compare(sequence, other.sequence);
    }
    return Integer.compare(attempt, other.attempt);
  }
}
