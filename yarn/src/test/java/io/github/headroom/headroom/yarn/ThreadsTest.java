package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Masters ask and release on threads of their own, while three of Hadoop's threads walk and a fourth commits. After each
 * burst, every application must end up satisfied or over its limit. A lost wake-up would leave one that is neither.
 */
final class ThreadsTest {
  private static final int USERS = 12;
  private static final int LONE_LEAVES = 4;
  private static final int APPLICATIONS = 24 + LONE_LEAVES;
  private static final int BURSTS = Integer.getInteger("bursts", 150);

  /** Returns the applications that were left unserved after some burst, or none. */
  private static List<ApplicationId> leftParked(String ordering, Consumer<CapacityScheduler> tamper, Duration patience) throws Exception {
    ExecutorService masters = Executors.newFixedThreadPool(4);
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), settings(ordering))) {
      IntStream.rangeClosed(2, 8).forEach(port -> cluster.rig.addNode(port, "/rack", SmallCluster.containers(100)));
      List<RigApplication> applications = IntStream.range(0, APPLICATIONS).mapToObj(i -> start(cluster, i)).collect(toList());
      Dice dice = new Dice(1);
      int endedCapped = 0;
      for (int burst = 0; burst < BURSTS; burst++) {
        tamper.accept(cluster.rig.scheduler);
        List<Callable<Void>> calls = new ArrayList<>();
        applications.stream().filter(application -> dice.chance(50)).forEach(application -> calls.add(call(application, dice)));
        if (dice.chance(5)) {
          calls.add(calls.size() / 2, () -> refresh(cluster));
        }
        for (Future<Void> done : masters.invokeAll(calls)) {
          done.get();
        }
        List<ApplicationId> servable = awaitRest(cluster, applications, patience);
        if (!servable.isEmpty()) {
          return servable;
        }
        endedCapped += applications.stream().anyMatch(ThreadsTest::asks) ? 1 : 0;
      }
      assertTrue(endedCapped > BURSTS / 2, "limits should bind in most bursts, and did in " + endedCapped);
      return emptyList();
    } finally {
      masters.shutdownNow();
    }
  }

  /** Most are in one queue. Each of the rest has a leaf to itself, which is idle whenever it does not ask. */
  private static RigApplication start(SmallCluster cluster, int number) {
    String queue = number < LONE_LEAVES ? "root.p.lone" + number : SmallCluster.QUEUE;
    return cluster.start("user" + number % USERS, submission -> submission.setQueue(queue));
  }

  /** One user has twice the weight, and the limit moves with what the others hold. The cluster never fills. */
  private static String[] settings(String ordering) {
    Stream<String> loneLeaves = IntStream.range(0, LONE_LEAVES).boxed().flatMap(i -> Stream.of("root.p.lone" + i + ".capacity", "25"));
    return Stream.concat(loneLeaves, Stream.of(
      "root.queues", "default,p",
      "root.p.queues", "lone0,lone1,lone2,lone3",
      "root.p.capacity", "10",
      SmallCluster.QUEUE + ".capacity", "90",
      SmallCluster.QUEUE + ".ordering-policy", ordering,
      SmallCluster.QUEUE + ".minimum-user-limit-percent", GeneratedQueues.IS_HADOOP_33 ? "1" : "0.25",
      SmallCluster.QUEUE + ".user-limit-factor", "0.01",
      SmallCluster.QUEUE + ".user-settings.user3.weight", "2",
      "schedule-asynchronously.enable", "true",
      "schedule-asynchronously.maximum-threads", "3",
      "schedule-asynchronously.scheduling-interval-ms", "1")).toArray(String[]::new);
  }

  private static Callable<Void> call(RigApplication application, Dice dice) {
    List<ResourceRequest> asks = dice.chance(60) ? asList(SmallCluster.request(dice.among(asList(0, 1, 2, 30)))) : emptyList();
    int releases = dice.between(0, 3);
    return () -> {
      List<ContainerId> held = application.scheduled().getLiveContainers().stream()
          .filter(container -> container.getState() == RMContainerState.ACQUIRED).map(RMContainer::getContainerId).limit(releases).collect(toList());
      application.allocate(asks, held);
      return null;
    };
  }

  private static Void refresh(SmallCluster cluster) throws IOException {
    cluster.rig.refresh(cluster.settings);
    return null;
  }

  private static List<ApplicationId> awaitRest(SmallCluster cluster, List<RigApplication> applications, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (true) {
      List<ApplicationId> servable = applications.stream()
          .filter(application -> asks(application) && isWithinLimit(cluster, application)).map(RigApplication::getApplicationId).collect(toList());
      if (servable.isEmpty() || System.nanoTime() > deadline) {
        return servable;
      }
      Thread.sleep(1);
    }
  }

  private static boolean asks(RigApplication application) {
    return !application.scheduled().getSchedulerKeys().isEmpty();
  }

  private static boolean isWithinLimit(SmallCluster cluster, RigApplication application) {
    UsersManager users = Observer.usersOf(cluster.rig.scheduler.getQueue(application.getQueue()));
    Resource limit = users.getComputedResourceLimitForActiveUsers(
        application.getUser(), cluster.rig.scheduler.getClusterResource(), "", SchedulingMode.RESPECT_PARTITION_EXCLUSIVITY);
    return SmallCluster.count(users.getUser(application.getUser()).getUsed()) <= SmallCluster.count(limit);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "fair"})
  @Timeout(value = 20, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void noApplicationThatCouldBeServedIsLeftParked(String ordering) throws Exception {
    assertEquals(emptyList(), leftParked(ordering, scheduler -> {}, Duration.ofMinutes(1)));
  }

  @ParameterizedTest
  @EnumSource(names = {"OF_AN_APPLICATION_THAT_ASKS", "OF_A_USER_THAT_RELEASES", "OF_A_QUEUE"})
  void aLostWakeUpIsFound(LostWakeUp fault) throws Exception {
    assertNotEquals(emptyList(), leftParked("fifo", fault::plant, Duration.ofSeconds(2)));
  }
}
