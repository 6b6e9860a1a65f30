package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Calculator;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/** This scheduler supplies what a leaf queue's constructor needs, and the partitions' sizes. It is never started. */
final class StandInScheduler extends CapacityScheduler {
  volatile QueueSettings settings;

  StandInScheduler(QueueSettings initial) {
    settings = initial;
    RMContextImpl context = new RMContextImpl();
    context.setNodeLabelManager(new RMNodeLabelsManager() {
      @Override
      public Resource getResourceByLabel(String partition, Resource cluster) {
        return settings.partition(partition).total();
      }
    });
    setRMContext(context);
  }

  @Override
  public CapacitySchedulerConfiguration getConfiguration() {
    return QueueSettings.CONFIGURATION;
  }

  @Override
  public ResourceCalculator getResourceCalculator() {
    boolean dominant = settings.source.calculator() == Calculator.DOMINANT;
    return dominant ? new DominantResourceCalculator() : new DefaultResourceCalculator();
  }

  @Override
  public Resource getClusterResource() {
    return settings.cluster;
  }
}
