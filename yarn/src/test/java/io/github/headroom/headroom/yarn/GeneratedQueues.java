package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.github.headroom.headroom.hadoop.rig.Rig;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement.ResourceUsageMultiNodeLookupPolicy;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Draws scheduler settings. The hierarchy, the calculator and the features stay, and each refresh draws the rest again. */
final class GeneratedQueues {
  static final String EXCLUSIVE = "exclusive";
  static final String SHARED = "shared";
  /** Hadoop 3.3 has no weights, no vectors and no flexible creation of queues. */
  static final boolean IS_HADOOP_33 = YarnVersionInfo.getVersion().startsWith("3.3.");
  static final boolean IS_HADOOP_34 = YarnVersionInfo.getVersion().startsWith("3.4.");
  /** This key of our own says that a queue may have begun with an ordering that leaves it stock. */
  static final String HAS_OTHER_ORDERINGS = "history.other-orderings";

  /** This says how the queues' capacities are written. In a mixed tree each queue draws one of the other ways. */
  enum Capacities { PERCENTAGES, AMOUNTS, WEIGHTS, VECTORS, MIXED }

  private static final List<String> TOP = asList("a", "b", "p", "flex", "managed");

  final Set<Feature> features;
  final Capacities capacities;
  final List<String> labels;
  final List<String> users;
  final List<String> staticLeaves = new ArrayList<>(asList("root.a", "root.p.c", "root.p.d"));
  /** Each is created by its first application: the first in the legacy way, and the others in the flexible way. */
  final List<String> automaticLeaves = new ArrayList<>(asList("root.managed.z"));
  private final Dice dice;
  private final boolean dominant;
  private final boolean legacyMode;
  /** These are the children of root.b, which is a leaf if there are none. */
  private final List<String> many;
  private Map<String, String> keys;

  GeneratedQueues(Dice dice) {
    this.dice = dice;
    features = Feature.draw(dice);
    dominant = dice.chance(50) || ResourceUtils.getNumberOfKnownResourceTypes() > 2;
    List<Capacities> known = asList(Capacities.values()).subList(0, IS_HADOOP_33 ? 2 : Capacities.values().length);
    capacities = dice.chance(45) ? Capacities.PERCENTAGES : dice.among(known);
    legacyMode = dice.chance(85) && capacities != Capacities.VECTORS && capacities != Capacities.MIXED;
    labels = has(Feature.LABELS) ? asList(EXCLUSIVE, SHARED) : emptyList();
    users = names("user", has(Feature.SERVICE_ACCOUNTS) ? dice.between(1, 2) : dice.between(2, 14));
    many = names("m", has(Feature.MANY_QUEUES) ? dice.among(asList(5, 10, 10, 40)) : 0);
    staticLeaves.addAll(many.isEmpty() ? asList("root.b") : many.stream().map(name -> "root.b." + name).collect(toList()));
    if (!IS_HADOOP_33) {
      automaticLeaves.addAll(asList("root.flex.x", "root.flex.y", "root.flex.parent.x", "root.flex.parent.y"));
    }
  }

