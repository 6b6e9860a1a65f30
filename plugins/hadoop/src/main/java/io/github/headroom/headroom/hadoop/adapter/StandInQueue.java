package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Clock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerQueueContext;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueCapacities;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserWeights;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * This leaf queue only answers its users manager's questions, with the quotas, weights and sizes that the harness
 * gives.
 */
final class StandInQueue extends AbstractLeafQueue {
  private final StandInScheduler scheduler;
  private final ResourceCalculator calculator;

  static StandInQueue of(QueueSettings settings, String name) {
    try {
      return new StandInQueue(new StandInScheduler(settings), name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private StandInQueue(StandInScheduler scheduler, String name) throws IOException {
    super(new CapacitySchedulerQueueContext(scheduler), name, null, null);
    this.scheduler = scheduler;
    calculator = scheduler.getResourceCalculator();
    setSettings(scheduler.settings);
  }

  ManagerAdapter.Context context(Clock clock) {
    return new ManagerAdapter.Context(getMetrics(), this, getQueueContext().getLabelManager(), calculator, clock);
  }

  Lock lock() {
    return writeLock;
  }

  ResourceCalculator calculator() {
    return calculator;
  }

  QueueSettings settings() {
    return scheduler.settings;
  }

  void setSettings(QueueSettings settings) {
    Set<String> partitions = new HashSet<>(settings().source.partitions().keySet());
    partitions.addAll(settings.source.partitions().keySet());
    scheduler.settings = settings;
    partitions.forEach(name -> setCapacities(name, settings.partition(name)));
  }

  /** Hadoop's own manager never reads these, but another may learn from them which partitions the queue has. */
  private void setCapacities(String name, QueueSettings.Partition partition) {
    float total = Math.max(partition.total().getMemorySize(), 1);
    QueueCapacities capacities = getQueueCapacities();
    capacities.setCapacity(name, partition.min().getMemorySize() / total);
    capacities.setAbsoluteCapacity(name, capacities.getCapacity(name));
    capacities.setMaximumCapacity(name, partition.max().getMemorySize() / total);
    capacities.setAbsoluteMaximumCapacity(name, capacities.getMaximumCapacity(name));
  }

  @Override
  public Resource getMinimumAllocation() {
    return settings().minAllocation;
  }

  @Override
  public UserWeights getUserWeights() {
    return settings().weights;
  }

  @Override
  public Set<String> getAccessibleNodeLabels() {
    return settings().source.partitions().keySet();
  }

  @Override
  public Resource getEffectiveCapacity(String partition) {
    return settings().partition(partition).min();
  }

  @Override
  public Resource getEffectiveMaxCapacityDown(String partition, Resource step) {
    return Resources.normalizeDown(calculator, settings().partition(partition).max(), step);
  }
}
