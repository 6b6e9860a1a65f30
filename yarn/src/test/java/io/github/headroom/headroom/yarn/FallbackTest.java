package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.io.IOException;
import java.io.StringWriter;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicyWithExclusivePartitions;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.apache.log4j.SimpleLayout;
import org.apache.log4j.WriterAppender;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Where the jar is not sure, it says why and changes nothing. */
final class FallbackTest {
  private static final String POLICY = SmallCluster.QUEUE + ".ordering-policy";

  private final StringWriter log = new StringWriter();
  private final WriterAppender appender = new WriterAppender(new SimpleLayout(), log);

  /** This stands for an operator's own calculator. */
  public static final class OwnCalculator extends DefaultResourceCalculator {}

  /** This stands for an operator's own policy, which may order applications in any way. */
  public static final class OwnPolicy extends FifoOrderingPolicy<FiCaSchedulerApp> {}

  @BeforeEach
  void listen() {
    LogManager.getLogger(HeadroomScheduler.class).setLevel(Level.WARN);
    LogManager.getLogger(HeadroomScheduler.class).setAdditivity(false);
    LogManager.getLogger(HeadroomScheduler.class).addAppender(appender);
  }

  @AfterEach
  void stopListening() {
    LogManager.getLogger(HeadroomScheduler.class).removeAppender(appender);
  }

  private void requireStock(SmallCluster cluster, Class<?> policy, String reason) {
    assertEquals(3, cluster.ask(cluster.start("a"), 3).size());
    assertEquals(UsersManager.class, cluster.users().getClass());
    assertEquals(policy, cluster.queue().getOrderingPolicy().getClass());
    assertEquals(1, Stream.of(log.toString().split("\n")).filter(line -> line.contains(reason)).count(), log.toString());
  }

  @Test
  void anotherHadoopStaysStock() throws IOException {
    HeadroomScheduler scheduler = new HeadroomScheduler() {
      @Override
      String hadoopVersion() {
        return "3.5.1";
      }
    };
    try (SmallCluster cluster = new SmallCluster(scheduler)) {
      cluster.rig.refresh(cluster.settings);
      requireStock(cluster, FifoOrderingPolicy.class, "this is Hadoop 3.5.1, and this jar is for " + Release.VERSIONS);
    }
  }

  @Test
  void anUnknownCalculatorStaysStock() {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), "resource-calculator", OwnCalculator.class.getName())) {
      requireStock(cluster, FifoOrderingPolicy.class, "does not know the resource calculator " + OwnCalculator.class.getName());
    }
  }

  @Test
  void aQueueThatBeganWithAnUnknownPolicyStaysStock() throws IOException {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), POLICY, OwnPolicy.class.getName())) {
      requireStock(cluster, OwnPolicy.class, "root.default stock: it does not know the ordering policy " + OwnPolicy.class.getName());
      cluster.set(POLICY, "fair");
      cluster.rig.refresh(cluster.settings);
      requireStock(cluster, FairOrderingPolicy.class, "only a restart can change it");
    }
  }

  @Test
  void aQueueCanChangeToAnUnknownPolicyAndBack() throws IOException {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler())) {
      RigApplication application = cluster.start("a");
      cluster.set(POLICY, "fifo-with-partitions");
      cluster.rig.refresh(cluster.settings);
      assertInstanceOf(FifoOrderingPolicyWithExclusivePartitions.class, cluster.queue().getOrderingPolicy());
      assertTrue(log.toString().contains("does not know the ordering policy"), log.toString());
      assertEquals(3, cluster.ask(application, 3).size());

      cluster.set(POLICY, "fifo");
      cluster.rig.refresh(cluster.settings);
      assertInstanceOf(SkippingFifoPolicy.class, cluster.queue().getOrderingPolicy());
      assertEquals(3, cluster.ask(application, 3).size());
    }
  }

  @Test
  void underThePlacementProcessorIdleQueuesAreStillVisited() {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler(), YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER, "placement-processor")) {
      assertEquals(asList(SmallCluster.QUEUE), cluster.offeredQueues());
      assertTrue(log.toString().contains("leaves the order of queues stock: the placement processor"), log.toString());
      assertInstanceOf(SkippingFifoPolicy.class, cluster.queue().getOrderingPolicy());
    }
  }

  @Test
  void prioritiesThatHadoopCannotOrderLeaveTheWalkStock() {
    try (SmallCluster cluster = new SmallCluster(new HeadroomScheduler())) {
      cluster.start("usual");
      cluster.start("lowest", submission -> submission.setPriority(Priority.newInstance(Integer.MIN_VALUE)));
      cluster.ask(cluster.start("third"), 1);
      assertEquals(3, cluster.offered().size());
      assertTrue(log.toString().contains("Hadoop cannot order the priorities -2147483648 and 0"), log.toString());
    }
  }

  @Test
  void aMethodThatAPatchHasAddedIsNoticed() {
    class Patched {
      public void resetUsers() {}
    }
    Exception refusal = assertThrows(UnsupportedOperationException.class, () -> Internals.requireOverridden(Patched.class, RunningTotalsUsersManager.class));
    assertTrue(refusal.getMessage().contains("resetUsers"), refusal.getMessage());
  }
}
