package io.github.headroom.headroom.yarn;

import java.util.Collection;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager.User;

/**
 * A WeightSum is a sum of users' weights that always equals Hadoop's. Hadoop adds float32 values in the order of a hash
 * table.
 *
 * <p>If every weight is a multiple of 1/16 and the sum is below 2^20, no addition rounds, so the order does not matter
 * and a running total will do. For example, weights of 1, 0.5 and 2.25 are kept as 16 + 8 + 36 = 60 sixteenths. With a
 * weight such as 0.1, the order can change the last bit of the sum, and with it a limit. The weights are then added
 * afresh, in Hadoop's order, at the first read after a change.
 */
final class WeightSum {
  private static final int SIXTEENTHS_IN_ONE = 16;
  private static final long UNROUNDED_BELOW = 1 << 24;

  private final Collection<? extends User> members;
  private long sixteenths;
  /** This counts the weights that are not in the running total, because adding them could round. */
  private int roundingWeights;
  private boolean current;
  private float sum;

  /**
   * The collection must be a live view, in the order of Hadoop's own table. The caller must report each change to it.
   */
  WeightSum(Collection<? extends User> members) {
    this.members = members;
  }

  void add(float weight) {
    count(weight, 1);
  }

  void remove(float weight) {
    count(weight, -1);
  }

  /** Starts again from the members' present weights. */
  void recount() {
    sixteenths = 0;
    roundingWeights = 0;
    current = false;
    members.forEach(member -> add(member.getWeight()));
  }

  private void count(float weight, int sign) {
    float scaled = weight * SIXTEENTHS_IN_ONE;
    if (scaled == Math.rint(scaled) && scaled >= 0 && scaled < UNROUNDED_BELOW) {
      sixteenths += sign * (long) scaled;
    } else {
      roundingWeights += sign;
    }
    current = false;
  }

  float get() {
    if (roundingWeights == 0 && sixteenths < UNROUNDED_BELOW) {
      return (float) sixteenths / SIXTEENTHS_IN_ONE;
    }
    if (!current) {
      sum = 0;
      for (User member : members) {
        sum += member.getWeight();
      }
      current = true;
    }
    return sum;
  }
}
