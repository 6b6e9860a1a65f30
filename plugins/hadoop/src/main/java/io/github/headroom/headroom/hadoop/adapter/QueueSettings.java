package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Queue;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserWeights;
import org.apache.hadoop.yarn.util.resource.Resources;

/** This holds a queue's settings in Hadoop's types. They are converted before any clock starts. */
final class QueueSettings {
  /** A Partition holds a partition's size, and the queue's effective quota in it. */
  record Partition(Resource total, Resource min, Resource max) {}

  /** This configuration is empty, except for the keys that the option {@code set} gives. */
  static final CapacitySchedulerConfiguration CONFIGURATION =
      new CapacitySchedulerConfiguration(new Configuration(false), false);

  final Queue source;
  final Resource minAllocation;
  final Resource cluster = Resource.newInstance(0, 0);
  final UserWeights weights;
  private final Map<String, Partition> partitions = new HashMap<>();
  private final Partition unknown = new Partition(Resources.none(), Resources.none(), Resources.none());

  QueueSettings(Queue queue) {
    if (queue.branch2()) {
      throw new IllegalArgumentException("hadoop lacks branch-2");
    }
    source = queue;
    minAllocation = Amounts.toHadoop(queue.minAllocation());
    weights = weights(queue.weights());
    queue.partitions().forEach((name, partition) -> {
      Resource total = Amounts.toHadoop(partition.total());
      partitions.put(name, new Partition(total, Amounts.toHadoop(partition.min()), Amounts.toHadoop(partition.max())));
      Resources.addTo(cluster, total);
    });
  }

  /** Fills Hadoop's table directly. Its factory reads configuration keys, and differs from release to release. */
  private static UserWeights weights(Map<String, Float> byUser) {
    UserWeights weights = UserWeights.createEmpty();
    try {
      FieldUtils.writeField(weights, "data", new HashMap<>(byUser), true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
    return weights;
  }

  Partition partition(String name) {
    return partitions.getOrDefault(name, unknown);
  }

  /** Reports whether MULP, the factor and the weights are the same. If so, only the cluster has changed. */
  boolean hasSameUserLimits(QueueSettings other) {
    return source.mulp() == other.source.mulp()
        && source.factor() == other.source.factor()
        && source.weights().equals(other.source.weights());
  }
}