  private static List<String> names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).collect(toList());
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  String label() {
    return labels.isEmpty() ? "" : dice.among(labels);
  }

  Map<String, String> draw() {
    keys = new HashMap<>();
    drawScheduler();
    drawPreemption();
    boolean takesZero = !IS_HADOOP_33 || capacities != Capacities.AMOUNTS;
    String[] shares = dice.oneOf("60 10 10 10 10", "20 20 30 20 10", "5 45 40 5 5", takesZero ? "40 0 30 15 15" : "40 5 25 15 15").split(" ");
    double[] percents = Stream.of(shares).mapToDouble(Double::parseDouble).toArray();
    drawChildren("root", 100, TOP, percents);
    drawChildren("root.p", percents[TOP.indexOf("p")], asList("c", "d"), 70, 30);
    if (!many.isEmpty()) {
      // Most of them tie, and so keep the order in which the parent has them.
      double[] uneven = new double[many.size()];
      Arrays.fill(uneven, 100.0 / many.size());
      uneven[1] *= takesZero ? 0 : 0.5;
      uneven[3] *= takesZero ? 2 : 1.5;
      drawChildren("root.b", percents[TOP.indexOf("b")], many, uneven);
    }
    labels.forEach(label -> set("root.accessible-node-labels." + label + ".capacity", "100"));
    set("root.flex.auto-queue-creation-v2.enabled", "true");
    if (IS_HADOOP_34 && capacities != Capacities.AMOUNTS) {
      // Its preemption takes a parent without children for a leaf, and fails.
      set("root.flex.queues", "fixed");
      set("root.flex.fixed.capacity", "1w");
    }
    set("root.managed.auto-create-child-queue.enabled", "true");
    boolean inAmounts = capacities == Capacities.AMOUNTS;
    set("root.managed.leaf-queue-template.capacity", inAmounts ? amount(percents[TOP.indexOf("managed")] / 2) : "50");
    staticLeaves.forEach(this::drawLeaf);
    drawLeaf("root.flex.auto-queue-creation-v2.leaf-template");
    drawLeaf("root.managed.leaf-queue-template");
    return keys;
  }

  private void drawScheduler() {
    keys.put(YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, "3");
    set("resource-calculator", (dominant ? DominantResourceCalculator.class : DefaultResourceCalculator.class).getName());
    set("legacy-queue-mode.enabled", String.valueOf(legacyMode));
    set("reservations-continue-look-all-nodes", String.valueOf(dice.chance(70)));
    set("node-locality-delay", dice.oneOf("0", "2", "40"));
    set("rack-locality-additional-delay", dice.oneOf("-1", "2"));
    set("per-node-heartbeat.maximum-offswitch-assignments", dice.oneOf("1", "3", "20"));
    if (has(Feature.RESIZING) || has(Feature.OPPORTUNISTIC)) {
      // Hadoop asks for the rest of a container on its host, by that name alone.
      keys.put(YarnConfiguration.RM_SCHEDULER_INCLUDE_PORT_IN_NODE_NAME, "false");
    }
    keys.put(HAS_OTHER_ORDERINGS, String.valueOf(has(Feature.OTHER_ORDERINGS)));
    set("user-metrics.enable", String.valueOf(has(Feature.USER_METRICS)));
    if (has(Feature.PARALLEL_LIMITS) && dice.chance(40)) {
      set("user.max-parallel-apps", String.valueOf(dice.between(1, 6)));
    }
    if (has(Feature.MULTI_NODE)) {
      set("multi-node-placement-enabled", "true");
      set("multi-node-sorting.policy.names", "usage");
      set("multi-node-sorting.policy", "usage");
      set("multi-node-sorting.policy.usage.class", ResourceUsageMultiNodeLookupPolicy.class.getName());
      // It then sorts in each walk, and not on a thread of its own.
      set("multi-node-sorting.policy.usage.sorting-interval.ms", "0");
    }
    String handler = has(Feature.PLACEMENT_PROCESSOR) ? "placement-processor" : has(Feature.CONSTRAINTS) ? "scheduler" : "disabled";
    keys.put(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, handler);
  }

  private void drawPreemption() {
    keys.put(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, "true");
    // The history makes each run of the preemption monitor itself.
    keys.put(YarnConfiguration.RM_SCHEDULER_MONITOR_POLICIES, "");
    keys.put(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ENABLED, "true");
    keys.put(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_ORDER_POLICY, dice.oneOf("userlimit_first", "priority_first"));
    keys.put(CapacitySchedulerConfiguration.INTRAQUEUE_PREEMPTION_MAX_ALLOWABLE_LIMIT, "0.5");
    keys.put(CapacitySchedulerConfiguration.PREEMPTION_NATURAL_TERMINATION_FACTOR, "1");
    keys.put(CapacitySchedulerConfiguration.TOTAL_PREEMPTION_PER_ROUND, "0.3");
    keys.put(CapacitySchedulerConfiguration.PREEMPTION_WAIT_TIME_BEFORE_KILL, "0");
    keys.put(CapacitySchedulerConfiguration.LAZY_PREEMPTION_ENABLED, String.valueOf(dice.chance(30)));
    keys.put(CapacitySchedulerConfiguration.PREEMPTION_SELECT_CANDIDATES_FOR_RESERVED_CONTAINERS, String.valueOf(dice.chance(30)));
    keys.put(CapacitySchedulerConfiguration.PREEMPTION_TO_BALANCE_QUEUES_BEYOND_GUARANTEED, String.valueOf(dice.chance(30)));
  }

  /** The parent has a percentage of the cluster, and each child one of the parent. */
  private void drawChildren(String parent, double ofCluster, List<String> names, double... percents) {
    set(parent + ".queues", String.join(",", names));
    if (has(Feature.QUEUE_PRIORITIES)) {
      set(parent + ".ordering-policy", dice.oneOf("priority-utilization", "priority-utilization", "utilization"));
    }
    for (int i = 0; i < names.size(); i++) {
      String queue = parent + "." + names.get(i);
      Capacities kind = capacities == Capacities.MIXED ? dice.among(asList(Capacities.values()).subList(0, 4)) : capacities;
      String capacity = capacity(kind, ofCluster == 0 ? 0 : percents[i], ofCluster);
      set(queue + ".capacity", capacity);
      labels.forEach(label -> set(queue + ".accessible-node-labels." + label + ".capacity", capacity));
      if (dice.chance(33)) {
        set(queue + ".maximum-capacity", capacities == Capacities.AMOUNTS ? amount(ofCluster * 0.7) : "70");
      }
      if (has(Feature.QUEUE_PRIORITIES)) {
        set(queue + ".priority", String.valueOf(dice.between(0, 2)));
      }
    }
  }

  private static String capacity(Capacities kind, double percent, double parentsPercent) {
    switch (kind) {
      case AMOUNTS:
        return amount(percent * parentsPercent / 100);
      case WEIGHTS:
        return percent + "w";
      case VECTORS:
        return "[memory=" + percent + "%,vcores=" + percent + "w]";
      default:
        return String.valueOf(percent);
    }
  }

  /** Returns a percentage of a cluster that is of about the size of a history's. */
  private static String amount(double percent) {
    return "[memory=" + (long) (percent * 1024) + ",vcores=" + (long) percent + "]";
  }

  private void drawLeaf(String queue) {
    int minimumPercent = dice.among(asList(1, 10, 25, 33, 100));
    set(queue + ".minimum-user-limit-percent", String.valueOf(minimumPercent));
    set(queue + ".user-limit-factor", dice.oneOf("0.1", "0.25", "0.5", "1", "3", "-1"));
    set(queue + ".maximum-am-resource-percent", dice.oneOf("0.1", "0.3", "1", "1"));
    boolean isOther = has(Feature.OTHER_ORDERINGS) && dice.chance(40);
    set(queue + ".ordering-policy", isOther ? dice.oneOf("fifo-with-partitions", "fifo-for-pending-apps") : dice.oneOf("fifo", "fair"));
    set(queue + ".ordering-policy.fair.enable-size-based-weight", String.valueOf(dice.chance(40)));
    set(queue + ".maximum-applications", dice.oneOf("12", "100000", "100000", "100000"));
    if (has(Feature.PARALLEL_LIMITS) && dice.chance(70)) {
      set(queue + ".max-parallel-apps", String.valueOf(dice.between(2, 8)));
    }
    List<String> weights = dice.among(asList(asList("1"), asList("0", "0.5", "1", "2"), asList("0.3", "0.6", "0.9", "1.2", "2.1")));
    for (String user : users) {
      String weight = dice.among(weights);
      if (!weight.equals("1") && Float.parseFloat(weight) * minimumPercent <= 100) {
        set(queue + ".user-settings." + user + ".weight", weight);
      }
    }
  }

  private void set(String key, String value) {
    keys.put(Rig.PREFIX + key, value);
  }
}
