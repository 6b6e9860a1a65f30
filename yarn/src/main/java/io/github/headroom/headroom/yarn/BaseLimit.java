package io.github.headroom.headroom.yarn;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;

/**
 * A BaseLimit is the user limit before any user's weight is applied, as of one version of the users manager. It is
 * immutable.
 */
final class BaseLimit {
  final long version;
  private final Resource base;
  private final ResourceCalculator calculator;
  private final Resource minimumAllocation;
  private final Resource ofWeightOne;

  /**
   * The last argument is the limit that this one replaces, or null. Most new versions leave the limit as it was, and
   * the previous limit's result for weight 1 is then reused.
   */
  BaseLimit(long version, Resource base, ResourceCalculator calculator, Resource minimumAllocation,
      BaseLimit previous) {
    this.version = version;
    this.base = base;
    this.calculator = calculator;
    this.minimumAllocation = minimumAllocation;
    boolean unchanged =
        previous != null && previous.base.equals(base) && previous.minimumAllocation.equals(minimumAllocation);
    ofWeightOne = unchanged ? previous.ofWeightOne : weigh(1);
  }

  /**
   * Returns the limit of a user of this weight. Callers may get the same Resource, because making one costs more than
   * all the arithmetic. That is safe because the leaf queue only reads it.
   */
  Resource ofWeight(float weight) {
    return weight == 1 ? ofWeightOne : weigh(weight);
  }

  private Resource weigh(float weight) {
    return calculator.multiplyAndNormalizeDown(base, weight, minimumAllocation);
  }
}
