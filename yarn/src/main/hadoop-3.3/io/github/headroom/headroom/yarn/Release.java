package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.LeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.ParentQueue;

/**
 * This class holds what is particular to Hadoop 3.3. The jar for 3.3 differs from the jar for 3.4 and 3.5 only in this
 * class and in {@link ReleaseUsersManager}.
 */
final class Release {
  /** The jar was tested on these versions. This is a constant, so reading it loads no class of Hadoop's. */
  static final String VERSIONS = "3.3.6";
  static final Class<LeafQueue> LEAF = LeafQueue.class;
  static final Class<ParentQueue> PARENT = ParentQueue.class;

  private Release() {}

  static float weightOf(String user, CSQueue leaf) {
    return LEAF.cast(leaf).getUserWeights().getOrDefault(user, 1f);
  }

  static boolean looksPastReservations(AbstractCSQueue queue) {
    return queue.getReservationContinueLooking();
  }

  /** This release applies the factor even if it is -1, and even if the queue has no guarantee. */
  static boolean ignoresFactor(float factor, Resource guarantee) {
    return false;
  }
}
