package io.github.headroom.headroom.yarn;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FifoOrderingPolicy;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the jar beside stock on generated histories. Choose them with -Dseeds=N and -DfirstSeed=N. */
final class DifferentialTest {
  private static final int SEEDS = Integer.getInteger("seeds", 150);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 1);
  private static final int REPLAYS = 40;
  private static final Consumer<CapacityScheduler> UNTOUCHED = scheduler -> {};
  private static final List<String> MUST_BE_REACHED = asList(
      "allocation in exclusive", "allocation in shared", "allocation that borrows a label", "node-local allocation",
      "allocation in root.managed.z", "allocation in root.b.m", "reservation", "MARK_CONTAINER_FOR_KILLABLE",
      "queue's limit on masters", "user's limit on masters", "master over its user's limit", "attempt held by max-parallel-apps",
      "lost node", "NODE_LABELS_UPDATE", "refresh", "move", "rejection", "expiry in the state ALLOCATED",
      "usage below zero", "idle application in the activities log", "allocation under AMOUNTS", "allocation under a constraint",
      "placement by the processor", "increased container", "decreased container", "promoted container", "demoted container");
  private static final List<String> MUST_BE_REACHED_SINCE_34 = asList(
      "allocation in root.flex.x", "allocation in root.flex.parent.x", "allocation under WEIGHTS", "allocation under VECTORS",
      "allocation under MIXED");

  /** Fails at the first difference, and returns what the histories reached. */
  static Map<String, Integer> compare(int firstSeed, int seeds) throws IOException {
    Map<String, Integer> reached = new TreeMap<>();
    for (int seed = firstSeed; seed < firstSeed + seeds; seed++) {
      Trace stock = History.play(seed, new CapacityScheduler(), UNTOUCHED);
      Trace jar = History.play(seed, new HeadroomScheduler(), DifferentialTest::requireInstalled);
      Optional<String> difference = jar.differenceFrom(stock);
      if (difference.isPresent()) {
        assertFalse(repeatsThrough(jar.mismatch(stock), seed, stock), "seed " + seed + " differs " + difference.get());
        stock.reach(Trace.BROKEN_ORDER);
      }
      stock.reached.computeIfPresent("exception", (event, count) -> 1); // One fault can throw at every later event.
      stock.reached.forEach((event, count) -> reached.merge(event, count, Integer::sum));
    }
    return reached;
  }

  /** Not every broken order can be seen from outside. Where stock differs from itself, a difference says nothing of the jar. */
  private static boolean repeatsThrough(int line, int seed, Trace stock) throws IOException {
    for (int luck = 1; luck <= REPLAYS; luck++) {
      int mismatch = History.play(seed, luck, new CapacityScheduler(), UNTOUCHED).mismatch(stock);
      if (mismatch >= 0 && mismatch <= line) {
        return false;
      }
    }
    return true;
  }

  /** Fails unless the jar is on. Otherwise the test would compare stock with itself, and pass. */
  private static void requireInstalled(CapacityScheduler scheduler) {
    for (CSQueue queue : Observer.leaves(scheduler)) {
      boolean isKnown = asList(FifoOrderingPolicy.class, FairOrderingPolicy.class).contains(Observer.orderingOf(queue).getClass());
      if (isKnown && Observer.orderingOf(queue).getNumSchedulableEntities() > 0) {
        assertTrue(scheduler.getConfiguration().getBoolean(GeneratedQueues.HAS_OTHER_ORDERINGS, false), queue.getQueuePath() + " is stock");
      }
    }
    boolean hasProcessor = "placement-processor".equals(scheduler.getConfig().get(YarnConfiguration.RM_PLACEMENT_CONSTRAINTS_HANDLER));
    assertEquals(!hasProcessor, Release.PARENT.cast(scheduler.getRootQueue()).getQueueOrderingPolicy() instanceof SkippingQueuePolicy);
  }

  @Test
  void everyAllocationAndHeadroomIsStocks() throws IOException {
    Map<String, Integer> reached = compare(FIRST_SEED, SEEDS);
    System.out.println(SEEDS + " histories were the same on Hadoop " + YarnVersionInfo.getVersion()
        + " and Java " + System.getProperty("java.version") + ", and reached " + reached);
    List<String> missed = new ArrayList<>(MUST_BE_REACHED);
    missed.addAll(GeneratedQueues.IS_HADOOP_33 ? emptyList() : MUST_BE_REACHED_SINCE_34);
    Stream.of(Feature.values()).forEach(feature -> missed.add("allocation with " + feature));
    missed.removeAll(reached.keySet());
    assertEquals(emptyList(), missed, "no history reached these");
    assertTrue(reached.getOrDefault("exception", 0) < SEEDS / 3, "the histories break Hadoop too often to show much");
    assertTrue(reached.getOrDefault(Trace.BROKEN_ORDER, 0) <= SEEDS / 10 + 1, "too many histories were cut short");
  }

  @ParameterizedTest
  @EnumSource(LostWakeUp.class)
  void aLostWakeUpIsFound(LostWakeUp fault) throws IOException {
    for (int seed = 1; seed <= 150; seed++) {
      Trace stock = History.play(seed, new CapacityScheduler(), UNTOUCHED);
      if (History.play(seed, new HeadroomScheduler(), fault::plant).differenceFrom(stock).isPresent()) {
        assertEquals(Optional.empty(), History.play(seed, new HeadroomScheduler(), UNTOUCHED).differenceFrom(stock));
        System.out.println(fault + " was found by seed " + seed);
        return;
      }
    }
    fail("no history shows it");
  }
}
