package io.github.headroom.headroom.hadoop.lockstep;

import java.io.IOException;
import java.util.List;

/** One variant under one load. Nothing in this package names a class of Hadoop's, so each may have its own build. */
public interface Driven extends AutoCloseable {
  /** The way into one build of Hadoop. */
  interface Factory {
    String version();

    Driven create(Plan plan, Plan.Variant variant, Plan.Cell cell) throws IOException, Refusal;

    /** Comes once the variant has run. It refuses a key that the variant sets in vain. */
    void requireKeysHeeded(Plan.Variant variant) throws Refusal;
  }

  int stepsInARound();

  /** Returns how many containers have been allocated so far. */
  long granted();

  void run(int steps);

  /** Returns what the scheduler did in the last run. Putting that in words takes time, so it is a call of its own. */
  List<Observation> observations();

  @Override
  void close();
}
