package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The differential test would pass if nothing were skipped. This one shows that the jar does its work. */
final class SkippingTest {
  @ParameterizedTest
  @ValueSource(strings = {"fifo", "fair"})
  void aWalkOffersOneApplicationAndThenOnlyThoseThatCouldBeServed(String ordering) throws IOException {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(),
        SmallCluster.QUEUE + ".ordering-policy", ordering, SmallCluster.QUEUE + ".user-limit-factor", "0.1")) {
      RigApplication first = cluster.start("first");
      RigApplication idle = cluster.start("idle");
      cluster.ask(cluster.start("capped"), 50);
      RigApplication last = cluster.start("last");
      List<ContainerId> held = cluster.ask(last, 50);
      assertEquals(asList("first"), cluster.offered(), "one visit tests the queue and computes the limit");

      cluster.rig.refresh(cluster.settings);
      assertEquals(asList("first"), cluster.offered());

      idle.allocate(asList(SmallCluster.request(1)), emptyList());
      assertEquals(asList("first", "idle"), cluster.offered());
      last.allocate(emptyList(), held.subList(0, 1));
      assertEquals(asList("first", "idle", "last"), cluster.offered());

      idle.allocate(asList(SmallCluster.request(0)), emptyList());
      assertEquals(asList("first", "last"), cluster.offered());
      first.scheduled().getAppAttemptResourceUsage().incReserved(SmallCluster.containers(1));
      assertEquals(asList("first", "idle", "last"), cluster.offered(), "the queue tests its maximum until an application has no reservation");
    }
  }

  /** Stock would visit all 50 for each container, and a roster that woke them all would look at each. */
  @Test
  void aUserThatReleasesAndIsRefilledHasNoOtherApplicationWoken() {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), SmallCluster.QUEUE + ".user-limit-factor", "0.1")) {
      RigApplication first = cluster.start("service");
      List<ContainerId> held = cluster.ask(first, 50);
      for (int i = 1; i < 50; i++) {
        assertEquals(emptyList(), cluster.ask(cluster.start("service"), 50));
      }
      first.allocate(emptyList(), held.subList(0, 1));
      assertEquals(50, entriesIn(RosterEntry.State.CAPPED, cluster), "a release wakes none of them");
      assertEquals(1, cluster.ask(first, 50).size());
      assertEquals(asList("service"), cluster.offered());

      first.allocate(emptyList(), held.subList(1, 2));
      assertEquals(50, cluster.offered().size(), "while the user is within its limit, a walk that goes on meets them all");
    }
  }

  private static long entriesIn(RosterEntry.State state, SmallCluster cluster) {
    Roster roster = new PrivateField<UsersManager, Roster>(RunningTotalsUsersManager.class, "listener", Roster.class)
        .of(cluster.users());
    return new PrivateField<>(Roster.class, "index", RosterIndex.class).of(roster).all().stream()
        .filter(entry -> entry.state == state).count();
  }

  @Test
  void aParentOffersOnlyTheChildrenThatAskWithTheLeastUsedFirst() {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), SmallCluster.THREE_QUEUES)) {
      RigApplication first = cluster.start("a");
      RigApplication other = cluster.start("b", submission -> submission.setQueue("root.p.other"));
      cluster.ask(first, 3);
      assertEquals(emptyList(), cluster.offeredQueues());

      first.allocate(asList(SmallCluster.request(1)), emptyList());
      assertEquals(asList("root.default"), cluster.offeredQueues());
      other.allocate(asList(SmallCluster.request(1)), emptyList());
      assertEquals(asList("root.p", "root.default"), cluster.offeredQueues());
      cluster.node.heartbeat();
      assertEquals(emptyList(), cluster.offeredQueues());
    }
  }
}
