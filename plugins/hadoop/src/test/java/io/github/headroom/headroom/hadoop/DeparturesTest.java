package io.github.headroom.headroom.hadoop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.MockAM;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.junit.jupiter.api.Test;

/**
 * Shows each departure of docs/hadoop.md in a whole ResourceManager, so that none can be the stand-ins' doing. A test
 * fails once Hadoop mends what it shows.
 */
final class DeparturesTest {
  private static final String ONE_MASTER = "maximum-am-resource-percent=0.01";
  // Beyond its guarantee of 10 GB, this queue's limit is one more than it thinks is used.
  private static final String[] ELASTIC = {
      "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
      "root.queues=default,other", "root.default.capacity=10", "root.other.capacity=90",
      "root.default.minimum-user-limit-percent=100", "root.default.user-limit-factor=-1"};

  @Test
  void pendingUserArrivesUnnoticed() throws Exception {
    try (Cluster cluster = new Cluster(ONE_MASTER)) {
      cluster.launch(cluster.submit(cluster.application("a")));
      assertEquals(100, cluster.allLimit("a"));
      cluster.submit(cluster.application("b"));
      assertEquals(1, cluster.queue.getNumPendingApplications("b"));
      assertEquals(100, cluster.allLimit("a"));
      assertEquals(0, cluster.activeUsers());

      cluster.recompute();
      assertEquals(50, cluster.allLimit("a"));
      assertEquals(1, cluster.activeUsers());
    }
  }

  @Test
  void pendingUserLeavesUnnoticed() throws Exception {
    try (Cluster cluster = new Cluster(ONE_MASTER)) {
      RMApp first = cluster.submit(cluster.application("a"));
      RMApp second = cluster.submit(cluster.application("b"));
      cluster.launch(first);
      assertEquals(50, cluster.allLimit("a"));
      cluster.kill(second);
      assertNull(cluster.queue.getUser("b"));
      assertEquals(50, cluster.allLimit("a"));
      assertEquals(1, cluster.activeUsers());

      cluster.recompute();
      assertEquals(100, cluster.allLimit("a"));
      assertEquals(0, cluster.activeUsers());
    }
  }

  @Test
  void userWhoseMasterCrashesWhileAskingStallsAtTheFloor() throws Exception {
    assertEquals(11, heldAfterRestart(200, true));
    assertEquals(100, heldAfterRestart(0, true));
    // With no other application waiting, the new master's container ends the stale ask.
    assertEquals(100, heldAfterRestart(200, false));
  }

  private static long heldAfterRestart(int askedAtCrash, boolean secondApplication) throws Exception {
    try (Cluster cluster = new Cluster()) {
      RMApp application = cluster.submit(cluster.application("a").withResource(Resource.newInstance(11 * 1024, 1)));
      MockAM master = cluster.launch(application);
      cluster.ask(master, askedAtCrash, 1);
      cluster.crash(master);
      if (secondApplication) {
        cluster.submit(cluster.application("a"));
      }
      cluster.ask(cluster.launch(application), 200, 1);
      return cluster.used("a");
    }
  }

  @Test
  void userIsForgottenWhileItHoldsContainers() throws Exception {
    try (Cluster cluster = new Cluster()) {
      RMApp application = cluster.submit(cluster.application("a").withKeepContainers(true));
      MockAM master = cluster.launch(application);
      Container kept = cluster.ask(master, 1, 40).get(0);
      cluster.report(kept, ContainerState.RUNNING);
      cluster.crash(master);
      assertEquals(40 * 1024, cluster.queue.getUsedResources().getMemorySize());
      assertEquals(0, cluster.used("a"));

      cluster.report(kept, ContainerState.COMPLETE);
      assertEquals(1 - 40, cluster.used("a")); // The next master holds 1.
    }
  }

  @Test
  void rejectedApplicationLeavesItsUserBehind() throws Exception {
    try (Cluster cluster = new Cluster()) {
      cluster.launch(cluster.submit(cluster.application("a")));
      cluster.refresh("root.default.maximum-applications", "5"); // A user may then have 10% of 5.
      RMApp rejected = cluster.submit(cluster.application("b").withWaitForAppAcceptedState(false));
      cluster.manager.waitForState(rejected.getApplicationId(), RMAppState.FAILED);
      cluster.recompute();
      assertEquals(0, cluster.queue.getUser("b").getTotalApplications());
      assertEquals(50, cluster.allLimit("a"));
    }
  }

