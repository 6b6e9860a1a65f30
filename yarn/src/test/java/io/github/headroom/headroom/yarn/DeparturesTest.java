package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.io.UncheckedIOException;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.junit.jupiter.api.Test;

/** Hadoop's limits depend on history, where its formula does not. The jar must depart from the formula in the same way. */
final class DeparturesTest {
  /** Runs a history on stock and on the jar, which must each give the expected answer. */
  private static <T> void bothGive(T expected, Function<SmallCluster, T> history, String... settings) {
    assertEquals(expected, answerOf(new CapacityScheduler(), history, settings), "stock");
    assertEquals(expected, answerOf(new HeadroomScheduler(), history, settings), "the jar");
  }

  private static <T> T answerOf(CapacityScheduler scheduler, Function<SmallCluster, T> history, String... settings) {
    try (SmallCluster cluster = new SmallCluster(scheduler, settings)) {
      return history.apply(cluster);
    }
  }

  /** Returns a user's all-users limit as it stands, and as it is once it has been invalidated. */
  private static List<Long> staleAndFresh(SmallCluster cluster, String user) {
    long stale = cluster.allUsersLimit(user);
    cluster.users().userLimitNeedsRecompute();
    return asList(stale, cluster.allUsersLimit(user));
  }

  @Test
  void aUserThatArrivesLeavesTheLimitAsItWas() {
    bothGive(asList(100L, 50L), cluster -> {
      cluster.start("a");
      cluster.allUsersLimit("a");
      cluster.start("b");
      return staleAndFresh(cluster, "a");
    });
  }

  @Test
  void aUserThatLeavesLeavesTheLimitAsItWas() {
    bothGive(asList(50L, 100L), cluster -> {
      cluster.start("a");
      RigApplication leaving = cluster.start("b");
      cluster.allUsersLimit("a");
      leaving.endAttempt(false);
      leaving.end();
      return staleAndFresh(cluster, "a");
    });
  }

  @Test
  void aUserWhoseAttemptEndsWhileAskingDoesNotBecomeActiveAgain() {
    bothGive(11, cluster -> {
      RigApplication application = cluster.start("a");
      application.allocate(asList(SmallCluster.request(100)), emptyList());
      application.endAttempt(false);
      application.startWithMaster();
      return cluster.ask(application, 100).size();
    });
  }

  @Test
  void aUserThatIsRemovedWithItsContainersStillCountsAndComesBackBelowZero() {
    bothGive(asList(-40L, 41L), cluster -> {
      RigApplication application = cluster.start("a", true);
      List<ContainerId> held = cluster.ask(application, 40);
      application.allocate(asList(SmallCluster.request(1)), emptyList());
      application.endAttempt(true);
      held.forEach(cluster.node::finish);
      cluster.node.heartbeat();
      cluster.start("b").allocate(asList(SmallCluster.request(1)), emptyList());
      return asList(SmallCluster.count(cluster.users().getUser("a").getUsed()), cluster.activeLimit("b"));
    });
  }

  @Test
  void theAdmissionTestLeavesAUserBehind() {
    bothGive(50L, cluster -> {
      cluster.start("a");
      try {
        cluster.queue().validateSubmitApplication(ApplicationId.newInstance(1, 99), "b", SmallCluster.QUEUE);
      } catch (AccessControlException e) {
        throw new UncheckedIOException(e);
      }
      return cluster.allUsersLimit("a");
    });
  }

  @Test
  void aNewMinimumAloneLeavesTheLimitAsItWas() {
    bothGive(asList(50L, 80L), cluster -> {
      cluster.start("a");
      cluster.start("b");
      cluster.allUsersLimit("a");
      cluster.users().setUserLimit(80);
      return staleAndFresh(cluster, "a");
    });
  }

  @Test
  void theUsageRatioDrifts() {
    Function<SmallCluster, List<Float>> churn = cluster -> {
      Dice dice = new Dice(1);
      List<Float> ratios = new ArrayList<>();
      Deque<Map.Entry<String, Resource>> held = new ArrayDeque<>();
      for (int step = 0; step < 20_000 || !held.isEmpty(); step++) {
        boolean allocates = step < 20_000 && held.size() < 20;
        if (allocates) {
          held.add(new AbstractMap.SimpleEntry<>("user" + dice.between(0, 6), SmallCluster.containers(dice.between(1, 7))));
        }
        Map.Entry<String, Resource> container = allocates ? held.getLast() : held.remove();
        cluster.changeUsage(container.getKey(), container.getValue(), "", allocates);
        ratios.add(cluster.users().getUsageRatio(""));
      }
      return ratios;
    };
    List<Float> stock = answerOf(new CapacityScheduler(), churn);
    assertNotEquals(0f, stock.get(stock.size() - 1), "nothing is held, and the ratio should have drifted");
    assertEquals(stock, answerOf(new HeadroomScheduler(), churn));
  }

  @Test
  void theUsageRatioOfAnEmptyPartitionIsNotANumber() {
    bothGive(Float.NaN, cluster -> {
      for (boolean allocates : asList(true, false)) {
        cluster.changeUsage("a", SmallCluster.containers(1), "empty", allocates);
      }
      return cluster.users().getUsageRatio("empty");
    });
  }

