package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.util.resource.Resources;

/** What Hadoop 3.4 and 3.5 have otherwise than 3.3. The two jars differ only in this class and in its sibling. */
final class Release {
  /** Those on which the jar was tested. It is a constant, so reading it loads no class of Hadoop's. */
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
