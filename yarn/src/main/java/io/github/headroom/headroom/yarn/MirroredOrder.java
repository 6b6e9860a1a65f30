package io.github.headroom.headroom.yarn;

import java.util.Comparator;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Function;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.SchedulableEntity;

/**
 * This replaces the sorted set in which Hadoop's policies keep a queue's applications. It makes each change to a {@link
 * Roster} too, under the roster's lock, so the two hold the same attempts however Hadoop's threads add, remove and
 * reorder.
 */
@SuppressWarnings("serial") // The set is never serialized.
final class MirroredOrder extends ConcurrentSkipListSet<FiCaSchedulerApp> {
  private static final String LOST = "Hadoop cannot find an application in its own order";

  private final Roster roster;
  private final Function<FiCaSchedulerApp, Rank> ranking;

  MirroredOrder(Comparator<SchedulableEntity> order, Roster roster, Function<FiCaSchedulerApp, Rank> ranking) {
    super(order);
    this.roster = roster;
    this.ranking = ranking;
  }

  @Override
  public boolean add(FiCaSchedulerApp attempt) {
    synchronized (roster) {
      roster.orderWillChange();
      if (!super.add(attempt)) {
        return false;
      }
      if (roster.has(attempt)) {
        roster.giveUp(LOST);
      } else {
        roster.add(attempt, ranking.apply(attempt));
      }
      return true;
    }
  }

  @Override
  public boolean remove(Object element) {
    FiCaSchedulerApp attempt = (FiCaSchedulerApp) element;
    synchronized (roster) {
      roster.orderWillChange();
      boolean isInRoster = roster.has(attempt);
      // Hadoop 3.3 treats two attempts of one application as equal, so this call may remove the other attempt.
      FiCaSchedulerApp present = isInRoster ? attempt : ceiling(attempt);
      boolean removed = super.remove(attempt);
      if (removed && present != null) {
        roster.remove(present);
      } else if (isInRoster || removed) {
        roster.giveUp(LOST);
      }
      return removed;
    }
  }
}
