package io.github.headroom.headroom.sdk;

import java.util.Map;
import java.util.stream.Stream;

/**
 * A Queue has everything that the user limit of one leaf queue depends on, apart from its users.
 *
 * @param branch2 whether active users share out what all users hold, and not only what they hold themselves
 * @param mulp the minimum-user-limit-percent
 * @param factor the user-limit-factor, or {@link #NO_FACTOR}
 * @param weights each user's weight, where a user that is not listed has weight 1
 * @param partitions every partition of the cluster, by name
 */
public record Queue(
    Calculator calculator,
    boolean branch2,
    Resource minAllocation,
    float mulp,
    float factor,
    Map<String, Float> weights,
    Map<String, Partition> partitions) {
  /** This is the partition of the nodes that have no label. */
  public static final String DEFAULT_PARTITION = "";
  /** As a factor, this caps a user at the queue's maximum only. */
  public static final float NO_FACTOR = -1;

  private static final float MAX_WEIGHT = 1 << 30;
  private static final int EXACT_DOUBLE_BITS = 53;
  private static final long UNBOUNDED = 1L << 62;
  private static final Partition UNKNOWN = new Partition(Resource.ZERO, Resource.ZERO, Resource.ZERO);

  /** A Partition holds a partition's size, and the queue's effective quota in it. */
  public record Partition(Resource total, Resource min, Resource max) {
    private boolean isValid() {
      return Stream.of(total, min, max).allMatch(amount -> amount.fitsInBits(EXACT_DOUBLE_BITS));
    }
  }

  public float weight(String user) {
    Float weight = weights.get(user);
    return weight == null ? 1 : weight;
  }

  /** Returns a partition. An unknown one has no size and no quota. */
  public Partition partition(String name) {
    return partitions.getOrDefault(name, UNKNOWN);
  }

  /** Makes the formula for a partition. Keep it until the settings change. */
  public Rule rule(String partition) {
    return new Rule(this, partition(partition));
  }

  /**
   * Returns the most that admission lets the queue hold: its quota, or the whole partition if exclusivity is ignored.
   * A component that the calculator does not count has no bound.
   */
  public Resource maximum(String partition, Mode mode) {
    Resource maximum = mode == Mode.IGNORE_EXCLUSIVITY ? partition(partition).total() : partition(partition).max();
    if (calculator == Calculator.DEFAULT) {
      return new Resource(maximum.memoryMb(), UNBOUNDED, UNBOUNDED, UNBOUNDED);
    }
    return maximum;
  }

  /** Returns these settings, or refuses them with {@code BAD_SETTINGS} if the formula cannot work with them. */
  public Queue checked() {
    boolean valid = minAllocation.fitsInBits(Resource.AMOUNT_BITS)
        && isUpTo(mulp, Float.MAX_VALUE)
        && (factor == NO_FACTOR || isUpTo(factor, Float.MAX_VALUE))
        && weights.values().stream().allMatch(weight -> isUpTo(weight, MAX_WEIGHT))
        && partitions.values().stream().allMatch(Partition::isValid);
    if (!valid) {
      throw Refusal.Reason.BAD_SETTINGS.refusal();
    }
    return this;
  }

  private static boolean isUpTo(float value, float most) {
    return 0 <= value && value <= most; // This is false for NaN.
  }
}
