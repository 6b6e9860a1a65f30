package io.github.headroom.headroom.yarn;

import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * This runs the differential test with a third type of resource. Hadoop's types are static, so it has a JVM of its own.
 */
final class ExtraResourceTest {
  @BeforeAll
  static void declareTheType() {
    Configuration types = new Configuration(false);
    types.set(YarnConfiguration.RESOURCE_TYPES, ResourceInformation.GPU_URI);
    ResourceUtils.resetResourceTypes(types);
  }

  /** The usage ratio is infinite, as it is once the last node with a GPU has been resized to have none. */
  @Test
  void theLimitIsStocksWhileAUserHoldsWhatTheClusterLacks() {
    assertEquals(limitOfAHolder(new CapacityScheduler()), limitOfAHolder(new HeadroomScheduler()));
  }

  private static long limitOfAHolder(CapacityScheduler scheduler) {
    try (SmallCluster cluster = new SmallCluster(scheduler, "resource-calculator", DominantResourceCalculator.class.getName())) {
      cluster.ask(cluster.start("a"), 200);
      cluster.changeUsage("b", Resource.newInstance(1024, 1, singletonMap(ResourceInformation.GPU_URI, 1L)), "", true);
      cluster.changeUsage("a", SmallCluster.containers(90), "", false);
      assertEquals(Float.POSITIVE_INFINITY, cluster.users().getUsageRatio(""));
      return cluster.activeLimit("a");
    }
  }

  @Test
  void everyAllocationAndHeadroomIsStocks() throws IOException {
    Map<String, Integer> reached = DifferentialTest.compare(100_001, Integer.getInteger("seeds", 150) / 10);
    assertEquals(3, ResourceUtils.getNumberOfKnownResourceTypes());
    assertTrue(reached.get("allocation") > 100, reached.toString());
  }
}
