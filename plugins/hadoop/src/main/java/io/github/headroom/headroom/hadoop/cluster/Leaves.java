package io.github.headroom.headroom.hadoop.cluster;

import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;

/** These calls set up a leaf queue. They use reflection, because the leaf's class has another name in Hadoop 3.3. */
final class Leaves {
  private Leaves() {}

  static void admitWithoutLimit(CSQueue leaf) {
    try {
      MethodUtils.invokeMethod(leaf, "setMaxApplications", Integer.MAX_VALUE);
      MethodUtils.invokeMethod(leaf, "setMaxApplicationsPerUser", Integer.MAX_VALUE);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Tells the ordering policy that what each running application holds has changed. */
  @SuppressWarnings("unchecked") // Hadoop declares the method with this type argument.
  static void rankAfresh(CSQueue leaf) {
    try {
      OrderingPolicy<FiCaSchedulerApp> policy =
          (OrderingPolicy<FiCaSchedulerApp>) MethodUtils.invokeMethod(leaf, "getOrderingPolicy");
      policy.getSchedulableEntities().forEach(attempt -> policy.containerAllocated(attempt, null));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
