package io.github.headroom.headroom.yarn;

import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivitiesManager;

/**
 * This class tells what an operator has asked the activities log to record. Nothing that is being recorded may be
 * skipped, because the log should name every application that it would name in stock.
 */
final class Recordings {
  private final ActivitiesManager activities;
  private final Map<ApplicationId, Long> deadlines;

  Recordings(ActivitiesManager activities, Map<ApplicationId, Long> deadlines) {
    this.activities = activities;
    this.deadlines = deadlines;
  }

  /**
   * Reports whether the calling thread is recording its walk. Hadoop gives a thread a collector of diagnostics for just
   * as long as it records.
   */
  boolean coverThisWalk() {
    return activities.getOptionalDiagnosticsCollector().isPresent();
  }

  /**
   * Returns a live view of the applications that are being recorded. An application leaves it at its first visit after
   * its deadline.
   */
  Set<ApplicationId> applications() {
    return deadlines.keySet();
  }
}
