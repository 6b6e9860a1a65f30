package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/**
 * This subclass of Hadoop's UsersManager hides the constructor and the one method whose parameters differ between
 * releases.
 */
abstract class ReleaseUsersManager extends UsersManager {
  ReleaseUsersManager(
      QueueMetrics metrics, AbstractCSQueue leaf, RMNodeLabelsManager labels, ResourceCalculator calculator) {
    super(metrics, Release.LEAF.cast(leaf), labels, calculator);
  }

  abstract User changeUsage(String name, Resource amount, Resource cluster, String label, boolean allocated);

  @Override
  public User updateUserResourceUsage(String name, Resource amount, Resource cluster, String label, boolean allocated) {
    return changeUsage(name, amount, cluster, label, allocated);
  }
}
