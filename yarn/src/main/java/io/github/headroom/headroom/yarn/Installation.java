package io.github.headroom.headroom.yarn;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** An Installation holds what all of the jar's parts in one scheduler share. */
final class Installation {
  final CapacityScheduler scheduler;
  final Internals internals;
  final Recordings recordings;
  /**
   * A move can leave an attempt in its old queue as well as its new one, and Hadoop then keeps it there for good. Each
   * of the two queues changes such an attempt's headroom and rank without the other's knowledge, so neither may skip.
   */
  final Set<FiCaSchedulerApp> attemptsInTwoQueues = ConcurrentHashMap.newKeySet();

  /** Throws, having changed nothing, if the scheduler's classes are not as the jar expects. */
  Installation(CapacityScheduler scheduler) throws ReflectiveOperationException {
    Class<?> calculator = scheduler.getResourceCalculator().getClass();
    if (calculator != DefaultResourceCalculator.class && calculator != DominantResourceCalculator.class) {
      throw new UnsupportedOperationException("it does not know the resource calculator " + calculator.getName());
    }
    this.scheduler = scheduler;
    internals = new Internals();
    recordings = internals.recordingsOf(scheduler.getActivitiesManager());
  }
}
