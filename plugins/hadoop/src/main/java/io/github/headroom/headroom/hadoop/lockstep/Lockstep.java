package io.github.headroom.headroom.hadoop.lockstep;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The variants of one cell. They take the same steps in turn, a slice at a time, and are compared after each slice. */
final class Lockstep implements AutoCloseable {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  /** A shorter slice would time little but the cold caches that the other variant leaves. */
  private static final int FEWEST_STEPS = 200;

  record Trial(long containers, long cpuNanos, long elapsedNanos) {}

  /** What is sent back about one variant. */
  static final class Outcome {
    final List<Trial> trials = new ArrayList<>();
    long compared;
    Observation.Difference difference;
    Map<String, Integer> profile;
  }

  record Result(int steps, double compiling, boolean settled, List<Outcome> variants) {}

  private final Plan plan;
  private final List<Entrant> entrants;
  private final List<Driven> clusters = new ArrayList<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private int slices;
  private int steps;

  Lockstep(Plan plan, List<Entrant> entrants, Plan.Cell cell) throws IOException, Refusal {
    this.plan = plan;
    this.entrants = entrants;
    for (Entrant entrant : entrants) {
      clusters.add(entrant.create(plan, cell));
      outcomes.add(new Outcome());
    }
    steps = cell.nodes;
  }

  Result measure() throws IOException {
    System.gc(); // of the last cell
    Compiling.settle(plan.warmUpNanos / 10, this::rehearse);
    Compiling compiling = new Compiling();
    for (int trial = 0; trial < plan.trials; trial++) {
      List<Trial> slice = slice();
      for (int variant = 0; variant < clusters.size(); variant++) {
        outcomes.get(variant).trials.add(slice.get(variant));
      }
    }
    Result result = new Result(steps, compiling.share(), compiling.hasSettled(), outcomes);
    // Last, because each variant now runs for a time, and they fall out of step.
    for (int variant = 0; plan.profile && variant < clusters.size(); variant++) {
      Driven cluster = turnTo(variant);
      outcomes.get(variant).profile = Profiler.sample(plan.trials * plan.sliceNanos, () -> cluster.run(steps));
    }
    return result;
  }

  /** Runs a slice that is not kept, and fits the length of the next to the slowest variant. */
  void rehearse() {
    long slowest = slice().stream().mapToLong(Trial::cpuNanos).max().orElseThrow();
    int round = clusters.get(0).stepsInARound();
    int fitting = (int) Math.min(1e6, (double) steps * plan.sliceNanos / slowest);
    if (fitting >= round) {
      steps = fitting / round * round;
    } else {
      steps = plan.async ? round : Math.max(FEWEST_STEPS, fitting);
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
      cluster.run(steps);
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
