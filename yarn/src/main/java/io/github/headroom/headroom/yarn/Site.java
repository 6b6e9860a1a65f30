package io.github.headroom.headroom.yarn;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;

/** What the parts that the jar puts into one scheduler have in common. */
final class Site {
  final CapacityScheduler scheduler;
  final Internals internals;
  final Recordings recordings;
  /**
   * The attempts that a move left in their old queue as well, where Hadoop keeps them for good. Each of the two queues
   * then changes the attempt's headroom and its rank without the other's knowledge, so neither may skip.
   */
  final Set<FiCaSchedulerApp> strays = ConcurrentHashMap.newKeySet();

  /** Fails, having changed nothing, on a scheduler that is not as expected. */
  Site(CapacityScheduler scheduler) throws ReflectiveOperationException {
    Class<?> calculator = scheduler.getResourceCalculator().getClass();
    if (calculator != DefaultResourceCalculator.class && calculator != DominantResourceCalculator.class) {
      throw new UnsupportedOperationException("it does not know the resource calculator " + calculator.getName());
    }
    this.scheduler = scheduler;
    internals = new Internals();
    recordings = internals.recordingsOf(scheduler.getActivitiesManager());
  }
}
