package io.github.headroom.headroom.hadoop.lockstep;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * A Lockstep runs the variants of one cell. They take turns to run the same slice of heartbeats, and what they did is
 * compared after each slice.
 */
final class Lockstep implements AutoCloseable {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  /** A shorter slice would time little but the cold caches that the other variant leaves. */
  private static final int FEWEST_HEARTBEATS = 200;

  record Trial(long containers, long cpuNanos, long elapsedNanos) {}

  /** An Outcome is what the harness is told about one variant. */
  static final class Outcome {
    final List<Trial> trials = new ArrayList<>();
    long compared;
    Observation.Difference difference;
    Map<String, Integer> profile;
  }

  /** The harness reads these names from JSON. The steps are the heartbeats in a slice. */
  record Result(int steps, double compiling, boolean settled, List<Outcome> variants) {}

  private final Plan plan;
  private final List<Entrant> entrants;
  private final List<Driven> clusters = new ArrayList<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private int slices;
  private int heartbeats;

  Lockstep(Plan plan, List<Entrant> entrants, Plan.Cell cell) throws IOException, Refusal {
    this.plan = plan;
    this.entrants = entrants;
    for (Entrant entrant : entrants) {
      clusters.add(entrant.create(plan, cell));
      outcomes.add(new Outcome());
    }
    heartbeats = cell.nodes;
  }

  Result measure() throws IOException {
    System.gc(); // This collects the previous cell's garbage.
    Compiling.settle(plan.warmUpNanos / 10, this::rehearse);
    Compiling compiling = new Compiling();
    for (int trial = 0; trial < plan.trials; trial++) {
      List<Trial> slice = slice();
      for (int variant = 0; variant < clusters.size(); variant++) {
        outcomes.get(variant).trials.add(slice.get(variant));
      }
    }
    Result result = new Result(heartbeats, compiling.share(), compiling.hasSettled(), outcomes);
    // Profiling comes last. Each variant now runs for a fixed time, so they no longer run the same heartbeats.
    for (int variant = 0; plan.profile && variant < clusters.size(); variant++) {
      Driven cluster = turnTo(variant);
      outcomes.get(variant).profile = Profiler.sample(plan.trials * plan.sliceNanos, () -> cluster.run(heartbeats));
    }
    return result;
  }

  /**
   * Runs a slice that is not recorded, and sets the length of the next so that the slowest variant takes about the
   * planned time.
   */
  void rehearse() {
    long slowest = slice().stream().mapToLong(Trial::cpuNanos).max().orElseThrow();
    int nodes = clusters.get(0).nodeCount();
    int fitting = (int) Math.min(1e6, (double) heartbeats * plan.sliceNanos / slowest);
    if (fitting >= nodes) {
      heartbeats = fitting / nodes * nodes;
    } else {
      heartbeats = plan.async ? nodes : Math.max(FEWEST_HEARTBEATS, fitting);
    }
  }

  private Driven turnTo(int variant) {
    entrants.get(variant).takeThread();
    return clusters.get(variant);
  }

  private List<Trial> slice() {
    Trial[] trials = new Trial[clusters.size()];
    for (int turn = 0; turn < clusters.size(); turn++) {
      int variant = (slices + turn) % clusters.size();
      Driven cluster = turnTo(variant);
      long granted = cluster.granted();
      long began = System.nanoTime();
      long cpu = cpuNanos();
      cluster.run(heartbeats);
      trials[variant] = new Trial(cluster.granted() - granted, cpuNanos() - cpu, System.nanoTime() - began);
    }
    slices++;
    List<Observation> baseline = plan.async ? List.of() : turnTo(0).observations();
    for (int variant = 1; !plan.async && variant < clusters.size(); variant++) {
      Outcome outcome = outcomes.get(variant);
      if (outcome.difference == null) {
        outcome.difference = Observation.firstDifference(baseline, turnTo(variant).observations());
        outcome.compared += trials[0].containers();
      }
    }
    return List.of(trials);
  }

  /**
   * Counts every Java thread, so that a variant pays for work in the background. The collector and the compiler are
   * not among them.
   */
  private static long cpuNanos() {
    return LongStream.of(THREADS.getAllThreadIds()).map(THREADS::getThreadCpuTime).filter(nanos -> nanos > 0).sum();
  }

  @Override
  public void close() {
    for (int variant = 0; variant < clusters.size(); variant++) {
      turnTo(variant).close();
    }
  }
}
