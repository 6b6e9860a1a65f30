package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Clock;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/**
 * These are the calls that a leaf queue makes of its users manager. Implement them for a branch of Hadoop that renames
 * or reshapes UsersManager, with a constructor that takes a {@link Context}. {@link StockAdapter} implements them for
 * Hadoop's own class.
 *
 * <p>A method whose comment mentions the lock is called under the queue's write lock. The others are called from any
 * thread at any time.
 */
public interface ManagerAdapter {
  /**
   * A Context has the arguments of UsersManager's constructor, and a clock.
   *
   * @param clock must drive all background work, so that it can be checked and simulated in virtual time
   */
  record Context(
      QueueMetrics metrics,
      AbstractLeafQueue queue,
      RMNodeLabelsManager labels,
      ResourceCalculator calculator,
      Clock clock) {}

  /**
   * This is called before any other method. It is called again, under the lock, when MULP, the factor or one of the
   * queue's user weights changes.
   */
  void configure(float mulp, float factor);

  /**
   * This is called under the lock after any change of the settings, with every partition of the old and the new
   * settings.
   */
  void refresh(Set<String> partitions, Resource cluster);

  /** Adds a pending application, under the lock. */
  void submit(String user);

  /** Makes a pending application run, under the lock. */
  void start(String user);

  /** Removes an application under the lock, and its user too if that has no other. A call of deactivate follows. */
  void finish(String user, boolean wasRunning);

  void activate(String user, ApplicationId application);

  void deactivate(String user, ApplicationId application);

  void changeUsage(String user, Resource amount, Resource cluster, String partition, boolean allocate);

  Resource activeLimit(String user, Resource cluster, String partition, SchedulingMode mode);

  Resource allLimit(String user, Resource cluster, String partition, SchedulingMode mode);

  /** Returns what a user holds, which is nothing if there is no such user. */
  Resource used(String user, String partition);

  int activeUsers();

  /** Returns what the ResourceManager's web page shows: the build's own UserInfo, in whichever package it has that. */
  List<?> users();

  /** Stops background work. */
  default void close() {}
}
