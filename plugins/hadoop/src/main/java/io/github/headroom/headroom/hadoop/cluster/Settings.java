package io.github.headroom.headroom.hadoop.cluster;

import io.github.headroom.headroom.hadoop.keys.Overrides;
import io.github.headroom.headroom.hadoop.lockstep.Load;
import io.github.headroom.headroom.hadoop.lockstep.Plan;
import io.github.headroom.headroom.hadoop.lockstep.Refusal;
import io.github.headroom.headroom.hadoop.rig.Rig;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;

/** This class builds the scheduler's keys for one cell. */
final class Settings {
  /** Hadoop's default of one would make the heartbeats, and not the scheduler, the bottleneck. */
  private static final int CONTAINERS_IN_A_HEARTBEAT = 4;

  private Settings() {}

  /**
   * Returns a variant's own keys, which override all others. They may not switch asynchronous scheduling on or off,
   * because the driver must treat every variant alike.
   */
  static Overrides overridesOf(Plan.Variant variant) throws Refusal {
    Overrides overrides;
    try {
      overrides = new Overrides(variant.set);
    } catch (IllegalArgumentException e) {
      throw new Refusal(e.getMessage());
    }
    String async = CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE;
    if (overrides.keys().contains(async)) {
      throw new Refusal(async + " cannot be set for one variant: use --async");
    }
    return overrides;
  }

  static Map<String, String> of(Plan plan, Plan.Cell cell) {
    Map<String, String> keys = new HashMap<>(plan.settings);
    keys.putAll(cell.generated);
    if (!cell.generated.isEmpty() && cell.load == Load.FULL) {
      for (Plan.Submitter user : cell.users) {
        keys.put(Rig.PREFIX + user.queue + ".minimum-user-limit-percent", "0");
        // This lets the leaf fill the cluster.
        keys.put(Rig.PREFIX + user.queue + ".user-limit-factor", String.valueOf(cell.leaves));
      }
    }
    // Every application must run.
    keys.keySet().removeIf(key -> key.endsWith(".max-parallel-apps")
        || key.endsWith(".state")
        || key.endsWith(".maximum-am-resource-percent"));
    keys.put(Rig.PREFIX + "maximum-am-resource-percent", "1");
    keys.put(Rig.PREFIX + "maximum-applications", String.valueOf(Integer.MAX_VALUE));
    // Each application names its queue.
    keys.keySet().removeIf(key -> key.contains(".queue-mappings") || key.contains(".mapping-rule"));
    // Sorting nodes in the background would make runs differ from one another.
    keys.keySet().removeIf(key -> key.contains(".multi-node-"));
    keys.put(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, String.valueOf(plan.async));
    keys.put(CapacitySchedulerConfiguration.OFFSWITCH_PER_HEARTBEAT_LIMIT, String.valueOf(CONTAINERS_IN_A_HEARTBEAT));
    cell.users.forEach(user -> keys.put(Rig.PREFIX + user.queue + ".ordering-policy", cell.ordering));
    return keys;
  }

  /**
   * Returns the same keys with one queue, which a refresh can remove. Each node that arrives makes Hadoop go over every
   * queue, so 5,000 nodes would take minutes to join 1,000 queues.
   */
  static Map<String, String> withoutQueues(Map<String, String> keys) {
    Map<String, String> bare = new HashMap<>(keys);
    bare.keySet().removeIf(key -> key.startsWith(Rig.PREFIX + "root."));
    bare.put(Rig.PREFIX + "root.queues", "placeholder");
    bare.put(Rig.PREFIX + "root.placeholder.capacity", "100");
    bare.put(Rig.PREFIX + "root.placeholder.state", "STOPPED");
    return bare;
  }
}
