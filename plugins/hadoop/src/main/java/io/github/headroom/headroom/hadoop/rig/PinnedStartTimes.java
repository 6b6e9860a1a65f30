package io.github.headroom.headroom.hadoop.rig;

import java.lang.reflect.Field;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSMaxRunningAppsEnforcer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Fair ordering breaks ties by the wall clock at which an attempt was made. This gives each attempt a time of its own
 * instead, in the one call that comes between its making and its queue.
 */
public final class PinnedStartTimes extends CSMaxRunningAppsEnforcer {
  private final int attemptsInAMillisecond;
  private long attempts;

  public PinnedStartTimes(CapacityScheduler scheduler, int attemptsInAMillisecond) {
    super(scheduler);
    this.attemptsInAMillisecond = attemptsInAMillisecond;
  }

  @Override
  public boolean checkRunnabilityWithUpdate(FiCaSchedulerApp attempt) {
    boolean isNew = attempt.getStartTime() > attempts; // one that was held back comes here again
    if (isNew) {
      pin(attempt);
    }
    return super.checkRunnabilityWithUpdate(attempt);
  }

  private void pin(FiCaSchedulerApp attempt) {
    boolean isRetry = attempt.getApplicationAttemptId().getAttemptId() > 1;
    attempts += isRetry ? attemptsInAMillisecond : 1;
    try {
      Field startTime = SchedulerApplicationAttempt.class.getDeclaredField("startTime");
      startTime.setAccessible(true);
      startTime.setLong(attempt, attempts / attemptsInAMillisecond);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
