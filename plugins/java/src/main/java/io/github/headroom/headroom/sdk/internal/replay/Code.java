package io.github.headroom.headroom.sdk.internal.replay;

import java.util.Locale;

/** These are the operations. A constant's ordinal is its number in the protocol. */
enum Code {
  SUBMIT, START, ASK, SATISFIED, FINISH, ALLOCATE, RELEASE,
  ACTIVE_LIMIT, ALL_LIMIT, MAY_ASSIGN, HEADROOM, ACTIVE_USERS, USERS, RECONFIGURE,
  ADD_NODE, REMOVE_NODE, RESIZE, RELABEL, SET_ALLOCATED, SET_UTILIZED, GET_NODE,
  COUNT_NODES, COUNT_RACK, CLUSTER_CAPACITY, PARTITION_CAPACITY, MAX_ALLOCATION,
  LOOKUP, ITERATE, FILTER, SORTED, BEST, ADVANCE,
  TRY_ALLOCATE, TRY_PLACE, VACATE, PLACE, PLACE_BEST, TICK;

  String protocolName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
