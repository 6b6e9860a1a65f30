package io.github.headroom.headroom.hadoop.lockstep;

import java.io.IOException;
import java.util.List;

/**
 * A Driven is one variant under one load. Nothing in this package names a class of Hadoop's, so each variant may have
 * its own build.
 */
public interface Driven extends AutoCloseable {
  /** A Factory makes clusters on one build of Hadoop. */
  interface Factory {
    String version();

    Driven create(Plan plan, Plan.Variant variant, Plan.Cell cell) throws IOException, Refusal;

    /** Refuses a key that the variant sets to no effect. Call it after the variant has run. */
    void requireKeysHeeded(Plan.Variant variant) throws Refusal;
  }

  int nodeCount();

  /** Returns how many containers have been allocated so far. */
  long granted();

  void run(int heartbeats);

  /** Returns what the scheduler did in the last run. Putting that in words takes time, so it is a call of its own. */
  List<Observation> observations();

  @Override
  void close();
}
