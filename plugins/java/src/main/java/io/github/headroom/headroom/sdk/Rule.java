package io.github.headroom.headroom.sdk;

/**
 * A Rule is the formula of the user limit, for one queue in one partition. It is immutable, and its methods are pure.
 */
public final class Rule {
  private static final float SHARE_UNIT = 0x1p-48f;
  /** This bound keeps one user's share within 63 bits. */
  private static final float MAX_SHARE = 1 << 14;

  private final Queue queue;
  private final Calculator calculator;
  private final Resource step; // This is the minimum allocation.
  private final Resource total; // This is the size of the partition.
  private final Resource cluster; // This is the size of all partitions together.
  private final Resource guaranteed; // This is the queue's guarantee, or one minimum allocation if that is more.
  private final Resource cap; // This cap applies where exclusivity is respected.

  Rule(Queue queue, Queue.Partition partition) {
    this.queue = queue;
    calculator = queue.calculator();
    step = calculator.counted(queue.minAllocation());
    total = calculator.counted(partition.total());
    cluster = queue.partitions().values().stream().map(Queue.Partition::total).reduce(Resource.ZERO, Resource::plus);
    guaranteed = calculator.max(total, calculator.counted(partition.min()), step);
    if (queue.factor() == Queue.NO_FACTOR || partition.min().isZero()) {
      cap = calculator.counted(partition.max()).roundDown(step);
    } else {
      cap = guaranteed.times(queue.factor());
    }
  }

  /** Returns the limit of a user of weight 1. Pass it to {@link #limit} to get a particular user's limit. */
  public Resource base(Usage usage, Weights weights, Scope scope, Mode mode) {
    Resource consumed = consumed(usage);
    Resource current = calculator.compare(total, consumed, guaranteed) < 0 ? guaranteed : consumed.plus(step);
    Resource pool = current;
    if (scope == Scope.ACTIVE_USERS) {
      pool = calculator.counted(queue.branch2() ? usage.all : usage.active).plus(step);
    }
    float sharers = weights.of(scope);
    Resource evenShare = pool.map(amount -> Arithmetic.divideUp(amount, sharers));
    Resource floor = current.map(amount -> Arithmetic.percentUp(amount, queue.mulp()));
    return calculator.min(total, calculator.max(total, evenShare, floor), cap(mode)).roundUp(step);
  }

  /** Returns the cap on a base, which comes from the factor, the queue's maximum or the size of the partition. */
  public Resource cap(Mode mode) {
    return mode == Mode.IGNORE_EXCLUSIVITY ? total : cap;
  }

  /** Applies a user's weight to a base. The weight is applied after the cap, so a weighted limit can exceed the cap. */
  public Resource limit(Resource base, float weight) {
    return calculator.reported(weight == 1 ? base : base.times(weight).roundDown(step));
  }

  /** Reports whether a user may be assigned another container. The container's size is not counted. */
  public boolean admits(Resource used, Resource limit) {
    return used.fits(limit) || calculator.compare(cluster, used, limit) <= 0;
  }

  /** Returns the least of what remains of a user's limit, of the queue's limit and of the partition. */
  public Resource headroom(Resource limit, Resource used, Resource queueLimit, Resource queueUsed, Resource free) {
    Resource room = limit.minus(used).least(queueLimit.minus(queueUsed));
    room = new Resource(Math.max(room.memoryMb(), 0), Math.max(room.vcores(), 0), room.third(), room.fourth());
    return calculator.min(total, free, calculator.reported(room.roundDown(step)));
  }

  /** Returns one user's part of the usage ratio, in fixed point. A resource that the partition lacks adds none. */
  long share(Resource used) {
    float share = 0;
    for (int i = 0; i < Resource.DIMENSIONS; i++) {
      if (total.at(i) != 0) {
        share = Math.max(share, (float) used.at(i) / total.at(i));
      }
    }
    return (long) (Math.min(share, MAX_SHARE) / SHARE_UNIT);
  }

  /**
   * Turns the usage ratio back into resources. Under the dominant calculator the ratio is the sum of the users'
   * dominant shares, so the result can exceed what they hold.
   */
  private Resource consumed(Usage usage) {
    float ratio = usage.shares.rounded() * SHARE_UNIT;
    if (calculator == Calculator.DOMINANT) {
      return total.map(amount -> Arithmetic.scaleUp(amount, ratio)).roundUp(step);
    }
    return Resource.of(Arithmetic.truncate(total.memoryMb() * (double) ratio + 0.5), 0).roundUp(step);
  }
}
