package io.github.headroom.headroom.yarn;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Hadoop adds weights as float32 values in the order of its hash tables. The jar's limits may differ from its by nothing. */
final class WeightsTest {
  private static final int USERS = 300;

  /** The cluster is so large that the last bit of a sum shows in the limit. */
  private static List<Long> limitsUnderChurn(CapacityScheduler scheduler, float unit) throws IOException {
    try (SmallCluster cluster = new SmallCluster(scheduler, SmallCluster.QUEUE + ".minimum-user-limit-percent", "0")) {
      Dice dice = new Dice(1);
      for (int user = 0; user < USERS; user++) {
        cluster.set(SmallCluster.QUEUE + ".user-settings.user" + user + ".weight", String.valueOf(unit * dice.between(1, 9)));
      }
      cluster.rig.refresh(cluster.settings);
      cluster.rig.addNode(2, "/rack", Resource.newInstance(1L << 42, 1));
      List<Long> limits = new ArrayList<>();
      for (int step = 0; step < 5_000; step++) {
        change(cluster, "user" + dice.between(0, USERS - 1), dice);
        cluster.users().userLimitNeedsRecompute();
        limits.add(cluster.activeLimit("nobody"));
        limits.add(cluster.allUsersLimit("nobody"));
      }
      return limits;
    }
  }

  private static void change(SmallCluster cluster, String name, Dice dice) {
    UsersManager users = cluster.users();
    ApplicationId application = ApplicationId.newInstance(1, 1);
    if (users.getUser(name) == null) {
      users.getUserAndAddIfAbsent(name).submitApplication();
      users.getUser(name).activateApplication();
      cluster.changeUsage(name, Resource.newInstance(1L << 32, 0), "", true);
    } else if (dice.chance(60)) {
      users.activateApplication(name, application);
    } else {
      users.deactivateApplication(name, application);
      if (dice.chance(40)) {
        cluster.changeUsage(name, Resource.newInstance(1L << 32, 0), "", false);
        users.removeUser(name);
      }
    }
  }

  /** Sums of the first unit never round, and sums of the second do. */
  @ParameterizedTest
  @ValueSource(floats = {0.25f, 0.3f})
  void everyLimitIsStocks(float unit) throws IOException {
    List<Long> stock = limitsUnderChurn(new CapacityScheduler(), unit);
    assertTrue(new HashSet<>(stock).size() > 1_000, "the limits should move");
    assertEquals(-1, Trace.mismatch(stock, limitsUnderChurn(new HeadroomScheduler(), unit)), "the first limit that differs");
  }

  @Test
  void sixteenthsAreAddedAfreshOnceTheirSumRounds() {
    List<User> members = new ArrayList<>();
    WeightSum sum = new WeightSum(members);
    float inOrder = 0;
    for (int i = 0; i < 1_000; i++) {
      User user = new User("user" + i);
      user.setWeight(4096.0625f);
      members.add(user);
      sum.add(user.getWeight());
      inOrder += user.getWeight();
      assertEquals(inOrder, sum.get());
    }
    assertNotEquals(1_000 * 4096.0625f, inOrder);
  }
}
