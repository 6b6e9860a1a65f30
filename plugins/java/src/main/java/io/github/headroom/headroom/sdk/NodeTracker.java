package io.github.headroom.headroom.sdk;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * Keeps the nodes of a cluster. It must be safe for concurrent use.
 *
 * <p>A call that changes an absent node refuses with {@code UNKNOWN_NODE}, once its amount has passed
 * {@link Resource#checked}. Lists are in any order, unless they are sorted.
 *
 * <p>Implement each default method, other than {@code close}, or declare that you {@link Lack} it.
 */
public interface NodeTracker {
  /** Adds a node that passes {@link NodeState#checked}, or refuses with {@code DUPLICATE_NODE}. */
  void add(NodeState node);

  void remove(String id);

  /** Returns the node with this id, or null if there is none. */
  Node node(String id);

  /** Yields each node that is present throughout exactly once, and any other at most once. */
  Iterable<? extends Node> all();

  default void resize(String id, Resource total) {
    throw Lack.RESIZE.undeclared();
  }

  default void relabel(String id, String partition) {
    throw Lack.RELABEL.undeclared();
  }

  /** Overwrites a node's allocation. Threads that share a node need a {@link Placer} instead. */
  default void setAllocated(String id, Resource allocated) {
    throw Lack.SET_ALLOCATED.undeclared();
  }

  default void setUtilized(String id, Resource utilized) {
    throw Lack.SET_UTILIZED.undeclared();
  }

  default int count() {
    throw Lack.COUNT_NODES.undeclared();
  }

  default int rackCount(String rack) {
    throw Lack.COUNT_RACK.undeclared();
  }

  default Capacity capacity() {
    throw Lack.CLUSTER_CAPACITY.undeclared();
  }

  default Capacity partitionCapacity(String partition) {
    throw Lack.PARTITION_CAPACITY.undeclared();
  }

  /**
   * Returns the configured maximum. Once there are nodes and the registration wait has passed, each component is
   * lowered to the most that any node has.
   */
  default Resource maxAllocation() {
    throw Lack.MAX_ALLOCATION.undeclared();
  }

  /**
   * Returns all nodes for "*". For another name it returns the nodes on that host, or if there are none, those in that
   * rack. It refuses the empty name with {@code EMPTY_NAME}.
   */
  default Collection<? extends Node> lookup(String name) {
    throw Lack.LOOKUP.undeclared();
  }

  default Collection<? extends Node> filter(Predicate<Node> keep) {
    throw Lack.FILTER.undeclared();
  }

  /** Returns all nodes in order. Ties are kept, and broken by id. */
  default Collection<? extends Node> sorted(Comparator<Node> order) {
    throw Lack.SORTED.undeclared();
  }

  /** Returns the first nodes in an order. */
  default List<? extends Node> best(Order order, int count) {
    throw Lack.BEST.undeclared();
  }

  /** Stops background work. No call follows it. */
  default void close() {}
}