  @Test
  void usageRatioDrifts() throws Exception {
    try (Cluster cluster = new Cluster(ELASTIC)) {
      MockAM master = cluster.launch(cluster.submit(cluster.application("a")));
      cluster.ask(master, 1, 10);
      assertEquals(12, cluster.activeLimit("a"));
      cluster.report(cluster.ask(master, 1, 25).get(0), ContainerState.COMPLETE);
      assertEquals(11, cluster.used("a"));
      assertEquals(13, cluster.activeLimit("a"));

      cluster.recompute();
      assertEquals(12, cluster.activeLimit("a"));
    }
  }

  @Test
  void usageOfAResourceThatThePartitionLacksMakesTheRatioInfinite() throws Exception {
    try (Cluster cluster = new Cluster(ELASTIC)) {
      cluster.ask(cluster.launch(cluster.submit(cluster.application("a"))), 1, 10);
      assertEquals(12, cluster.activeLimit("a"));
      cluster.resize(100, 0);
      assertEquals(Float.POSITIVE_INFINITY, cluster.queue.getUsersManager().getUsageRatio(""));
      assertEquals(10, cluster.activeLimit("a"));
    }
  }

  @Test
  void hostWithTwoNodesHasOneAndThenNone() throws Exception {
    try (Cluster cluster = new Cluster()) {
      MockNM second = cluster.addNode(2);
      assertEquals(List.of(second.getNodeId()), cluster.scheduler.getNodeIds("127.0.0.1"));
      cluster.remove(cluster.node);
      assertEquals(1, cluster.scheduler.getNumClusterNodes());
      assertEquals(List.of(), cluster.scheduler.getNodeIds("127.0.0.1"));
    }
  }

  @Test
  void sortedViewDropsNodesThatTie() throws Exception {
    try (Cluster cluster = new Cluster()) {
      cluster.addNode(2);
      assertEquals(2, cluster.scheduler.getNumClusterNodes());
      assertEquals(1, cluster.scheduler.getNodeTracker().sortedNodeSet(Comparator.comparing(SchedulerNode::getUnallocatedResource)).size());
    }
  }

  @Test
  void nodeVanishesWhileItIsResized() throws Exception {
    try (Cluster cluster = new Cluster()) {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
      CompletableFuture<Boolean> vanished = CompletableFuture.supplyAsync(() -> {
        while (System.nanoTime() < deadline) {
          if (cluster.scheduler.getNumClusterNodes() == 0) {
            return true;
          }
        }
        return false;
      });
      for (int i = 0; !vanished.isDone(); i++) {
        cluster.scheduler.handle(cluster.resizing(1 + i % 2, 1));
      }
      assertTrue(vanished.get());
    }
  }

  @Test
  void listedNodesGoOnChanging() throws Exception {
    try (Cluster cluster = new Cluster()) {
      var idle = cluster.scheduler.getNodes(node -> node.getAllocatedResource().getMemorySize() == 0);
      cluster.launch(cluster.submit(cluster.application("a")));
      assertEquals(1024, idle.get(0).getAllocatedResource().getMemorySize());
    }
  }

  // UsersManager alone goes wrong in these two, but the leaf queue makes up for it.

  @Test
  void newMinimumTakesEffectAtOnce() throws Exception {
    try (Cluster cluster = new Cluster()) {
      cluster.launch(cluster.submit(cluster.application("a")));
      assertEquals(10, cluster.activeLimit("a"));
      cluster.refresh("root.default.minimum-user-limit-percent", "30");
      assertEquals(30, cluster.activeLimit("a"));
    }
  }

  @Test
  void releasesInAnEmptiedPartitionLeaveNoNaN() throws Exception {
    try (Cluster cluster = new Cluster()) {
      assertEquals(3, cluster.ask(cluster.launch(cluster.submit(cluster.application("a"))), 3, 1).size());
      cluster.remove(cluster.node);
      assertEquals(0, cluster.queue.getUsersManager().getUsageRatio(""));
    }
  }
}
