package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * A LimitFormula computes the user limit in one partition of a queue. It is valid until the partition's size or the
 * queue's settings change. It uses Hadoop's arithmetic, so that every rounding is Hadoop's. That arithmetic makes a new
 * Resource for each result, which is costly, so the results that seldom change are kept in fields.
 */
final class LimitFormula {
  private final AbstractCSQueue queue;
  private final ResourceCalculator calculator;
  private final String partition;
  private final Resource total;
  private final Resource minimumAllocation;
  private final Resource guarantee;
  private final float minimumPercent;
  private final float factor;
  /** This is the queue's guarantee, or one minimum allocation if that is more. */
  private final Resource leastCapacity;
  private final Resource leastFloor;
  private final Resource factorCap;

  LimitFormula(AbstractCSQueue queue, ResourceCalculator calculator, String partition, Resource partitionTotal,
      UsersManager settings) {
    this.queue = queue;
    this.calculator = calculator;
    this.partition = partition;
    total = partitionTotal;
    minimumAllocation = queue.getMinimumAllocation();
    guarantee = queue.getEffectiveCapacity(partition);
    minimumPercent = settings.getUserLimit();
    factor = settings.getUserLimitFactor();
    leastCapacity = larger(guarantee, minimumAllocation);
    leastFloor = floorOf(leastCapacity);
    factorCap = Resources.multiplyAndRoundDown(leastCapacity, factor);
  }

  boolean stillHolds(Resource partitionTotal, UsersManager settings) {
    return total.equals(partitionTotal)
        && minimumAllocation.equals(queue.getMinimumAllocation())
        && guarantee.equals(queue.getEffectiveCapacity(partition))
        && minimumPercent == settings.getUserLimit() && factor == settings.getUserLimitFactor();
  }

  /**
   * Returns what the queue has to share out. That is its guarantee until the guarantee is used up, and from then on one
   * minimum allocation more than the queue uses.
   */
  Resource capacity(float usageRatio) {
    Resource used = calculator.multiplyAndNormalizeUp(total, usageRatio, minimumAllocation);
    // Adding in place would differ for an infinite ratio, since Hadoop's copy cuts the vcores to 32 bits first.
    return calculator.compare(total, used, leastCapacity) < 0 ? leastCapacity : Resources.add(used, minimumAllocation);
  }

  /** Returns minimum-user-limit-percent of the capacity, below which an even share does not take the limit. */
  private Resource floorOf(Resource capacity) {
    return calculator.divideAndCeil(Resources.multiplyAndRoundDown(capacity, minimumPercent), 100);
  }

  private Resource cap(SchedulingMode mode) {
    if (mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY) {
      return total;
    }
    if (Release.ignoresFactor(factor, guarantee)) {
      return queue.getEffectiveMaxCapacityDown(partition, minimumAllocation);
    }
    return factorCap;
  }

  /**
   * Returns the limit before a user's weight is applied. It is an even share of the pool, raised to the floor and then
   * lowered to the cap.
   */
  Resource base(Resource pool, float weights, Resource capacity, SchedulingMode mode) {
    Resource floor = capacity == leastCapacity ? leastFloor : floorOf(capacity);
    Resource share = larger(calculator.divideAndCeil(pool, weights), floor);
    return calculator.roundUp(Resources.min(calculator, total, share, cap(mode)), minimumAllocation);
  }

  private Resource larger(Resource a, Resource b) {
    return Resources.max(calculator, total, a, b);
  }
}
