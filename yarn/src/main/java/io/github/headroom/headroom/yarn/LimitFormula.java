package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.SchedulingMode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.Resources;

/**
 * The user limit in one partition of a queue, for as long as their sizes stand. It uses Hadoop's arithmetic, so that
 * every rounding is Hadoop's. Each result there is a new Resource, which is costly, so it keeps those that seldom
 * change.
 */
final class LimitFormula {
  private final AbstractCSQueue queue;
  private final ResourceCalculator calculator;
  private final String partition;
  private final Resource total;
  private final Resource step;
  private final Resource guarantee;
  private final float minimumPercent;
  private final float factor;
  /** The guarantee, or one allocation if that is more. */
  private final Resource leastCapacity;
  private final Resource leastFloor;
  private final Resource factorCap;

  LimitFormula(AbstractCSQueue queue, ResourceCalculator calculator, String partition, Resource partitionTotal,
      UsersManager settings) {
    this.queue = queue;
    this.calculator = calculator;
    this.partition = partition;
    total = partitionTotal;
    step = queue.getMinimumAllocation();
    guarantee = queue.getEffectiveCapacity(partition);
    minimumPercent = settings.getUserLimit();
    factor = settings.getUserLimitFactor();
    leastCapacity = larger(guarantee, step);
    leastFloor = floorOf(leastCapacity);
    factorCap = Resources.multiplyAndRoundDown(leastCapacity, factor);
  }

  boolean stillHolds(Resource partitionTotal, UsersManager settings) {
    return total.equals(partitionTotal)
        && step.equals(queue.getMinimumAllocation())
        && guarantee.equals(queue.getEffectiveCapacity(partition))
        && minimumPercent == settings.getUserLimit() && factor == settings.getUserLimitFactor();
  }

  /** What the queue has to share out: its guarantee, or once that is used, one allocation more than it uses. */
  Resource capacity(float usageRatio) {
    Resource used = calculator.multiplyAndNormalizeUp(total, usageRatio, step);
    // Adding in place would differ for an infinite ratio, since Hadoop's copy cuts the vcores to 32 bits first.
    return calculator.compare(total, used, leastCapacity) < 0 ? leastCapacity : Resources.add(used, step);
  }

  /** The least that each user is promised. */
  private Resource floorOf(Resource capacity) {
    return calculator.divideAndCeil(Resources.multiplyAndRoundDown(capacity, minimumPercent), 100);
  }

  private Resource cap(SchedulingMode mode) {
    if (mode == SchedulingMode.IGNORE_PARTITION_EXCLUSIVITY) {
      return total;
    }
    if (Release.ignoresFactor(factor, guarantee)) {
      return queue.getEffectiveMaxCapacityDown(partition, step);
    }
    return factorCap;
  }

  /** The limit before a user's weight: an even share of the pool, kept between the floor and the cap. */
  Resource base(Resource pool, float weights, Resource capacity, SchedulingMode mode) {
    Resource floor = capacity == leastCapacity ? leastFloor : floorOf(capacity);
    Resource share = larger(calculator.divideAndCeil(pool, weights), floor);
    return calculator.roundUp(Resources.min(calculator, total, share, cap(mode)), step);
  }

  private Resource larger(Resource a, Resource b) {
    return Resources.max(calculator, total, a, b);
  }
}
