package io.github.headroom.headroom.hadoop.lockstep;

import java.util.List;
import java.util.Objects;

/**
 * An Observation is something that a scheduler did, which every variant must do alike. It is kept as text, because
 * different builds of Hadoop share no classes.
 */
public record Observation(long step, String deed) {
  /** A Difference is the first point at which a variant departed from the baseline. Its step counts heartbeats. */
  record Difference(long step, String baseline, String variant) {}

  /** Returns the first difference between two slices, or null. */
  static Difference firstDifference(List<Observation> baseline, List<Observation> variant) {
    for (int i = 0; i < Math.max(baseline.size(), variant.size()); i++) {
      Observation expected = i < baseline.size() ? baseline.get(i) : null;
      Observation actual = i < variant.size() ? variant.get(i) : null;
      if (!Objects.equals(expected, actual)) {
        long step = Math.min(stepOf(expected), stepOf(actual));
        return new Difference(step, describe(expected, step), describe(actual, step));
      }
    }
    return null;
  }

  private static long stepOf(Observation observation) {
    return observation == null ? Long.MAX_VALUE : observation.step;
  }

  private static String describe(Observation observation, long step) {
    return stepOf(observation) == step ? observation.deed : "did nothing more";
  }
}
