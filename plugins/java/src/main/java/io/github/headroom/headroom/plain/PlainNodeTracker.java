package io.github.headroom.headroom.plain;

import io.github.headroom.headroom.sdk.Capacity;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Cluster;
import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeState;
import io.github.headroom.headroom.sdk.Order;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Refusal;
import io.github.headroom.headroom.sdk.Resource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/**
 * This tracker is paired with a plugin that has only a users manager, so that it can place containers. It is one table
 * under one lock, with no index.
 */
public final class PlainNodeTracker implements Placer {
  private final Map<String, NodeState> nodes = new HashMap<>();
  private final Cluster cluster;
  private final Clock clock;
  private final long started;

  public PlainNodeTracker(Cluster cluster, Clock clock) {
    this.cluster = cluster;
    this.clock = clock;
    started = clock.nanoTime();
  }

  @Override
  public synchronized void add(NodeState node) {
    if (nodes.putIfAbsent(node.id(), node.checked()) != null) {
      throw Refusal.Reason.DUPLICATE_NODE.refusal();
    }
  }

  private NodeState present(String id) {
    NodeState node = nodes.get(id);
    if (node == null) {
      throw Refusal.Reason.UNKNOWN_NODE.refusal();
    }
    return node;
  }

  @Override
  public synchronized void remove(String id) {
    present(id);
    nodes.remove(id);
  }

  @Override
  public synchronized void resize(String id, Resource total) {
    total.checked();
    nodes.put(id, present(id).withTotal(total));
  }

  @Override
  public synchronized void relabel(String id, String partition) {
    nodes.put(id, present(id).withPartition(partition));
  }

  @Override
  public synchronized void setAllocated(String id, Resource allocated) {
    allocated.checked();
    nodes.put(id, present(id).withAllocated(allocated));
  }

  @Override
  public synchronized void setUtilized(String id, Resource utilized) {
    utilized.checked();
    nodes.put(id, present(id).withUtilized(utilized));
  }

  @Override
  public synchronized boolean tryPlace(String id, Resource amount) {
    amount.checked();
    NodeState node = present(id);
    Resource sum = node.allocated().plus(amount);
    if (!sum.fits(node.total())) {
      return false;
    }
    nodes.put(id, node.withAllocated(sum));
    return true;
  }

  @Override
  public synchronized void vacate(String id, Resource amount) {
    amount.checked();
    NodeState node = present(id);
    if (!amount.fits(node.allocated())) {
      throw Refusal.Reason.OVER_RELEASE.refusal();
    }
    nodes.put(id, node.withAllocated(node.allocated().minus(amount)));
  }

  @Override
  public synchronized NodeState node(String id) {
    return nodes.get(id);
  }

  /** Every read of several nodes works on this copy, and so needs no lock of its own. */
  @Override
  public synchronized List<NodeState> all() {
    return new ArrayList<>(nodes.values());
  }

  @Override
  public synchronized int count() {
    return nodes.size();
  }

  @Override
  public int rackCount(String rack) {
    return filter(node -> node.rack().equals(rack)).size();
  }

  @Override
  public Capacity capacity() {
    return sum(all());
  }

  @Override
  public Capacity partitionCapacity(String partition) {
    return sum(filter(node -> node.partition().equals(partition)));
  }

  private static Capacity sum(List<NodeState> nodes) {
    return nodes.stream().map(NodeState::capacity).reduce(Capacity.NONE, Capacity::plus);
  }

  @Override
  public Resource maxAllocation() {
    long wait = cluster.registrationWait().toNanos();
    if (wait > 0 && clock.nanoTime() - started <= wait) {
      return cluster.maxAllocation();
    }
    Optional<Resource> largest = all().stream().map(NodeState::total).reduce(Resource::most);
    return largest.map(cluster.maxAllocation()::least).orElse(cluster.maxAllocation());
  }

  @Override
  public List<NodeState> lookup(String name) {
    if (name.isEmpty()) {
      throw Refusal.Reason.EMPTY_NAME.refusal();
    }
    List<NodeState> all = all();
    List<NodeState> onHost = all.stream().filter(node -> name.equals("*") || node.host().equals(name)).toList();
    return onHost.isEmpty() ? all.stream().filter(node -> node.rack().equals(name)).toList() : onHost;
  }

  @Override
  public List<NodeState> filter(Predicate<Node> keep) {
    return all().stream().filter(keep).toList();
  }

  @Override
  public List<NodeState> sorted(Comparator<Node> order) {
    return all().stream().sorted(order.thenComparing(Node::id)).toList();
  }

  @Override
  public List<NodeState> best(Order order, int count) {
    PriorityQueue<NodeState> worstFirst = new PriorityQueue<>(order.reversed());
    for (NodeState node : all()) {
      worstFirst.add(node);
      if (worstFirst.size() > count) {
        worstFirst.remove();
      }
    }
    return worstFirst.stream().sorted(order).toList();
  }
}
