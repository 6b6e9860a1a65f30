package io.github.headroom.headroom.hadoop.adapter;

import io.github.headroom.headroom.sdk.Capacity;
import io.github.headroom.headroom.sdk.Clock;
import io.github.headroom.headroom.sdk.Cluster;
import io.github.headroom.headroom.sdk.Node;
import io.github.headroom.headroom.sdk.NodeState;
import io.github.headroom.headroom.sdk.Order;
import io.github.headroom.headroom.sdk.Placer;
import io.github.headroom.headroom.sdk.Preparer;
import io.github.headroom.headroom.sdk.Resource;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ClusterNodeTracker;

/**
 * Calls a ClusterNodeTracker as the scheduler does. This object's monitor stands for the scheduler's write lock, which
 * readers of the tracker do not take.
 */
final class HadoopNodeTracker implements Placer, Preparer.Forgetting {
  /** This holds what Hadoop's label manager would know of a partition. The tracker does not know it. */
  private static final class Partition {
    final Set<NodeId> members = new HashSet<>();
    volatile Resource capacity = Resource.ZERO;
  }

  private final ClusterNodeTracker<TrackedNode> tracker = new ClusterNodeTracker<>();
  private final Map<String, Partition> partitions = new ConcurrentHashMap<>();

  // These fields change only while no call runs. The ids are prepared in advance because Hadoop makes them by
  // reflection, which is slow, and a real scheduler already has them.
  private final Amounts amounts = new Amounts();
  private Map<String, NodeId> ids = new HashMap<>();
  private Map<NodeState, TrackedNode.Registration> registrations = new IdentityHashMap<>();

  HadoopNodeTracker(Cluster cluster, Clock clock) {
    tracker.setConfiguredMaxAllocation(Amounts.toHadoop(cluster.maxAllocation()));
    tracker.setForceConfiguredMaxAllocation(!cluster.registrationWait().isZero());
    // Hadoop counts the registration wait on the system's clock, from the start of the process. So Hadoop is given an
    // endless wait, and a timer on the harness's clock ends it.
    tracker.setConfiguredMaxAllocationWaitTime(Long.MAX_VALUE);
    if (!cluster.registrationWait().isZero()) {
      clock.after(cluster.registrationWait().plusNanos(1), () -> tracker.setConfiguredMaxAllocationWaitTime(-1));
    }
  }

  @Override
  public void prepare(Resource amount) {
    amounts.prepare(amount);
  }

  @Override
  public void prepare(NodeState node) {
    NodeId id = ids.computeIfAbsent(node.id(), this::newId);
    registrations.put(node, new TrackedNode.Registration(id, node));
  }

  /** The maps are made afresh, because a HashMap never shrinks. */
  @Override
  public void forget() {
    amounts.forget();
    registrations = new IdentityHashMap<>();
    ids.values().removeIf(id -> !tracker.exists(id));
    ids = new HashMap<>(ids);
  }

  private NodeId newId(String name) {
    return NodeId.newInstance(name, 0);
  }

  private NodeId id(String name) {
    NodeId id = ids.get(name);
    return id != null ? id : newId(name);
  }

  @Override
  public synchronized void add(NodeState state) {
    TrackedNode node = new TrackedNode(registrations.get(state));
    tracker.addNode(node);
    join(node);
  }

  @Override
  public synchronized void remove(String name) {
    NodeId id = id(name);
    leave(tracker.getNode(id));
    tracker.removeNode(id);
  }

  @Override
  public synchronized void resize(String name, Resource total) {
    TrackedNode node = node(name);
    Resource old = node.total();
    if (!old.equals(total)) {
      Partition partition = partitions.get(node.getPartition());
      partition.capacity = partition.capacity.minus(old).plus(total);
      tracker.removeNode(node.getNodeID());
      node.updateTotalResource(amounts.get(total));
      tracker.addNode(node);
    }
  }

  @Override
  public synchronized void relabel(String name, String to) {
    TrackedNode node = node(name);
    String from = node.getPartition();
    if (!from.equals(to)) {
      leave(node);
      node.updateLabels(TrackedNode.labels(to));
      join(node);
      tracker.updateNodesPerPartition(from, partitions.get(from).members);
      tracker.updateNodesPerPartition(to, partitions.get(to).members);
    }
  }

  private void join(TrackedNode node) {
    Partition partition = partitions.computeIfAbsent(node.getPartition(), name -> new Partition());
    partition.members.add(node.getNodeID());
    partition.capacity = partition.capacity.plus(node.total());
  }

  private void leave(TrackedNode node) {
    Partition partition = partitions.get(node.getPartition());
    partition.members.remove(node.getNodeID());
    partition.capacity = partition.capacity.minus(node.total());
  }

  /**
   * Returns the node that a heartbeat changes. A resize removes the node and adds it again. In Hadoop a heartbeat holds
   * the scheduler's read lock, and so never falls between the two. Here a heartbeat takes the lock only if it finds its
   * node missing.
   */
  private TrackedNode forHeartbeat(String name) {
    TrackedNode node = node(name);
    if (node != null) {
      return node;
    }
    synchronized (this) {
      return node(name);
    }
  }

  @Override
  public void setAllocated(String name, Resource allocated) {
    forHeartbeat(name).setAllocated(amounts.get(allocated));
  }

  @Override
  public void setUtilized(String name, Resource utilized) {
    forHeartbeat(name).setUtilized(utilized);
  }

  @Override
  public boolean tryPlace(String name, Resource amount) {
    return forHeartbeat(name).tryPlace(amounts.get(amount));
  }

  @Override
  public void vacate(String name, Resource amount) {
    forHeartbeat(name).vacate(amounts.get(amount));
  }

  @Override
  public TrackedNode node(String name) {
    return tracker.getNode(id(name));
  }

  @Override
  public List<TrackedNode> all() {
    return tracker.getAllNodes();
  }

  @Override
  public int count() {
    return tracker.nodeCount();
  }

  @Override
  public int rackCount(String rack) {
    return tracker.nodeCount(rack);
  }

  @Override
  public Capacity capacity() {
    return new Capacity(Amounts.fromHadoop(tracker.getClusterCapacity()), Resource.ZERO);
  }

  @Override
  public Capacity partitionCapacity(String name) {
    Partition partition = partitions.get(name);
    return partition == null ? Capacity.NONE : new Capacity(partition.capacity, Resource.ZERO);
  }

  @Override
  public Resource maxAllocation() {
    return Amounts.fromHadoop(tracker.getMaxAllowedAllocation());
  }

  @Override
  public List<TrackedNode> lookup(String name) {
    return tracker.getNodesByResourceName(name);
  }

  @Override
  public List<TrackedNode> filter(Predicate<Node> keep) {
    return tracker.getNodes(node -> keep.test((TrackedNode) node));
  }

  @Override
  public Set<TrackedNode> sorted(Comparator<Node> order) {
    return tracker.sortedNodeSet(order::compare);
  }

  @Override
  public List<TrackedNode> best(Order order, int count) {
    return sorted(order).stream().limit(count).toList();
  }
}
