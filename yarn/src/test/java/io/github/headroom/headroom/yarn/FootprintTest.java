package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.headroom.headroom.hadoop.rig.RigApplication;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Weighs what the jar adds, by the growth of the heap. Whatever is freed meanwhile would count against that growth, so
 * this test has a JVM to itself, and closes nothing until the end.
 */
final class FootprintTest {
  private static final int APPLICATIONS = 1_000;
  private static final List<SmallCluster> CLUSTERS = new ArrayList<>();

  @AfterAll
  static void closeClusters() {
    CLUSTERS.forEach(SmallCluster::close);
  }

  @ParameterizedTest
  @ValueSource(strings = {"fifo", "fair"})
  void anApplicationCostsUnderAKilobyteMore(String ordering) {
    bytesForEach(new HeadroomScheduler(), ordering); // This loads classes, and fills tables that all clusters share.
    long stock = bytesForEach(new CapacityScheduler(), ordering);
    long more = bytesForEach(new HeadroomScheduler(), ordering) - stock;
    System.out.printf("Under %s, the jar adds %d bytes to the %d of an application%n", ordering, more, stock);
    assertTrue(more > 0 && more < 1_000, more + " bytes");
  }

  /** Measures the worst case, in which each application has a user of its own, and is parked as capped. */
  private static long bytesForEach(CapacityScheduler scheduler, String ordering) {
    SmallCluster cluster = new SmallCluster(scheduler,
        SmallCluster.QUEUE + ".ordering-policy", ordering, SmallCluster.QUEUE + ".user-limit-factor", "0.01");
    CLUSTERS.add(cluster);
    long before = liveBytes();
    for (int i = 0; i < APPLICATIONS; i++) {
      RigApplication application = cluster.start("user" + i);
      application.allocate(asList(SmallCluster.request(1)), emptyList());
      cluster.changeUsage(application.getUser(), SmallCluster.containers(5), "", true);
    }
    cluster.node.heartbeat();
    cluster.node.heartbeat();
    assertEquals(scheduler instanceof HeadroomScheduler ? 1 : APPLICATIONS, cluster.offered().size());
    return (liveBytes() - before) / APPLICATIONS;
  }

  /**
   * Reads what the collection left. The heap's current usage would also count the allocation buffers that threads have
   * taken since, and those are larger than all that the jar adds.
   */
  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
        .sum();
  }
}
