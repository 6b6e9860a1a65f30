package io.github.headroom.headroom.hadoop.lockstep;

import java.util.List;
import java.util.Objects;

/** Something that a scheduler did, which every variant must do alike. It is in words, which all builds share. */
public record Observation(long step, String deed) {
  /** Where a variant first left the baseline. */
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
