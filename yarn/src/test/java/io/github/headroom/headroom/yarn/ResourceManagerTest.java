package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import com.google.gson.JsonObject;
import io.github.headroom.headroom.hadoop.rig.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs through a whole ResourceManager, which schedules asynchronously, and restarts it twice. */
final class ResourceManagerTest {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  /** A user's limit is 8 containers, and it gets one more than that. One of the 9 is its master. */
  private static final int TASKS_AT_THE_LIMIT = 8;
  private static final List<Integer> TASKS = asList(3, 20, 25, 2, 18, 30);

  private interface Condition {
    boolean holds() throws IOException, YarnException;
  }

  private final List<RemoteNode> nodes = new ArrayList<>();
  private final List<RemoteJob> jobs = new ArrayList<>();
  private LoopbackResourceManager manager;

  @AfterEach
  void stop() {
    if (manager != null) {
      manager.stop();
    }
  }

  /**
   * The ResourceManager's second life does not name the jar's scheduler, which shows that removing the key undoes the
   * jar. The third life recovers with the jar.
   */
  @Test
  void theSchedulerPageIsStocksBeforeAndAfterRecovery(@TempDir Path folder) throws Exception {
    List<JsonObject> stock = pages(folder.resolve("stock"), asList(false, false, false));
    List<JsonObject> withTheJar = pages(folder.resolve("jar"), asList(true, false, true));
    assertTrue(stock.get(0).toString().contains("\"username\":\"user5\""), "the page should list the users");
    for (int page = 0; page < stock.size(); page++) {
      assertEquals(stock.get(page), withTheJar.get(page), "page " + page);
    }
  }

  /** Returns the page once the jobs have come to rest in each life of the ResourceManager, and once they have ended. */
  private List<JsonObject> pages(Path folder, List<Boolean> livesWithTheJar) throws Exception {
    nodes.clear();
    jobs.clear();
    nodes.addAll(asList(new RemoteNode(1), new RemoteNode(2)));
    for (int tasks : TASKS) {
      jobs.add(new RemoteJob("user" + jobs.size(), tasks, id -> nodes.get(id.getPort() - 1)));
    }
    List<JsonObject> pages = new ArrayList<>();
    for (boolean withTheJar : livesWithTheJar) {
      restart(folder, withTheJar);
      for (int i = 0; pages.isEmpty() && i < jobs.size(); i++) {
        jobs.get(i).submit(i < jobs.size() / 2 ? "root.first" : "root.fair");
      }
      runUntil(this::isAtRest);
      for (CSQueue queue : Observer.leaves(scheduler())) {
        assertEquals(withTheJar, Observer.usersOf(queue) instanceof RunningTotalsUsersManager);
        assertEquals(withTheJar, Observer.orderingOf(queue).getClass().getPackage() == Roster.class.getPackage());
      }
      pages.add(pageAfterAHeartbeat());
    }
    runUntil(this::workToTheEnd);
    pages.add(pageAfterAHeartbeat());
    return pages;
  }

  private void restart(Path folder, boolean withTheJar) throws Exception {
    stop();
    Map<String, String> settings = new HashMap<>();
    settings.put(Rig.PREFIX + "root.queues", "first,fair,idle");
    settings.put(Rig.PREFIX + "root.idle.capacity", "0");
    for (String queue : asList("root.first", "root.fair")) {
      settings.put(Rig.PREFIX + queue + ".capacity", "50");
      settings.put(Rig.PREFIX + queue + ".user-limit-factor", "0.25");
      // This keeps a queue's limit from depending on what the other queue held when it was last walked.
      settings.put(Rig.PREFIX + queue + ".maximum-capacity", "50");
    }
    settings.put(Rig.PREFIX + "root.fair.ordering-policy", "fair");
    settings.put(Rig.PREFIX + "maximum-am-resource-percent", "0.5");
    settings.put(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, "true");
    settings.put(YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS, "0");
    if (withTheJar) {
      settings.put(YarnConfiguration.RM_SCHEDULER, HeadroomScheduler.class.getName());
    }
    manager = LoopbackResourceManager.start(folder, settings);
    for (RemoteNode node : nodes) {
      node.register(manager);
    }
    await(() -> scheduler().getNumClusterNodes() == nodes.size());
    for (RemoteJob job : jobs) {
      job.turnTo(manager);
    }
  }

  private CapacityScheduler scheduler() {
    return (CapacityScheduler) manager.getResourceScheduler();
  }

  private boolean isAtRest() {
    int containers = 0;
    for (int i = 0; i < jobs.size(); i++) {
      if (jobs.get(i).runningTasks() != Math.min(TASKS.get(i), TASKS_AT_THE_LIMIT)) {
        return false;
      }
      containers += 1 + jobs.get(i).runningTasks();
    }
    return scheduler().getRootQueue().getUsedResources().getVirtualCores() == containers;
  }

  private boolean workToTheEnd() throws IOException, YarnException {
    boolean ended = scheduler().getRootQueue().getNumApplications() == 0;
    for (RemoteJob job : jobs) {
      job.work();
      ended &= job.hasSucceeded();
    }
    return ended;
  }

  /** The page has the limit that was last fetched for each user, and a master's heartbeat fetches it. */
  private JsonObject pageAfterAHeartbeat() throws Exception {
    runUntil(() -> true);
    return manager.schedulerPage();
  }

  private void runUntil(Condition done) throws Exception {
    await(() -> {
      for (RemoteNode node : nodes) {
        node.heartbeat();
      }
      for (RemoteJob job : jobs) {
        job.heartbeat();
      }
      return done.holds();
    });
  }

  private void await(Condition done) throws Exception {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!done.holds()) {
      if (System.nanoTime() > deadline) {
        fail("the cluster is stuck at " + manager.schedulerPage());
      }
      Thread.sleep(20);
    }
  }
}
