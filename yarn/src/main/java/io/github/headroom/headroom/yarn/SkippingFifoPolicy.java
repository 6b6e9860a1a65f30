package io.github.headroom.headroom.yarn;

import java.util.Iterator;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;

/** This is Hadoop's FIFO ordering, with a walk that skips. Preemption and reports still see every application. */
final class SkippingFifoPolicy extends FifoOrderingPolicy<FiCaSchedulerApp> {
  private final Roster roster;
  // The roster's lock guards these two fields.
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
   * Wakes an application that has been given a container. The container may be a reservation, which lets the
   * application pass its user's limit, and another thread may have parked the application since the container was
   * proposed. A fair queue needs no such call, because it wakes the application by giving it a new rank.
   */
  @Override
  public void containerAllocated(FiCaSchedulerApp attempt, RMContainer container) {
    roster.asked(attempt.getApplicationId());
  }

  /**
   * Ranks an attempt, and gives up if Hadoop's order would differ. Hadoop compares priorities by subtracting them. For
   * 5 and -2,147,483,648 that overflows, and puts the lower priority first.
   */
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
