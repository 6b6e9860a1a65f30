package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;

/** Hadoop's FIFO ordering, whose walk skips. Preemption and reports still see every application. */
final class SkippingFifoPolicy extends FifoOrderingPolicy<FiCaSchedulerApp> {
  private final Roster roster;
  // The roster's lock guards these two.
  private long lowestPriority = Integer.MAX_VALUE;
  private long highestPriority = Integer.MIN_VALUE;

  SkippingFifoPolicy(Roster roster) {
    this.roster = roster;
    schedulableEntities = new MirroredOrder(comparator, roster, this::rank);
  }

  @Override
  public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
    return roster.walk(super.getAssignmentIterator(selector), selector.getPartition());
  }

  /**
   * The container may be a reservation, which lets an application pass its user's limit, and another thread may have
   * parked the application since it was proposed. A fair queue wakes it by giving it a new rank.
   */
  @Override
  public void containerAllocated(FiCaSchedulerApp attempt, RMContainer container) {
    roster.asked(attempt.getApplicationId());
  }

  /** Hadoop compares priorities by subtracting. That overflows for 5 and -2,147,483,648, and puts the lower first. */
  private Rank rank(FiCaSchedulerApp attempt) {
    Priority priority = attempt.getPriority();
    if (priority != null) {
      lowestPriority = Math.min(lowestPriority, priority.getPriority());
      highestPriority = Math.max(highestPriority, priority.getPriority());
    }
    if (highestPriority - lowestPriority > Integer.MAX_VALUE) {
      roster.giveUp("Hadoop cannot order the priorities " + lowestPriority + " and " + highestPriority);
    }
    return Rank.fifo(attempt);
  }
}
