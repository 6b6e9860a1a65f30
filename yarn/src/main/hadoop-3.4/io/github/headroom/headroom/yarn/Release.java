package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This class holds what is particular to Hadoop 3.4 and 3.5. The jar for those differs from the jar for 3.3 only in
 * this class and in {@link ReleaseUsersManager}.
 */
final class Release {
  /** The jar was tested on these versions. This is a constant, so reading it loads no class of Hadoop's. */
  static final String VERSIONS = "3.4.0, 3.4.1, 3.4.2, 3.4.3, 3.5.0";
  static final Class<AbstractLeafQueue> LEAF = AbstractLeafQueue.class;
  static final Class<AbstractParentQueue> PARENT = AbstractParentQueue.class;

  private static final float NO_FACTOR = -1;

  private Release() {}

  static float weightOf(String user, CSQueue leaf) {
    return LEAF.cast(leaf).getUserWeights().getByUser(user);
  }

  static boolean looksPastReservations(AbstractCSQueue queue) {
    return queue.isReservationsContinueLooking();
  }

  /** Reports whether a user is capped at the queue's maximum, and not at the factor times the guarantee. */
  static boolean ignoresFactor(float factor, Resource guarantee) {
    return factor == NO_FACTOR || guarantee.equals(Resources.none());
  }
}
