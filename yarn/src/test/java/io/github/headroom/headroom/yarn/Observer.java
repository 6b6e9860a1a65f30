package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;

import com.google.gson.Gson;
import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.activities.ActivityDiagnosticConstant;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UserInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.AbstractComparatorOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.SchedulableEntity;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.ActivitiesInfo;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.dao.AppActivitiesInfo;

/** Writes down a scheduler's state. It never reads a limit, because that would compute one and so hide a stale one. */
final class Observer {
  private static final Gson JSON = new Gson();

  private final CapacityScheduler scheduler;
  private final Trace trace;
  private final Map<String, String> last = new HashMap<>();

  Observer(CapacityScheduler scheduler, Trace trace) {
    this.scheduler = scheduler;
    this.trace = trace;
  }

  static List<CSQueue> leaves(CapacityScheduler scheduler) {
    return leavesBelow(scheduler.getRootQueue()).collect(toList());
  }

  private static Stream<CSQueue> leavesBelow(CSQueue queue) {
    return Release.LEAF.isInstance(queue) ? Stream.of(queue) : queue.getChildQueues().stream().flatMap(Observer::leavesBelow);
  }

  static UsersManager usersOf(CSQueue leaf) {
    return Release.LEAF.cast(leaf).getUsersManager();
  }

  static OrderingPolicy<FiCaSchedulerApp> orderingOf(CSQueue leaf) {
    return Release.LEAF.cast(leaf).getOrderingPolicy();
  }

  void observe(List<RigApplication> applications) {
    for (CSQueue queue : leaves(scheduler)) {
      UsersManager users = usersOf(queue);
      note(queue.getQueuePath(), asList(users.getNumActiveUsers(), queue.getMetrics().getActiveApps(), users.getUsageRatio(""),
          Release.LEAF.cast(queue).getNumActiveApplications(), Release.LEAF.cast(queue).getNumPendingApplications(),
          Release.LEAF.cast(queue).getAMResourceLimit().getMemorySize()).toString());
    }
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      RMContainer reserved = node.getReservedContainer();
      if (note("reservation on " + node.getNodeID(), reserved == null ? "none" : reserved.getContainerId().toString()) && reserved != null) {
        trace.reach("reservation");
      }
    }
    for (RigApplication application : applications) {
      if (application.scheduled().isWaitingForAMContainer()) {
        String diagnostics = application.getCurrentAppAttempt().getDiagnostics();
        if (note("diagnostics of " + application.attemptId(), diagnostics.substring(diagnostics.indexOf(']') + 1))) {
          reachIf(diagnostics.contains("User capacity has reached"), "master over its user's limit");
          reachIf(diagnostics.contains("Queue's AM resource limit exceeded"), "queue's limit on masters");
          reachIf(diagnostics.contains("User's AM resource limit exceeded"), "user's limit on masters");
        }
      }
    }
  }

  /**
   * Hadoop can leave an application in one sorted set while it changes the key for another, as after a move. A skip list
   * is random, so from then on stock differs from itself, and there is nothing to compare with.
   */
  boolean findsAnOrderBroken() {
    return leaves(scheduler).stream().anyMatch(queue -> isBroken(orderingOf(queue)) || isBroken(Release.LEAF.cast(queue).getPendingAppsOrderingPolicy()));
  }

  /** The policy for exclusive partitions keeps its sets to itself. */
  private static boolean isBroken(OrderingPolicy<FiCaSchedulerApp> policy) {
    if (!(policy instanceof AbstractComparatorOrderingPolicy)) {
      return false;
    }
    Comparator<SchedulableEntity> order = ((AbstractComparatorOrderingPolicy<FiCaSchedulerApp>) policy).getComparator();
    List<FiCaSchedulerApp> held = new ArrayList<>(policy.getSchedulableEntities());
    return IntStream.range(1, held.size()).anyMatch(i -> order.compare(held.get(i - 1), held.get(i)) >= 0);
  }

  /** Records the users as /scheduler gives them, except for the limit that was last fetched. */
  void observeUsers() {
    for (CSQueue queue : leaves(scheduler)) {
      for (UserInfo user : usersOf(queue).getUsersInfo()) {
        trace.add(asList(queue.getQueuePath(), user.getUsername(), user.getIsActive(), user.getUserWeight(), user.getResourcesUsed(),
            user.getAMResourcesUsed(), user.getNumActiveApplications(), user.getNumPendingApplications()).toString());
        reachIf(user.getResourcesUsed().getMemorySize() < 0, "usage below zero");
      }
    }
  }

  void observeActivities(ActivitiesInfo activities) {
    noteActivities(JSON.toJson(activities));
  }

  void observeActivities(AppActivitiesInfo activities) {
    noteActivities(JSON.toJson(activities));
  }

  private void noteActivities(String json) {
    trace.add(json.replaceAll("\"(timestamp|dateTime)\":(\\d+|\"[^\"]*\")", ""));
    reachIf(json.contains(ActivityDiagnosticConstant.APPLICATION_DO_NOT_NEED_RESOURCE), "idle application in the activities log");
  }

  private void reachIf(boolean happened, String event) {
    if (happened) {
      trace.reach(event);
    }
  }

  private boolean note(String subject, String state) {
    boolean changed = !state.equals(last.put(subject, state));
    if (changed) {
      trace.add("  " + subject + ": " + state);
    }
    return changed;
  }
}
