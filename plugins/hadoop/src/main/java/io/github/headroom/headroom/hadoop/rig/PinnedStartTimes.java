package io.github.headroom.headroom.hadoop.rig;

import java.lang.reflect.Field;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSMaxRunningAppsEnforcer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;

/**
 * Fair ordering breaks ties by the wall-clock time at which an attempt was made. This class gives each attempt a
 * repeatable time instead. It does so in the one call that Hadoop makes between creating the attempt and adding it to
 * its queue.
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
    boolean isNew = attempt.getStartTime() > attempts; // An attempt that was held back comes here again.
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
