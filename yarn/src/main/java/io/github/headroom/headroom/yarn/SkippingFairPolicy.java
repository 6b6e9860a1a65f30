package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import org.apache.hadoop.yarn.nodelabels.CommonNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;

/** Hadoop's fair ordering, whose walk skips. It extends that class because preemption tests for it. */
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
   * It reads the figures that the policy last cached. Hadoop counts less than nothing for a master that shrinks a request
   * which has a reservation. The logarithm of that demand is not a number, and then ties with every other.
   */
  private Rank rank(FiCaSchedulerApp attempt) {
    ResourceUsage usage = attempt.getSchedulingResourceUsage();
    long used = usage.getCachedUsed(CommonNodeLabelsManager.ANY).getMemorySize();
    long demand = used + usage.getCachedPending(CommonNodeLabelsManager.ANY).getMemorySize();
    if (demand < 0) {
      roster.giveUp("Hadoop cannot order " + attempt.getApplicationId() + ", whose demand it counts as below zero");
    }
    double claim = getSizeBasedWeight() && demand > 0 ? used / (Math.log1p(demand) / Math.log(2)) : used;
    return Rank.fair(attempt, claim, demand == 0);
  }
}
