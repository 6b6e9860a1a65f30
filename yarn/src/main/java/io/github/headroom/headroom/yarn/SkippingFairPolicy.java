package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import org.apache.hadoop.yarn.nodelabels.CommonNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;

/**
 * This is Hadoop's fair ordering, with a walk that skips. It extends Hadoop's class because preemption tests for that
 * class.
 */
final class SkippingFairPolicy extends FairOrderingPolicy<FiCaSchedulerApp> {
  private final Roster roster;

  SkippingFairPolicy(Roster roster, boolean sizeBasedWeight) {
    this.roster = roster;
    setSizeBasedWeight(sizeBasedWeight);
    schedulableEntities = new MirroredOrder(comparator, roster, this::rank);
  }

  @Override
  public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
    return roster.walk(super.getAssignmentIterator(selector), selector.getPartition());
  }

  /**
   * Ranks an attempt by the figures that the policy last cached, as Hadoop's comparator does.
   *
   * <p>Hadoop counts a demand below zero for a master that shrinks a request which has a reservation. The logarithm of
   * that demand is NaN, which ties with every other value. No rank can copy that, so the roster gives up.
   */
  private Rank rank(FiCaSchedulerApp attempt) {
    ResourceUsage usage = attempt.getSchedulingResourceUsage();
    long used = usage.getCachedUsed(CommonNodeLabelsManager.ANY).getMemorySize();
    long demand = used + usage.getCachedPending(CommonNodeLabelsManager.ANY).getMemorySize();
    if (demand < 0) {
      roster.giveUp("Hadoop cannot order " + attempt.getApplicationId() + ", whose demand it counts as below zero");
    }
    double key = getSizeBasedWeight() && demand > 0 ? used / (Math.log1p(demand) / Math.log(2)) : used;
    return Rank.fair(attempt, key, demand == 0);
  }
}