  @Test
  void aUserThatKeptItsContainersIsRefusedOnItsOldVerdict() {
    bothGive(asList(0L, 11L), cluster -> {
      RigApplication application = capBehindAnotherApplication(cluster, true);
      application.endAttempt(true);
      application.startWithMaster();
      application.allocate(asList(SmallCluster.request(50)), emptyList());
      return gainsBeforeAndAfterAChange(cluster);
    }, SmallCluster.QUEUE + ".user-limit-factor", "0.1");
  }

  /** Hadoop miscounts the application that never ran, and so forgets a user that has one running. */
  @Test
  void aUserThatIsForgottenWithAHeldApplicationIsRefusedOnItsOldVerdict() {
    bothGive(asList(0L, 11L), cluster -> {
      capBehindAnotherApplication(cluster, false);
      RigApplication held = cluster.start("a");
      assertFalse(held.scheduled().isRunnable());
      held.endAttempt(false);
      held.end();
      cluster.start("a");
      return gainsBeforeAndAfterAChange(cluster);
    }, SmallCluster.QUEUE + ".user-limit-factor", "0.1", SmallCluster.QUEUE + ".max-parallel-apps", "2");
  }

  /** Subtracting the lowest priority from 5 overflows, so the two applications that have it go first. */
  @Test
  void theLowestPriorityComesBeforeAHighOne() {
    bothGive(asList(0, 3, 0), cluster -> {
      List<RigApplication> applications = Stream.of(Integer.MIN_VALUE, Integer.MIN_VALUE, 5)
          .map(priority -> cluster.start("a", submission -> submission.setPriority(Priority.newInstance(priority))))
          .collect(toList());
      cluster.node.recover(applications.get(0).containerId(1), SmallCluster.containers(97), Priority.newInstance(1));
      applications.subList(1, 3).forEach(application -> application.allocate(asList(SmallCluster.request(3)), emptyList()));
      cluster.node.heartbeat();
      return applications.stream().map(application -> application.allocate(emptyList(), emptyList()).getContainers().size()).collect(toList());
    }, YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY, "5");
  }

  /**
   * The priority of a held application is changed, which makes it run early. When it is let go it is pending as well, and
   * a move then takes it out of only one of the two orders. Its old queue goes on setting its headroom.
   */
  @Test
  void anApplicationInTwoQueuesTakesItsHeadroomFromTheLastToVisitIt() {
    assumeFalse(YarnVersionInfo.getVersion().startsWith("3.3."), "stock throws on this history");
    Function<SmallCluster, List<Long>> history = cluster -> {
      RigApplication first = cluster.start("a");
      RigApplication stray = cluster.start("a");
      cluster.queue().updateApplicationPriority(cluster.rig.scheduler.getSchedulerApplications().get(stray.getApplicationId()), Priority.newInstance(0));
      cluster.start("a");
      first.endAttempt(false);
      cluster.move(stray, "root.p.other");
      assertTrue(cluster.queue().getAllApplications().contains(stray.scheduled()), "the move should have left it behind");
      RigApplication neighbour = cluster.start("b", submission -> submission.setQueue("root.p.other"));
      List<Long> seen = new ArrayList<>();
      for (int round = 0; round < 3; round++) {
        cluster.rig.addNode(2 + round, "/rack", SmallCluster.containers(10));
        seen.add(SmallCluster.count(stray.scheduled().getHeadroom()));
        seen.add((long) cluster.ask(neighbour, 1).size());
        seen.add(SmallCluster.count(stray.scheduled().getHeadroom()));
      }
      return seen;
    };
    String[] settings = ArrayUtils.addAll(SmallCluster.THREE_QUEUES,
        SmallCluster.QUEUE + ".max-parallel-apps", "1", SmallCluster.QUEUE + ".maximum-am-resource-percent", "0.01");
    assertEquals(answerOf(new CapacityScheduler(), history, settings), answerOf(new HeadroomScheduler(), history, settings));
  }

  /** Leaves the user a at its cap and asking, after a walk that had no other reason to visit it. */
  private static RigApplication capBehindAnotherApplication(SmallCluster cluster, boolean keepsContainers) {
    ResourceRequest nowhere = SmallCluster.request(1);
    nowhere.setRelaxLocality(false);
    cluster.start("first").allocate(asList(nowhere), emptyList());
    RigApplication application = cluster.start("a", keepsContainers);
    assertEquals(11, cluster.ask(application, 50).size());
    cluster.users().userLimitNeedsRecompute();
    cluster.node.heartbeat();
    return application;
  }

  private static List<Long> gainsBeforeAndAfterAChange(SmallCluster cluster) {
    long before = gainOfAHeartbeat(cluster);
    cluster.users().userLimitNeedsRecompute();
    return asList(before, gainOfAHeartbeat(cluster));
  }

  private static long gainOfAHeartbeat(SmallCluster cluster) {
    long used = SmallCluster.count(cluster.queue().getUsedResources());
    cluster.node.heartbeat();
    return SmallCluster.count(cluster.queue().getUsedResources()) - used;
  }
}
