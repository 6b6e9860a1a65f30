package io.github.headroom.headroom.sdk;

import java.util.Locale;

/**
 * A Lack is something that a plugin can declare that it does not offer. The harness then reports whatever needs it as
 * unsupported.
 */
public enum Lack {
  // These are operations of a users manager.
  ALL_LIMIT, MAY_ASSIGN, HEADROOM, ACTIVE_USERS, RECONFIGURE,

  // These are operations of a node tracker.
  REMOVE_NODE, RESIZE, RELABEL, SET_ALLOCATED, SET_UTILIZED, COUNT_NODES, COUNT_RACK,
  CLUSTER_CAPACITY, PARTITION_CAPACITY, MAX_ALLOCATION, LOOKUP, FILTER, SORTED, BEST,

  /** The plugin reads the time, or works in the background, without the {@link Clock} that it is given. */
  VIRTUAL_TIME,
  /** The plugin does not check its arguments, so it is sent only calls that succeed. */
  TYPED_ERRORS,
  /** The plugin ignores over-commit factors. */
  INFLATED_CAPACITY,
  /** The plugin ignores {@link Queue#branch2}. */
  BRANCH_2,
  /** The plugin needs a user to have an application for as long as the user holds anything. */
  ALLOCATION_WITHOUT_APPLICATION,
  /** The plugin's count of active users is exact only once the limits have settled. */
  EXACT_ACTIVE_COUNT,
  /** The plugin ranks the best nodes by an order of its own. */
  STANDARD_BEST_ORDER;

  String protocolName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  UnsupportedOperationException undeclared() {
    return new UnsupportedOperationException("implement " + protocolName() + ", or declare Lack." + name());
  }
}
