package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * A Rank is an application's place in the order of its queue. Hadoop's comparators read the live application. A Rank
 * copies what they read, so that no other thread can change a key while it is in a tree.
 */
final class Rank implements Comparable<Rank> {
  /** FIRST sorts before every application, and LAST after every application. */
  static final Rank FIRST = new Rank(Double.NEGATIVE_INFINITY);
  static final Rank LAST = new Rank(Double.POSITIVE_INFINITY);

  /** The lower value goes first. It is the negated priority in a FIFO queue, and follows the usage in a fair one. */
  private final double key;
  private final long startTime;
  private final boolean withoutDemand;
  private final long clusterTimestamp;
  private final int sequence;
  private final int attempt;

  private Rank(double key) {
    this(key, 0, false, ApplicationAttemptId.newInstance(ApplicationId.newInstance(0, 0), 0));
  }

  private Rank(double key, long startTime, boolean withoutDemand, ApplicationAttemptId id) {
    this.key = key;
    this.startTime = startTime;
    this.withoutDemand = withoutDemand;
    clusterTimestamp = id.getApplicationId().getClusterTimestamp();
    sequence = id.getApplicationId().getId();
    attempt = id.getAttemptId();
  }

  /** Returns a rank that puts the highest priority first, and equal priorities in order of submission. */
  static Rank fifo(FiCaSchedulerApp application) {
    Priority priority = application.getPriority();
    double key = priority == null ? -Double.MAX_VALUE : -(double) priority.getPriority();
    return new Rank(key, 0, false, application.getApplicationAttemptId());
  }

  /** Returns a rank that puts the lowest key first. Ties go to the older attempt, and then to one that has a demand. */
  static Rank fair(FiCaSchedulerApp application, double key, boolean withoutDemand) {
    return new Rank(key, application.getStartTime(), withoutDemand, application.getApplicationAttemptId());
  }

  @Override
  public int compareTo(Rank other) {
    int byKey = Double.compare(key, other.key);
    if (byKey != 0) {
      return byKey;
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
